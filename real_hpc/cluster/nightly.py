"""Install and remove the nightly schedule, and pin its baseline."""

from real_hpc.cluster.cancel import cancel_jobs
from real_hpc.cluster.clients import ask
from real_hpc.cluster.jobs import submitting
from real_hpc.cluster.nightly_history import (
    Baseline,
    changing_history,
    read_history,
    reported_scores,
)
from real_hpc.cluster.nightly_page import write_page
from real_hpc.cluster.nightly_run import book
from real_hpc.cluster.nightly_schedule import NightlyFolder, Schedule, read_schedule
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import live_ids
from real_hpc.cluster.submit import Submitter
from real_hpc.errors import InputError
from real_hpc.workspace.lock import is_held
from real_hpc.workspace.publish import remove


def install(folder: NightlyFolder, schedule: Schedule) -> None:
    """Replaces an earlier schedule. The history and the baseline stay."""
    if schedule.site and schedule.started_by != "crontab":
        Submitter(schedule.site, folder.workspace, folder.path).verify("driver")
    with submitting(folder.path):
        _refuse_while_running(folder)
        cancel_jobs(folder.path)
        schedule.save(folder)
        if schedule.started_by == "sbatch":
            print(f"{book(folder, schedule, schedule.first)}, the night of {schedule.first}")


def uninstall(folder: NightlyFolder) -> Schedule:
    """A night that is running goes on, since `cancel` can end its sweep."""
    schedule = require_schedule(folder)
    with submitting(folder.path):
        remove(folder.schedule)
        waiting = [entry for entry in Queue().live(folder.path) if entry.state == "PENDING"]
        if waiting:
            ask("scancel", "--quiet", *live_ids(waiting))
    return schedule


def require_schedule(folder: NightlyFolder) -> Schedule:
    if schedule := read_schedule(folder):
        return schedule
    raise InputError(f"{folder.workspace.root} has no schedule. Run `real-hpc nightly install`.")


def pin(folder: NightlyFolder, name: str | None) -> Baseline:
    """`name` is any finished sweep; by default the last night that did not fail."""
    finished = [n.name for n in read_history(folder).nights if n.verdict in ("passed", "fell")]
    if not (name := name or next(reversed(finished), None)):
        raise InputError("No night has finished yet. Name a sweep: `real-hpc nightly pin NAME`.")
    if not (scores := reported_scores(folder.workspace.sweep(name))):
        raise InputError(f"{folder.workspace.sweep(name)} has no report with dev scores to pin.")
    with changing_history(folder) as history:
        history.baseline = Baseline(name=name, scores=scores)
    write_page(folder, history, read_schedule(folder))
    return history.baseline


def _refuse_while_running(folder: NightlyFolder) -> None:
    if is_held(folder.night_lock):
        raise InputError(
            "A night is running. Install again when it has ended, or `real-hpc cancel` its sweep."
        )
