"""Sweeps on this machine, with real Ray and real training."""

import re
import signal
import subprocess
from contextlib import contextmanager

import pytest

from real_hpc.cluster.local import is_running_here
from real_hpc.sweep.folder import SweepFolder
from tests.cluster.slurm import wait_for
from tests.support import COMMAND, real_hpc
from tests.sweep.support import (
    REPORTS,
    attempts,
    by_name,
    planned,
    read_json,
    tiny_overrides,
    write_sweep,
)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("REAL_HPC_WORKSPACE", str(tmp_path / "work space"))
    return tmp_path / "work space"


@contextmanager
def driver(*arguments):
    # A suite that runs in the background would pass on an ignored SIGINT.
    command = ["env", "--default-signal=INT", *COMMAND, "sweep", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_on(process, condition, what):
    wait_for(lambda: condition() or process.poll() is not None, what)
    assert process.poll() is None, process.stderr.read()


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_smoke_survives_a_killed_driver_and_repeats_nothing(tiny, workspace):
    smoke, folder = ["smoke", *tiny_overrides(tiny)], workspace / "sweeps" / "smoke"
    estimate = real_hpc("sweep", *smoke, "--dry-run").stdout
    assert "3 of 3 runs to go" in estimate and not workspace.exists()
    with driver(*smoke) as first:
        wait_on(first, lambda: any(map(is_running_here, SweepFolder(folder).runs())), "a trial")
        assert "being driven already" in real_hpc("sweep", *smoke, code=2).stderr
        first.kill()
    real_hpc("sweep", *smoke)

    assert all((folder / name).stat().st_size for name in REPORTS)
    assert read_json(folder / "report.json")["problems"] == []
    runs, winner = planned(folder), read_json(folder / "plan.json")["winner"]
    assert attempts(folder) == dict.fromkeys(runs, 1) and len(runs) == 3
    scores = {name: read_json(folder / "runs" / name / "scores.json") for name in runs}
    searched = [scores[name]["dev"]["document"]["f1"] for name in runs if runs[name]["searched"]]
    assert scores[f"{winner}-seed-1"]["dev"]["document"]["f1"] == max(searched)
    for name, run in runs.items():
        won = run["variant"] == winner
        assert ("test" in scores[name]) == (folder / "runs" / name / "model").exists() == won
        assert (folder / "runs" / name / "predictions" / "dev.tsv").exists()
    assert len(list((workspace / "shards").iterdir())) == 1
    assert 0.4 < int(re.search(r"about (\d+) MB", estimate)[1]) * 1e6 / bytes_in(workspace) < 2.5

    assert "started" not in real_hpc("sweep", *smoke).stdout
    status = by_name(real_hpc("status", "--json").stdout)["smoke"]
    assert (status["state"], status["progress"]) == ("done", "3 of 3 runs done")
    more_seeds = real_hpc("sweep", *smoke, "--seeds=3", "--dry-run").stdout
    assert re.findall(r"(\S+): to run", more_seeds) == [f"{winner}-seed-3"]
    assert "model.heads" in real_hpc("sweep", *smoke, "model.heads=1", code=2).stderr


@pytest.mark.slow
def test_ctrl_c_and_cancel_end_the_trials_and_a_relaunch_resumes(tiny, tmp_path, workspace):
    variants = {"a": {}, "b": {"model.heads": 1}, "c": {"model.heads": 2}}
    sweep = write_sweep(tmp_path, base=str(tiny), set={"train.epochs": 9999}, variants=variants)
    folder = SweepFolder(workspace / "sweeps" / "trial")
    a, b, c = (folder.run(f"{name}-seed-1") for name in "abc")
    with driver(sweep, "--max-live=1") as first:
        wait_on(first, a.metrics.exists, "the first step")
        first.send_signal(signal.SIGINT)
        assert first.wait() == 1 and "interrupted" in first.stderr.read()
    assert read_json(a.outcome)["state"] == "stopped" and not b.path.exists()
    with driver(sweep, "--max-live=1") as second:
        wait_on(second, lambda: attempts(folder.path) == {a.name: 2}, "the second attempt")
        real_hpc("cancel", f"trial/{a.name}")
        wait_on(second, b.metrics.exists, "the next trial")
        real_hpc("cancel", "trial")
        assert second.wait() == 1 and "cancelled" in second.stderr.read()
    assert attempts(folder.path) == {a.name: 2, b.name: 1} and not c.path.exists()
    assert not is_running_here(b)
    assert by_name(real_hpc("status", "--json").stdout)["trial"]["state"] == "cancelled"


@pytest.mark.slow
def test_folds_share_one_cache_and_a_damaged_run_fails_alone(tiny, tmp_path, workspace):
    sweep = write_sweep(tmp_path, base=str(tiny), set={"encoder.frozen": True}, folds=2)
    folder = workspace / "sweeps" / "trial"
    real_hpc("sweep", sweep)
    cache = {path: path.stat().st_mtime_ns for path in (workspace / "features").glob("*.h5")}
    (folder / "runs" / "tiny-seed-1-fold-0" / "scores.json").write_text("{")
    result = real_hpc("sweep", sweep, "--seeds=2", code=1)
    assert "1 of 4 runs failed: tiny-seed-1-fold-0" in result.stderr
    assert attempts(folder) == dict.fromkeys(planned(folder), 1)
    assert cache and cache == {
        p: p.stat().st_mtime_ns for p in (workspace / "features").glob("*.h5")
    }
    assert not [*folder.glob("runs/*/model"), *folder.glob("runs/*/predictions/test.tsv")]
    assert "tiny-seed-1-fold-0" in str(read_json(folder / "report.json")["problems"])


@pytest.mark.slow
def test_the_paper_sweep_passes_on_the_sample(tiny, workspace):
    real_hpc("sweep", "paper", *tiny_overrides(tiny), "train.epochs=1", "--seeds=1")
    report = read_json(workspace / "sweeps" / "paper" / "report.json")
    assert len(report["variants"]) == 8 and report["problems"] == []
