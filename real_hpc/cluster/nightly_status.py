"""The schedule for `real-hpc status`, `real-hpc cancel` and `real-hpc nightly show`."""

from dataclasses import replace

from real_hpc.cluster.cancel import cancel_jobs
from real_hpc.cluster.jobs import latest_job
from real_hpc.cluster.nightly import uninstall
from real_hpc.cluster.nightly_history import History, read_history
from real_hpc.cluster.nightly_run import cancel_night
from real_hpc.cluster.nightly_schedule import NightlyFolder, Schedule, local_now, read_schedule
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status, live_ids
from real_hpc.errors import InputError, JobError
from real_hpc.workspace.lock import is_held
from real_hpc.workspace.paths import Workspace

_NIGHTS_SHOWN = 7


def statuses(workspace: Workspace, queue: Queue) -> list[Status]:
    folder = NightlyFolder(workspace)
    status = Status("schedule", "nightly", folder.path, "unknown")
    try:
        schedule = read_schedule(folder)
        return [_with_state(status, folder, schedule, queue)] if schedule else []
    except (InputError, JobError) as error:
        return [replace(status, cause=str(error))]


def cancel(status: Status, workspace: Workspace) -> None:
    """As `nightly remove`, and it also ends a night that is running."""
    folder = NightlyFolder(workspace)
    uninstall(folder)
    for night in read_history(folder).nights[-1:]:
        if night.verdict == "running":
            cancel_night(night, workspace)
    cancel_jobs(folder.path)


def describe(folder: NightlyFolder) -> str:
    schedule, history = read_schedule(folder), read_history(folder)
    lines = ["No schedule is installed."]
    if schedule:
        (status,) = statuses(folder.workspace, Queue())
        command = " ".join([schedule.sweep, *schedule.overrides])
        lines = [
            f"Sweep {command}, every {schedule.period}, started by {schedule.started_by}. "
            f"It keeps the models of {schedule.keep} nights.",
            "; ".join(filter(None, (status.state.capitalize(), status.progress, status.cause))),
        ]
    lines += [f"Baseline: {history.baseline.name}"] if history.baseline else []
    for night in history.nights[-_NIGHTS_SHOWN:]:
        scores = [f"{name} {100 * score.mean:.1f}" for name, score in night.scores.items()]
        lines.append("  ".join(["", night.name, night.verdict, *scores, night.cause]).rstrip())
    return "\n".join(lines + ([f"History: {folder.page}"] if history.nights else []))


def _with_state(status: Status, folder: NightlyFolder, schedule: Schedule, queue: Queue) -> Status:
    history, live = read_history(folder), queue.live(folder.path)
    running = is_held(folder.night_lock) or any(entry.state != "PENDING" for entry in live)
    troubles = _troubles(history, schedule, running)
    status = replace(status, state="running" if running else "queued", jobs=live_ids(live))
    if schedule.started_by == "sbatch" and not live:
        troubles.append("no night is booked, so run `real-hpc nightly install` again")
        status = replace(status, state="failed")
    else:
        status = replace(status, progress=f"next night {schedule.due_after(local_now())}")
    log = folder.path / ("logs" if latest_job(folder.path, "driver") else "cron.log")
    return replace(
        status, cause="; ".join(troubles), log=log if troubles and log.exists() else None
    )


def _troubles(history: History, schedule: Schedule, running: bool) -> list[str]:
    troubles = []
    if missed := history.missed(schedule, local_now()):
        troubles.append(f"missed nights: {len(missed)}, the last on {missed[-1]}")
    for night in history.nights[-1:]:
        if night.verdict in ("fell", "failed"):
            troubles.append(f"{night.name} {night.verdict}: {night.cause.rstrip('.')}")
        elif night.verdict == "running" and not running:
            troubles.append(f"{night.name} was interrupted")
    return troubles
