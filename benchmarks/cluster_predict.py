"""Send a corpus through `predict --site`, kill a task half way, resume, and check the output."""

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from copies import write_copies

from real_hpc.cluster.jobs import latest_job
from real_hpc.cluster.queue import Queue
from real_hpc.stages.predict_parts import Plan, prediction_folder
from real_hpc.workspace.paths import Workspace

POLL_SECONDS = 2


def wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(POLL_SECONDS)


def kill_first_task(plan: Plan) -> None:
    """Once it has written some tracks."""
    tracks, array = plan.tracks(0), latest_job(plan.folder, "predict")

    def is_writing() -> bool:
        assert Queue().live(plan.folder), "the jobs ended before one could be killed"
        return any(draft.stat().st_size for draft in tracks.parent.glob(f".{tracks.name}.*"))

    wait_until(is_writing)
    subprocess.run(["scancel", "--signal=KILL", f"{array.id}_0"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path, help="a new one, which all nodes share")
    parser.add_argument("--site", default="cpu")
    parser.add_argument("--procedures", type=int, default=20_000)
    arguments = parser.parse_args()
    root, count = arguments.folder.resolve(), arguments.procedures
    root.mkdir(parents=True)
    corpus, output = write_copies(root / "corpus.jsonl", count), root / "tracks.jsonl"
    options = ["--output", output, "--site", arguments.site, "--workspace", root]
    predict = [sys.executable, "-m", "real_hpc", "predict", "--model", arguments.model, corpus]
    folder = prediction_folder(output, Workspace(root))

    subprocess.run([*predict, *options], check=True)
    plan = Plan.read(folder)
    kill_first_task(plan)
    wait_until(lambda: not Queue().live(folder))
    assert plan.missing() == [0] and not output.exists()
    subprocess.run([*predict, *options, "--wait"], check=True)

    with output.open() as lines:
        assert [json.loads(line)["id"] for line in lines] == list(range(count))
    logs = "".join(path.read_text() for path in (folder / "logs").glob("predict-*.log"))
    seconds = list(map(float, re.findall(r"has used ([\d.]+) CPU s", logs)))
    assert len(seconds) == plan.parts, "a finished part was tracked again"
    print(f"{count:,} procedures, each once and in order: {output.stat().st_size / 1e6:.0f} MB")
    print(f"{plan.parts} tasks used {sum(seconds):.0f} CPU seconds, their start included")
    print(f"A million would take {sum(seconds) * 1e6 / count / 3600:.1f} CPU hours")


if __name__ == "__main__":
    main()
