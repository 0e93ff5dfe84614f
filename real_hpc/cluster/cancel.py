"""End the jobs of some folders, and no others."""

import time
from pathlib import Path

from real_hpc.cluster.clients import ask
from real_hpc.cluster.queue import Entry, Queue
from real_hpc.cluster.status import live_ids
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.runs import write_outcome

PATIENCE_SECONDS = 180
POLL_SECONDS = 2


def cancel_run(run: RunFolder, wait: bool = True) -> list[str]:
    cancelled = cancel_jobs(run.path, wait=wait)
    if cancelled and not run.scores.exists():
        write_outcome(run, "cancelled", "cancelled on request")
    return cancelled


def cancel_jobs(*folders: Path, wait: bool = True) -> list[str]:
    """The ids of the jobs that were live."""
    cancelled = live = live_ids(_live(folders))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while live and time.monotonic() < deadline:
        # Newest first, so that no job starts because the one that it waits for has ended.
        ask("scancel", "--quiet", *sorted(live, key=int, reverse=True))
        if not wait:
            break
        time.sleep(POLL_SECONDS)
        # Once more for a job that was requeueing itself, or had just been submitted by another.
        live = live_ids(_live(folders))
    return cancelled


def _live(folders: tuple[Path, ...]) -> list[Entry]:
    queue = Queue()
    return [entry for folder in folders for entry in queue.live(folder)]
