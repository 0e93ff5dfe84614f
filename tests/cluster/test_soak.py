"""The mishaps that take too long for CI: `make test-cluster` runs them."""

import random
import shutil
import time

import pytest

from real_hpc.cluster.queue import ENDED
from real_hpc.workspace.records import read_record
from tests.cluster.project import Project, assert_same_result, copy_checkout
from tests.cluster.slurm import cluster_with_accounting, wait_for  # noqa: F401

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

SEED = 1
KILLS = 20
LAST_STEP = 55
# So that a kill often falls into a save.
SAVING_ALWAYS = "train.checkpoint_seconds=0"
BLOWS = {
    "SIGKILL": "scancel --signal=KILL --full {job}",
    "SIGTERM": "scancel --signal=TERM --full {job}",
    "scancel": "scancel {job}",
    "requeue": "scontrol requeue {job}",
    "node down": (
        "nodes=$(squeue -h -j {job} -t R -o %N) && node=$(scontrol show hostnames $nodes | tail -1)"
        " && scontrol update node=$node state=down reason=soak"
        # A node that registers meanwhile is back already, and SLURM refuses to resume it.
        " && sleep 2 && (scontrol update node=$node state=resume"
        ' || [ -z "$(sinfo -h -n $node -t down -o %N)" ])'
    ),
}


@pytest.fixture(scope="module")
def new_project(cluster_with_accounting, tiny, prepared, tmp_path_factory):  # noqa: F811
    checkout = copy_checkout(tmp_path_factory.mktemp("checkout"))
    return lambda: Project(cluster_with_accounting, tmp_path_factory.mktemp("soak"), tiny, checkout)


@pytest.fixture(scope="module")
def undisturbed(new_project):
    project = new_project()
    project.launch("run", "calm", "--wait")
    return project.workspace.run("calm")


def test_twenty_kills_change_no_score(new_project, undisturbed):
    chance, landed = random.Random(SEED), []
    while len(landed) < KILLS:
        project = new_project()
        project.pace(0.5)
        steps = sorted(chance.randint(1, LAST_STEP) for _ in range(2))
        moments = [("preprocess", 0)] * 2 + [("train", step) for step in (0, *steps, LAST_STEP)]
        for stage, step in [*moments, ("report", 0), ("report", 0)]:
            blow, delay = chance.choice(list(BLOWS)), chance.uniform(0, 2 if step else 3)
            if len(landed) < KILLS and _strike(project, stage, step, delay, blow):
                landed.append(stage)
                print(f"{len(landed)}: {blow} in {stage}, {delay:.1f} s after step {step}")
        project.cluster.drain()
        project.launch("run", "soak", SAVING_ALWAYS, "--wait")
        assert_same_result(project.workspace.run("soak"), undisturbed)
        assert read_record(project.workspace.run("soak").path / "report.json")
        assert project.status("soak")["state"] == "done"
    assert set(landed) == {"preprocess", "train", "report"}


def _strike(project, stage, step, delay, blow):
    """Whether a job of that stage was running when the blow fell. Relaunches as a user would."""
    run = project.workspace.run("soak")

    def running():
        jobs = project.cluster.jobs()
        return [j["id"] for j in jobs if j["state"] == "RUNNING" and j["name"].startswith(stage)]

    def is_past():
        return {
            "preprocess": len(list(project.workspace.shards.glob("*/*.h5"))) == 3,
            "train": run.scores.exists(),
            "report": (run.path / "report.json").exists(),
        }[stage]

    def is_due():
        if all(job["state"] in ENDED for job in project.cluster.jobs()):
            project.launch("run", run.name, SAVING_ALWAYS)
        return is_past() or (running() and max(project.steps_taken(), default=0) >= step)

    wait_for(is_due, f"{stage} to run")
    time.sleep(delay)
    if not (jobs := running()):
        return False
    struck = project.cluster.run("sh", "-c", BLOWS[blow].format(job=jobs[0]), code=None)
    if not struck.returncode:
        wait_for(lambda: jobs[0] not in running(), "the blow to tell")
    return not struck.returncode


def test_short_limits_sigterm_and_lost_nodes_need_no_relaunch(new_project, undisturbed):
    project = new_project()
    cluster, run = project.cluster, project.workspace.run("alone")
    project.site(nodes=2, train={"time": 3}, warning_seconds=600)
    project.pace(6)
    shutil.copytree(undisturbed.path.parents[1] / "shards", project.workspace.shards)
    project.launch("train", run.name)
    job = project.training_job(run.name)
    # The warning comes at once, and the job still works through most of its three minutes.
    project.await_training(job, steps=3)
    wait_for(lambda: cluster.job(job)["restarts"] == 1, "the time limit")
    cluster.run("scontrol", "update", f"job={job}", "TimeLimit=60")

    project.await_training(job, restarts=1)
    cluster.run("scancel", "--signal=TERM", job)
    project.await_training(job, restarts=2)
    taken = project.steps_taken()
    assert taken == sorted(set(taken))

    # A limit that is already past leaves no time for a warning.
    cluster.run("scontrol", "update", f"job={job}", "EndTime=now+1")
    wait_for(lambda: cluster.job(job)["restarts"] == 3, "the sudden limit", seconds=120)
    cluster.run("scontrol", "update", f"job={job}", "TimeLimit=60")
    project.await_training(job, restarts=3)
    cluster.run("sh", "-c", BLOWS["node down"].format(job=job))
    project.await_training(job, restarts=4)

    # With its slurmstepd gone too, nobody tells srun what became of the rank.
    rank = project.rank_pid(job, 1)
    cluster.run("sh", "-c", f"kill -KILL $(awk '/^PPid/ {{print $2}}' /proc/{rank}/status) {rank}")
    project.pace(0)
    cluster.drain()
    assert "a node gave no answer" in project.logs()
    assert cluster.job(job)["state"] == "COMPLETED"
    assert_same_result(run, undisturbed)


def test_a_job_that_may_not_be_requeued_is_stopped(new_project):
    project = new_project()
    project.site(sbatch={"no-requeue": True})
    project.pace()
    project.launch("train", "once")
    project.await_training(job := project.training_job("once"))
    project.cluster.run("scancel", "--signal=USR2", "--batch", job)
    project.cluster.drain()
    status = project.status("once")
    assert status["state"] == "stopped" and "Launch it again" in status["cause"]


def test_each_allocated_gpu_gets_a_rank(new_project):
    """The cluster's GPUs are stand-ins, so the ranks compute on CPUs, and the probe says so."""
    project = new_project()
    source = (
        "from pathlib import Path; from real_hpc.cluster.probe import probe;"
        "from real_hpc.config.site import Site; from real_hpc.workspace.paths import Workspace;"
        "probe(Site(nodes=2, gpus_per_node=2), Workspace(Path('workspace')))"
    )
    result = project.cluster.python(source, cwd=project.folder, code=1)
    assert "could not use them all: n1 (cpu), n1 (cpu), n2 (cpu), n2 (cpu)" in result.stderr
