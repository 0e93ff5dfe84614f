"""Arrays, `preprocess --site` and `check`, on the real cluster but without training."""

import json

import pytest

from real_hpc.cluster.jobs import read_jobs
from tests.cluster.project import OVERRIDES, Project
from tests.cluster.slurm import cluster, wait_for  # noqa: F401

pytestmark = pytest.mark.cluster

ARRAY = """
import json, os, signal, sys
from functools import partial
from pathlib import Path
from real_hpc.cluster.submit import Submitter
from real_hpc.config.site import Site
from real_hpc.workspace.paths import Workspace

root = Path({root!r})
work = {{f"file {{n}}": (root / f"{{n}}.out").touch for n in range(4)}}
work |= {{"bug": partial(int, "x"), "killed": partial(signal.raise_signal, signal.SIGKILL)}}
site = Site(max_array_size=2, max_queued_jobs=7)
Submitter(site, Workspace(root), root / "array").array("preprocess", work)
"""
FAILURES = """
from pathlib import Path
from real_hpc.cluster.failures import failures
from real_hpc.cluster.jobs import read_jobs
from real_hpc.cluster.queue import Queue

folder = Path({folder!r})
print(*sorted(map(str, failures(folder, read_jobs(folder), Queue()))), sep="\\n")
"""


@pytest.fixture
def project(cluster, tiny, prepared, tmp_path):  # noqa: F811
    return Project(cluster, tmp_path, tiny)


def test_an_array_keeps_to_the_sites_limits_and_names_what_failed(cluster, tmp_path):  # noqa: F811
    cluster.python(ARRAY.format(root=str(tmp_path)))
    cluster.drain()
    first, second, third = read_jobs(tmp_path / "array")
    # Seven places in the queue, less two for the jobs that follow, make five tasks.
    assert [len(job.tasks) for job in (first, second, third)] == [2, 2, 1]
    assert (second.after, third.after) == ([first.id], [second.id])
    assert len(list(tmp_path.glob("*.out"))) == 4
    found = cluster.python(FAILURES.format(folder=str(tmp_path / "array"))).stdout.splitlines()
    assert found[0].startswith("bug: ValueError: invalid literal")
    assert found[-1].startswith(f"killed: job {first.id}_0 was killed")


def test_preprocess_submits_an_array_and_attaches_to_it(project):
    project.site(sbatch={"hold": True})
    submitted = project.launch("preprocess", None).stdout
    assert "preprocess, 3 tasks" in submitted
    assert project.launch("preprocess", None).stdout == submitted
    (status,) = json.loads(project.real_hpc("status", "--json").stdout)["statuses"]
    assert (status["kind"], status["state"]) == ("shards", "queued")
    project.cluster.run("scontrol", "release", ",".join(status["jobs"]))
    assert "candidate recall" in project.launch("preprocess", None, "--wait").stdout
    assert project.status(status["name"])["progress"] == "3 of 3 shards"


def test_a_dry_run_and_a_refused_request_queue_nothing(project):
    before = len(project.cluster.jobs())
    printed = project.launch("run", "dry", "--dry-run").stdout
    assert "--array=0-2%64" in printed and "--dependency=afterok:PREPROCESS" in printed
    project.site(train={"nodes": 3})
    assert "The train job cannot be queued" in project.launch("run", "big", code=2).stderr
    assert len(project.cluster.jobs()) == before
    assert not project.workspace.runs.exists()


def test_check_finds_every_problem_at_once(project):
    project.cluster.run("scontrol", "create", "PartitionName=short", "Nodes=n1", "MaxTime=10")
    project.site(
        preprocess={"partition": "mian"},
        train={"memory": "1T"},
        report={"partition": "short", "time": "1:00:00"},
    )
    arguments = ["propara", "train.device=cuda", "--site", project.folder / "site.yaml"]
    problems = project.real_hpc("check", *arguments, code=2).stderr.splitlines()[1:]
    expected = {
        "staged": "real-hpc fetch propara",
        "device": "gpus_per_node",
        "preprocess job": "main (infinite)",
        "train job": "--mem=1T",
        "report job": "would wait for ever",
    }
    for problem, (topic, words) in zip(problems, expected.items(), strict=True):
        assert problem.startswith(f"  {topic}: ") and words in problem


def test_the_probe_reaches_both_nodes(project):
    site = project.folder / "site.yaml"
    result = project.real_hpc("check", project.config, *OVERRIDES, "--site", site, "--probe")
    assert "the ranks reach each other: n1 (cpu), n2 (cpu)" in result.stdout


def test_a_running_job_with_a_flag_is_not_taken_for_cancelled(cluster, tmp_path):  # noqa: F811
    job = cluster.run("sbatch", "--parsable", "--wrap=sleep 300", cwd=tmp_path).stdout.strip()
    wait_for(lambda: cluster.job(job)["state"] == "RUNNING", "its start")

    def fate():
        source = "from real_hpc.cluster.allocation import Allocation; print(Allocation.ask().fate)"
        return cluster.python(source, env={"SLURM_JOB_ID": job}).stdout.strip()

    cluster.run("scancel", "--signal=STOP", "--full", job)
    wait_for(lambda: cluster.job(job)["state"] == "STOPPED", "the flag", seconds=30)
    assert fate() == "running"
    cluster.run("scancel", job)
    cluster.drain()
    assert fate() == "cancelled"
