"""Sweeps on the real cluster, with real Ray and real training."""

# ruff: noqa: F811

import re
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.cluster.slurm import cluster, wait_for  # noqa: F401
from tests.support import COMMAND, real_hpc, require
from tests.sweep.support import (
    BROKEN,
    REPORTS,
    attempts,
    by_name,
    planned,
    read_json,
    write_site,
    write_sweep,
)

pytestmark = pytest.mark.cluster
# Jobs wait until the test lets them go, so nothing here depends on the machine's speed.
HELD = {"train": {"sbatch": {"hold": True}}}
TRACE = ["strace", "-f", "--seccomp-bpf", "-qq", "-s0", "-e", "trace=connect,sendto,sendmsg,bind"]


@pytest.fixture(scope="module")
def workspace(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work space")
    real_hpc("fetch", tiny, "--workspace", folder)
    return folder


class Driver:
    def __init__(self, process, log):
        self.process, self.log = process, log

    @property
    def output(self):
        return self.log.read_text()

    @property
    def pid(self):
        """As the cluster's namespace numbers it."""
        return re.match(r"\d+", self.output)[0]

    def wait_until(self, condition, what):
        wait_for(lambda: condition() or self.process.poll() is not None, what)
        assert condition(), self.output


@contextmanager
def driver(slurm, log, *arguments, under=()):
    command = ["sh", "-c", 'echo $$; exec "$@"', "sh", *under, *COMMAND, "sweep", *arguments]
    with log.open("w") as file:
        yield Driver(slurm.popen(*command, stdout=file, stderr=subprocess.STDOUT), log)


def jobs_of(slurm, stage, after):
    """A stage's jobs, without those that `after` had already."""
    old = {job["id"] for job in after}
    new = [job for job in slurm.jobs() if job["id"] not in old]
    return [job for job in new if job["name"].startswith(f"{stage}-")]


def release(slurm, word=""):
    for job in slurm.jobs():
        if job["state"] == "PENDING" and word in job["name"]:
            slurm.run("scontrol", "release", job["id"], code=None)


def test_reattaching_early_stopping_and_a_failed_trial(cluster, tiny, tmp_path, workspace):
    require(shutil.which("strace"), "needs strace")
    good = {"train.epochs": 7}
    hopeless = {"train.epochs": 9999, "train.learning_rate": 1e-9, "train.head_learning_rate": 1e-9}
    sweep = write_sweep(
        tmp_path,
        "my sweep",
        base=str(tiny),
        set={"data.shard_size": 64, "train.head_learning_rate": 0.02},
        search={"list": [good, hopeless], "early_stopping": {"grace_epochs": 6}},
        variants={"broken": BROKEN},
    )
    folder, log, trace = workspace / "sweeps" / "my sweep", tmp_path / "log", tmp_path / "trace"
    where = ["--workspace", workspace]
    launch = [sweep, "--site", write_site(tmp_path, **HELD), "--max-live=2", *where]
    with driver(cluster, log, *launch) as first:
        first.wait_until(lambda: first.output.count("started as job") == 2, "two jobs")
        cluster.run("kill", "-9", first.pid)
        first.process.wait()
    status = by_name(cluster.real_hpc("status", "--json", *where).stdout)["my sweep"]
    assert status["progress"] == "0 of 3 runs done, 1 not started, 2 queued"
    assert "no driver" in status["cause"]
    assert "Add --site" in cluster.real_hpc("sweep", sweep, *where, code=2).stderr
    wait_for(lambda: "ray" not in cluster.run("ps", "-eo", "comm").stdout, "Ray's end")

    with driver(cluster, log, *launch, under=[*TRACE, "-o", trace]) as second:
        second.wait_until(lambda: second.output.count("reattached") == 2, "both trials")
        release(cluster, "epochs-7")
        second.wait_until(lambda: "epochs=7-seed-1: dev F1" in second.output, "the good trial")
        wait_for(lambda: release(cluster) or second.process.poll() is not None, "the sweep's end")
        assert second.process.returncode == 1, second.output
    assert "1 of 3 runs failed: broken-seed-1" in second.output and "Traceback" not in second.output

    runs = planned(folder)
    (pruned,) = (name for name, run in runs.items() if run["pruned"])
    assert "9999" in pruned and not (folder / "runs" / pruned / "checkpoints").exists()
    jobs = {name: read_json(folder / "runs" / name / "jobs.json")["jobs"] for name in runs}
    # The winner's second job only scores test, and the broken trial has one retry.
    assert {name: len(jobs[name]) for name in runs} == {
        "epochs=7-seed-1": 2,
        pruned: 1,
        "broken-seed-1": 2,
    }
    ids = {
        int(job["id"])
        for own in (*jobs.values(), read_json(folder / "jobs.json")["jobs"])
        for job in own
    }
    submitted = re.findall(r"_slurm_rpc_submit_batch_job: JobId=(\d+)", slurm_log(cluster))
    assert set(map(int, submitted)) == ids
    assert f"REQUEST_KILL_JOB JobId={jobs[pruned][0]['id']} " in slurm_log(cluster)
    assert attempts(folder)["epochs=7-seed-1"] == 1
    assert "test" in read_json(folder / "runs" / "epochs=7-seed-1" / "scores.json")
    assert all((folder / name).stat().st_size for name in REPORTS)
    assert [found["run"] for found in read_json(folder / "report.json")["problems"]] == [
        "broken-seed-1"
    ]
    statuses = by_name(cluster.real_hpc("status", "--json", *where).stdout)
    assert statuses["my sweep"]["progress"] == "1 of 3 runs done, 1 failed, 1 stopped early"
    assert "DeepSpeed refuses" in statuses["my sweep/broken-seed-1"]["cause"]

    addresses = re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', trace.read_text())
    assert set(addresses) <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"} and addresses


def slurm_log(slurm):
    return (slurm.folder / "log" / "slurmctld.log").read_text()


def test_a_submitted_driver_keeps_its_cap_and_is_cancelled(cluster, tiny, tmp_path, workspace):
    sweep = write_sweep(tmp_path, base=str(tiny), set={"data.shard_size": 64}, seeds=5)
    where, before = ["--workspace", workspace], cluster.jobs()
    launch = [
        "sweep",
        sweep,
        "--site",
        write_site(tmp_path, **HELD),
        "--max-live=2",
        "--submit",
        *where,
    ]
    assert "DRIVER: sbatch" in cluster.real_hpc(*launch, "--dry-run").stdout
    assert jobs_of(cluster, "driver", before) == []
    cluster.real_hpc(*launch)
    assert "being driven already" in cluster.real_hpc(*launch, code=2).stderr
    wait_for(lambda: len(jobs_of(cluster, "train", before)) >= 2, "two trials")
    status = by_name(cluster.real_hpc("status", "--json", *where).stdout)["trial"]
    assert (status["state"], len(status["jobs"])) == ("running", 3)
    cluster.real_hpc("cancel", "trial", *where)
    jobs = jobs_of(cluster, "driver", before) + jobs_of(cluster, "train", before)
    assert Counter(job["state"] for job in jobs) == {"CANCELLED": 3}
    assert (
        by_name(cluster.real_hpc("status", "--json", *where).stdout)["trial"]["state"]
        == "cancelled"
    )


@pytest.mark.slow
def test_the_driver_stays_under_2_gb_with_eight_trials(cluster, tiny, tmp_path, workspace):
    sweep = write_sweep(tmp_path, "eight", base=str(tiny), set={"data.shard_size": 64}, seeds=12)
    launch = [sweep, "--site", write_site(tmp_path, **HELD), "--workspace", workspace]
    with driver(cluster, tmp_path / "log", *launch) as running:
        running.wait_until(lambda: running.output.count("started as job") == 8, "eight jobs")
        maps = [Path(f"/proc/{pid}/smaps").read_text() for pid in descendants(running.process.pid)]
        cluster.real_hpc("cancel", "eight", "--workspace", workspace)
        assert running.process.wait() == 1 and running.output.count("started as job") == 8
    sums = {
        key: sum(map(int, re.findall(rf"^{key}: +(\d+)", "".join(maps), re.M)))
        for key in ("Pss", "Rss")
    }
    print(f"{len(maps)} processes, in KiB: {sums}")
    assert len(maps) > 8 and sums["Pss"] * 1024 < 2e9
    assert not any("libtorch" in text for text in maps)


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for path in lists for child in path.read_text().split()]
    return children + [below for child in children for below in descendants(child)]


@pytest.mark.slow
def test_smoke_as_shipped(cluster, tmp_path, workspace):
    real_hpc("fetch", "sample", "--workspace", workspace)
    launch = ["sweep", "smoke", "--site", write_site(tmp_path), "--workspace", workspace]
    cluster.real_hpc(*launch)
    folder, before = workspace / "sweeps" / "smoke", cluster.jobs()
    assert all((folder / name).stat().st_size for name in REPORTS)
    cluster.real_hpc(*launch)
    assert jobs_of(cluster, "train", before) == [] and set(attempts(folder).values()) == {1}
