"""Time `real-hpc gather` over the paper's grid on five seeds: 135 ProPara runs.

The runs are the answers with seeded errors. From the checkout: python -m benchmarks.gather DATA
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from real_hpc.corpus.reading import read_procedures
from real_hpc.workspace.paths import Workspace
from tests.report.support import write_sweep

GRID = {
    "train.learning_rate": [2.5e-5, 3e-5, 3.5e-5],
    "model.location_weight": [0.2, 0.3, 0.4],
    "model.dropout": [0.3, 0.4, 0.5],
}


def measure(data: Path, workspace: Workspace) -> None:
    shutil.copytree(data, workspace.data / "propara")
    splits = {split: read_procedures(data / f"grids.v1.{split}.json") for split in ("dev", "test")}
    points = {
        ",".join(map(str, values)): (dict(zip(GRID, values, strict=True)), 0.1 + values[-1] / 10)
        for values in product(*GRID.values())
    }
    options = {"splits": splits, "preset": "propara-paper", "entry": {"searched": True}}
    sweep = write_sweep(workspace.sweep("grid"), points, range(1, 6), **options)
    start = time.monotonic()
    command = [sys.executable, "-m", "real_hpc", "gather", sweep, "--workspace", workspace.root]
    subprocess.run(command, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{5 * len(points)} runs: {time.monotonic() - start:.1f} s, "
        f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss // 1024} MB at most"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a copy of ProPara, as `fetch` stages it")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the workspace")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.data, Workspace(arguments.keep or Path(scratch)))
