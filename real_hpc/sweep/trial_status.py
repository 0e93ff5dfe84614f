"""A sweep's trials for `real-hpc status` and `real-hpc cancel`."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from real_hpc.cluster.cancel import PATIENCE_SECONDS, cancel_jobs
from real_hpc.cluster.local import is_running_here
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status, run_status
from real_hpc.errors import InputError, JobError
from real_hpc.sweep.folder import SweepFolder, cancel_request, sweeps_in
from real_hpc.sweep.processes import process_of, terminate
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.records import Record
from real_hpc.workspace.runs import write_outcome


def statuses(workspace: Workspace, queue: Queue) -> list[Status]:
    """Only those that are live or went wrong. The sweep's own line counts the others."""
    found = []
    for folder in sweeps_in(workspace):
        with suppress(InputError):
            found += started_trials(folder, folder.planned_runs(), queue)
    return [trial for trial in found if trial.state not in ("done", "stopped", "cancelled")]


def started_trials(folder: SweepFolder, planned: list[Record], queue: Queue) -> list[Status]:
    runs = (folder.run(entry["name"]) for entry in planned if not entry["pruned"])
    return [
        replace(run_status(run, queue), kind="trial", name=f"{folder.path.name}/{run.name}")
        for run in runs
        if run.path.exists()
    ]


def cancel(status: Status, workspace: Workspace) -> None:
    """The driver goes on with the others, and does not retry this one."""
    cancel_trials([RunFolder(status.folder)])


def cancel_trials(runs: list[RunFolder]) -> None:
    queue = Queue()
    live = [run for run in runs if is_running_here(run) or queue.live(run.path)]
    for run in live:
        cancel_request(run.path).touch()
    elsewhere = [run for run in live if not terminate(run)]
    cancel_jobs(*(run.path for run in live))
    for run in elsewhere:
        if process := process_of(run):
            raise JobError(f"{run.name} trains on {process['host']}. Cancel it from there.")
    wait_while(lambda: any(map(is_running_here, live)))
    for run in live:
        if not run.scores.exists():
            write_outcome(run, "cancelled", "cancelled on request")


def wait_while(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while condition() and time.monotonic() < deadline:
        time.sleep(0.5)
