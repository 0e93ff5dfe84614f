"""Whole runs on two nodes, at a site without `sacct`. However disturbed, they end the same."""

import re
import shutil
from pathlib import Path

import pytest

from real_hpc.cluster.jobs import read_jobs
from real_hpc.cluster.queue import ENDED
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import read_metrics, read_outcome
from tests.cluster.project import OVERRIDES, Project, assert_same_result
from tests.cluster.slurm import cluster, wait_for  # noqa: F401

pytestmark = pytest.mark.cluster

NAME = 'it\'s 100%j; $(touch pwned) "a" #run'
STEPS = list(range(1, 56))


@pytest.fixture(scope="module")
def first_launch(cluster, tiny, prepared, tmp_path_factory):  # noqa: F811
    """A chain in which one shard fails, with what was seen before its relaunch."""
    project = Project(cluster, tmp_path_factory.mktemp("chain"), tiny)
    # A task fills its node, so the array has to use both.
    project.site(nodes=2, preprocess={"cpus_per_task": 8})
    (project.folder / "break-dev-00000").touch()
    result = project.launch("run", NAME, "--wait", code=1)
    seen = {"result": result, "jobs": cluster.jobs(), "status": project.status(NAME)}
    return project, seen | {"logs": project.logs()}


@pytest.fixture(scope="module")
def relaunch(first_launch):
    project, _ = first_launch
    (project.folder / "break-dev-00000").unlink()
    return project, project.launch("run", NAME, "--wait")


@pytest.fixture(scope="module")
def undisturbed(relaunch):
    return relaunch[0].workspace.run(NAME)


@pytest.fixture
def project(cluster, tiny, relaunch, tmp_path):  # noqa: F811
    checkout = shutil.copytree(relaunch[0].checkout, tmp_path / "my checkout", symlinks=True)
    project = Project(cluster, tmp_path, tiny, checkout)
    shutil.copytree(relaunch[0].workspace.shards, project.workspace.shards)
    yield project
    cluster.run("scancel", "--me")
    cluster.drain()


def test_shards_are_written_on_both_nodes(first_launch):
    assert set(re.findall(r"on (n\d), start 1: shard", first_launch[1]["logs"])) == {"n1", "n2"}


def test_a_failed_shard_is_named_and_leaves_no_job_waiting(first_launch):
    _, seen = first_launch
    cause = "shard dev-00000: [Errno 28] No space left on device"
    assert cause in seen["result"].stderr
    status = seen["status"]
    assert (status["state"], status["stage"], status["cause"]) == ("failed", "preprocess", cause)
    assert "No space left" in Path(status["log"]).read_text()
    endings = {(job["name"].partition("-")[0], job["state"]) for job in seen["jobs"]}
    assert {("train", "CANCELLED"), ("report", "FAILED")} <= endings
    assert not any(state == "PENDING" for _, state in endings)


def test_a_relaunch_submits_what_is_missing_and_ends_with_a_report(relaunch, undisturbed):
    project, result = relaunch
    shards, training, report = read_jobs(undisturbed.path)[-3:]
    assert list(shards.tasks.values()) == [["shard dev-00000"]]
    assert f"Job {training.id}: train, after {shards.id}" in result.stdout
    assert report.stage == "report" and (undisturbed.path / "report.html").exists()
    assert "overall" in result.stdout
    assert [line["step"] for line in read_metrics(undisturbed, "step")] == STEPS
    assert [each["ranks"] for each in read_record(undisturbed.provenance)["attempts"]] == [2]
    assert project.status(NAME)["state"] == "done"
    assert "nothing is submitted" in project.launch("run", NAME).stdout
    assert not list(project.folder.rglob("pwned"))
    assert project.cluster.run("sacct", code=None).returncode


