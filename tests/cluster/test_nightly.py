"""Schedules on the real cluster, and as lines for cron."""

# ruff: noqa: F811

import re
import shutil
import subprocess
from datetime import timedelta

import pytest

from real_hpc.cluster.frozen import freeze_code
from real_hpc.cluster.jobs import read_jobs
from real_hpc.cluster.nightly_history import read_history
from real_hpc.cluster.nightly_schedule import NightlyFolder, local_now
from real_hpc.workspace.paths import Workspace
from tests.cluster.slurm import cluster, wait_for  # noqa: F401
from tests.support import real_hpc
from tests.sweep.support import REPORTS, by_name, write_site, write_sweep


@pytest.fixture
def folder(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path / "work space")
    monkeypatch.setenv("REAL_HPC_WORKSPACE", str(workspace.root))
    return NightlyFolder(workspace)


@pytest.fixture
def sweep(tiny, tmp_path):
    return write_sweep(tmp_path, base=str(tiny), set={"data.shard_size": 64, "score_test": False})


@pytest.mark.cluster
def test_two_nights_of_which_the_first_fails(cluster, folder, sweep, tiny, tmp_path):
    real_hpc("fetch", tiny)
    checkout = shutil.copytree(freeze_code(Workspace(tmp_path / "copy")), tmp_path / "checkout")
    as_user = {"env": {"PYTHONPATH": str(checkout)}, "cwd": tmp_path}
    # Held, so that the test can edit the code first. Each night inherits that.
    site = write_site(tmp_path, driver={"sbatch": {"hold": True}})
    install = ["nightly", "install", sweep.name, "--site", site.name, "--at=now", "--every=15s"]
    assert "no site profile gives a `mail`" in cluster.real_hpc(*install, **as_user).stderr
    edited = checkout / "real_hpc" / "cli" / "sweep.py"
    sound = edited.read_text()
    edited.write_text("raise RuntimeError('a bad edit')\n")

    def run_next_night():
        job = read_jobs(folder.path)[-1].id
        cluster.run("scontrol", "release", job)
        wait_for(lambda: cluster.job(job)["state"] in ("FAILED", "COMPLETED"), "the night's end")
        return cluster.job(job)["state"]

    assert run_next_night() == "FAILED"
    status = by_name(cluster.real_hpc("status", "--json").stdout)["nightly"]
    assert status["state"] == "queued" and "a bad edit" in status["cause"]
    edited.write_text(sound)
    assert run_next_night() == "COMPLETED", read_history(folder)

    history = read_history(folder)
    first, second = history.nights
    assert (first.verdict, second.verdict, history.baseline.name) == (
        "failed",
        "passed",
        second.name,
    )
    assert all((folder.workspace.sweep(second.name) / name).exists() for name in REPORTS)
    assert list(folder.workspace.sweep(second.name).glob("runs/*/model"))
    assert "a bad edit" in folder.page.read_text() and second.name in folder.page.read_text()
    assert f"Baseline: {second.name}" in cluster.real_hpc("nightly", "show").stdout
    third = read_jobs(folder.path)[2].id
    script = (folder.path / "logs" / ".jobs" / f"{third}_submission.sh").read_text()
    assert "--dependency=singleton" in script and "--begin=" in script
    cluster.real_hpc("nightly", "remove")
    assert cluster.job(third)["state"] == "CANCELLED"
    assert "nightly" not in by_name(cluster.real_hpc("status", "--json").stdout)


@pytest.mark.cluster
def test_a_night_waits_for_its_hour_and_a_second_install_replaces_it(
    cluster, folder, sweep, tiny, tmp_path
):
    real_hpc("fetch", tiny)
    hour = f"{local_now() + timedelta(hours=5):%H}:17"
    install = ["nightly", "install", sweep, "--site", write_site(tmp_path, mail="me@localhost")]
    cluster.real_hpc(*install, "--at", hour)
    assert "`mail`" not in cluster.real_hpc(*install, "--at", hour).stderr
    old, new = (job.id for job in read_jobs(folder.path))
    assert cluster.job(old)["state"] == "CANCELLED"
    shown = cluster.run("scontrol", "show", "job", new).stdout
    assert re.search(rf"EligibleTime=\S+T{hour}:00", shown) and "MailUser=me@localhost" in shown
    cluster.run("scancel", new)
    assert "no night is booked" in cluster.real_hpc("status").stdout


def test_cron_lines_carry_the_time_the_resources_and_the_mail(folder, sweep, tmp_path):
    site = write_site(tmp_path, mail="me@localhost", setup=["date +%F"])
    options = [sweep, "--site", site, "--at=3:30", "--dry-run"]
    mail, line = real_hpc("nightly", "crontab", *options).stdout.splitlines()
    assert mail == "MAILTO=me@localhost" and line.startswith("30 3 * * * ") and r"+\%F" in line
    *directives, line = real_hpc("nightly", "scrontab", *options).stdout.splitlines()
    assert {"#SCRON --partition=main", "#SCRON --mail-type=FAIL"} <= set(directives)
    assert line.startswith("30 3 * * * ") and not folder.workspace.root.exists()
    assert "once a day" in real_hpc("nightly", "crontab", sweep, "--every=2h", code=2).stderr
    assert "train.epochs" in real_hpc("nightly", "crontab", "train.epoch=1", code=2).stderr


@pytest.mark.slow
def test_the_crontab_line_is_silent_until_a_score_falls(folder, sweep, tiny, tmp_path):
    def train_with(rate):
        settings = {"train.epochs": 6, "train.learning_rate": rate / 100}
        write_sweep(tmp_path, base=str(tiny), set=settings | {"train.head_learning_rate": rate})

    def night():
        bare = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
        return subprocess.run(
            ["sh", "-c", command], env=bare, capture_output=True, text=True
        ).stdout

    command = real_hpc("nightly", "crontab", sweep, "--keep=1").stdout.split(maxsplit=5)[5]
    train_with(0.02)
    assert night() == ""
    train_with(1e-9)
    assert "fell from" in night()
    first, second = read_history(folder).nights
    assert [path.parts[-4] for path in folder.workspace.sweeps.glob("*/runs/*/model")] == [
        second.name
    ]
    assert (folder.workspace.sweep(first.name) / "report.html").exists()
