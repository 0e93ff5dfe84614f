"""One night. As a job it runs the code as installed, so that a broken edit cannot end the chain."""

import os
import subprocess
import sys
from datetime import datetime
from functools import partial
from pathlib import Path

from real_hpc.cluster.allocation import restart_count
from real_hpc.cluster.frozen import PYTHON
from real_hpc.cluster.jobs import Job, submitting
from real_hpc.cluster.nightly_history import (
    History,
    Night,
    changing_history,
    reported_scores,
)
from real_hpc.cluster.nightly_page import write_page
from real_hpc.cluster.nightly_schedule import NightlyFolder, Schedule, local_now, read_schedule
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.submit import Submitter
from real_hpc.errors import InputError, JobError, RealHpcError
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.publish import remove
from real_hpc.workspace.records import read_record


def book(folder: NightlyFolder, schedule: Schedule, due: datetime, dry_run: bool = False) -> Job:
    assert schedule.site
    submitter = Submitter(schedule.site, folder.workspace, folder.path, dry_run)
    options = {"begin": due.isoformat(), "dependency": "singleton"}
    work = partial(run_booked_night, folder.workspace)
    return submitter.job("driver", work, options=options, resumable=True)


def run_booked_night(workspace: Workspace) -> None:
    folder, trouble = NightlyFolder(workspace), ""
    _forget_frozen_code(workspace)
    with submitting(folder.path):
        schedule = read_schedule(folder)
        if not schedule or schedule.started_by != "sbatch":
            return
        try:
            # A requeued night has booked its successor already.
            if all(entry.state != "PENDING" for entry in Queue().live(folder.path)):
                due = schedule.due_after(local_now())
                print(f"{book(folder, schedule, due)}, the night of {due}", flush=True)
        except RealHpcError as error:
            trouble = f"The next night is not booked, so install the schedule again: {error}"
    run_night(folder, schedule, trouble, requeued=restart_count() > 0)


def run_night(
    folder: NightlyFolder, schedule: Schedule, trouble: str = "", requeued: bool = False
) -> None:
    """JobError if a run failed or a score fell, which is what makes SLURM or cron send mail."""
    with exclusive(folder.night_lock, "Another night is still running. See `real-hpc status`."):
        with changing_history(folder) as history:
            name = _open_night(history, folder.workspace, requeued).name
        write_page(folder, history, schedule)
        failure = _run_sweep(schedule, folder.workspace, name)
        with changing_history(folder) as history:
            night = history.nights[-1]
            _judge(night, history, folder.workspace.sweep(name), failure)
        drop_old_models(history, schedule.keep, folder.workspace)
        write_page(folder, history, schedule)
    print(f"{name} {night.verdict}. History: {folder.page}")
    if causes := list(filter(None, (night.cause, trouble))):
        raise JobError(f"{name}: {' '.join(causes)}")


def cancel_night(night: Night, workspace: Workspace) -> None:
    """End its sweep, which a night knows only as a command."""
    command = [*PYTHON, "-m", "real_hpc", "cancel", f"sweep/{night.name}"]
    subprocess.run([*command, f"--workspace={workspace.root}"], stdin=subprocess.DEVNULL)


def _open_night(history: History, workspace: Workspace, requeued: bool) -> Night:
    last = history.nights[-1] if history.nights else None
    if last and last.verdict == "running":
        if requeued:
            return last
        last.verdict, last.cause = "failed", "It was killed before its end."
        cancel_night(last, workspace)
    started = local_now()
    name = f"nightly-{started:%Y-%m-%d}"
    if workspace.sweep(name).exists() or any(night.name == name for night in history.nights):
        name += f"-{started:%H%M%S}"
    history.nights.append(Night(name=name, started=started))
    return history.nights[-1]


def _run_sweep(schedule: Schedule, workspace: Workspace, name: str) -> str:
    """In a new process, which imports the code as it now stands. Returns why it failed."""
    command = [*PYTHON, "-m", "real_hpc", "sweep", schedule.sweep, *schedule.overrides]
    command += [f"--name={name}", f"--workspace={workspace.root}"]
    command += [f"--site={schedule.site_name}"] if schedule.site_name else []
    environment = {key: value for key, value in os.environ.items() if key != "REAL_HPC_SITE"}
    complaint = ""
    try:
        sweep = subprocess.Popen(
            command,
            cwd=schedule.directory,
            env=environment,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        return f"{error}."
    with sweep:
        for line in sweep.stderr or ():
            print(line, end="", file=sys.stderr, flush=True)
            complaint = line.strip() or complaint
    if not sweep.returncode:
        return ""
    complaint = complaint if sweep.returncode > 0 else ""
    return complaint.removeprefix("real-hpc: ") or f"The sweep ended with {sweep.returncode}."


def _judge(night: Night, history: History, sweep: Path, failure: str) -> None:
    night.ended = local_now()
    try:
        night.scores, night.code = reported_scores(sweep), _code_of(sweep)
    except InputError as error:
        failure = failure or str(error)
    history.judge(night, failure)


def _code_of(sweep: Path) -> str:
    for path in sweep.glob("runs/*/provenance.json"):
        return read_record(path)["attempts"][-1]["code"]
    return ""


def drop_old_models(history: History, keep: int, workspace: Workspace) -> None:
    """Failed nights do not count, so that a bad week cannot push out the last good models."""
    finished = [night.name for night in reversed(history.nights) if night.verdict != "failed"]
    for night in history.nights:
        if night.name not in finished[:keep]:
            for run in map(RunFolder, workspace.sweep(night.name).glob("runs/*/")):
                remove(run.model)
                remove(run.checkpoints)


def _forget_frozen_code(workspace: Workspace) -> None:
    """This process has found the package already. Its children are to find the live one."""
    entries = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    if live := [
        entry for entry in entries if entry and Path(entry).parent != workspace.root / "code"
    ]:
        os.environ["PYTHONPATH"] = os.pathsep.join(live)