def test_a_run_survives_preemption_its_time_limit_and_a_killed_rank(project, undisturbed):
    cluster, run = project.cluster, project.workspace.run("hard night")  # noqa: F811
    project.site(nodes=2, time=60, warning_seconds=600)
    project.pace()
    project.launch("run", run.name)
    job = project.training_job(run.name)
    assert f"Job {job}: train" in project.launch("run", run.name).stdout.split("Attached")[1]
    here = project.real_hpc("train", project.config, *OVERRIDES, "--name", run.name, code=2)
    assert "works on the run" in here.stderr
    edited = project.checkout / "real_hpc" / "training" / "loop.py"
    source = edited.read_text()
    edited.write_text("raise SystemExit('an edit after submission')")

    project.await_training(job)
    cluster.run("sbatch", "-p", "urgent", "-N2", "--exclusive", "-o", "/dev/null", "--wrap=true")
    project.await_training(job, restarts=1)
    # From now on the limit is nearer than the warning's lead.
    cluster.run("scontrol", "update", f"job={job}", "TimeLimit=10")
    wait_for(lambda: project.logs().count("SIGUSR2: stopping in 0 s") == 2, "the warning")
    cluster.run("scontrol", "update", f"job={job}", "TimeLimit=60")
    project.await_training(job, restarts=2, steps=3)
    taken = project.steps_taken()
    assert taken == STEPS[: len(taken)], "a warned stop repeats no step"
    status = project.status(run.name)
    assert (status["state"], status["stage"], status["restarts"]) == ("running", "train", 2)

    cluster.run("kill", "-KILL", project.rank_pid(job, 1))
    wait_for(lambda: cluster.job(job)["state"] == "FAILED", "the job's end", seconds=120)
    cluster.drain()
    status = project.status(run.name)
    assert (status["state"], status["cause"]) == ("failed", "rank 1 on n2: Killed")
    assert Path(status["log"]).name == f"train-{job}.log"

    edited.write_text(source)
    project.pace(0)
    project.launch("train", run.name, "--wait")
    assert read_record(run.provenance)["attempts"][-1]["first_step"] > 1
    assert_same_result(run, undisturbed)


def test_train_sh_builds_shards_and_survives_a_requeue_by_hand(project, undisturbed, tmp_path):
    run = project.workspace.run(NAME)
    (missing,) = project.workspace.shards.glob("*/test-00000.h5")
    missing.unlink()
    config = tmp_path / "my config.yaml"
    config.write_text(f"extends: {project.config}\n")
    project.pace()
    job = project.sbatch(["--nodes=2", "--mem=4G"], config, *OVERRIDES, "--name", NAME)
    project.await_training(job, steps=2)
    twin = project.sbatch(["--mem=1G"], config, *OVERRIDES, "--name", NAME)
    wait_for(lambda: project.cluster.job(twin)["state"] == "FAILED", "the second job's refusal")
    assert f"Job {job} already trains" in (project.checkout / f"slurm-{twin}.out").read_text()

    config.write_text("an: edit after submission\n")
    (project.checkout / "real_hpc" / "training" / "loop.py").write_text("raise SystemExit(9)")
    project.cluster.run("scontrol", "requeue", job)
    wait_for(lambda: project.cluster.job(job)["state"] == "PENDING", "the requeue")
    project.pace(0)
    project.cluster.drain()
    ended = project.cluster.job(job)
    assert (ended["state"], ended["restarts"]) == ("COMPLETED", 1), project.logs()
    assert missing.exists()
    assert_same_result(run, undisturbed)


def test_train_sh_fails_at_once_with_the_fetch_line(project):
    job = project.sbatch([], "train.epochs=1")
    project.cluster.drain()
    assert project.cluster.job(job)["state"] == "FAILED"
    assert "run: real-hpc fetch propara" in (project.checkout / f"slurm-{job}.out").read_text()
    assert not project.workspace.runs.exists()


def test_scancel_gets_no_requeue_and_cancel_spares_other_runs(project):
    cluster = project.cluster  # noqa: F811
    project.site()
    project.pace()
    project.launch("train", "victim")
    project.site(sbatch={"hold": True})
    project.launch("run", "held")
    project.launch("run", "held too")
    project.real_hpc("cancel", "held")
    states = {job["id"]: job["state"] for job in cluster.jobs()}
    for name, state in {"held": "CANCELLED", "held too": "PENDING"}.items():
        assert [states[job.id] for job in read_jobs(project.workspace.run(name).path)] == [
            state
        ] * 2
    assert project.status("held")["state"] == "cancelled"
    assert project.status("held too")["cause"] == "waiting: JobHeldUser"

    job, victim = project.training_job("victim"), project.workspace.run("victim")
    project.await_training(job)
    cluster.run("scancel", job)
    wait_for(lambda: cluster.job(job)["state"] in ENDED, "its end")
    assert (cluster.job(job)["state"], cluster.job(job)["restarts"]) == ("CANCELLED", 0)
    assert project.status("victim")["state"] == "cancelled", read_outcome(victim)
