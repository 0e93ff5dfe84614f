"""`--wait`: watch jobs to their end."""

import sys
import time
from collections.abc import Callable

from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status
from real_hpc.errors import JobError, Stopped

FIRST_POLL_SECONDS = 2
LONGEST_POLL_SECONDS = 30
# A controller that restarts is away for minutes, and the jobs do not mind.
PATIENCE_SECONDS = 900


def follow(look: Callable[[Queue], Status]) -> Status:
    """Print each change. JobError unless the end is "done"."""
    try:
        status = _last_status(look)
    except KeyboardInterrupt:
        raise Stopped("The jobs carry on. See `real-hpc status` and `real-hpc cancel`.") from None
    if status.state != "done":
        log = f" See {status.log}" if status.log else ""
        raise JobError(f"{status.name} {status.state}: {status.cause.rstrip('.')}.{log}")
    return status


def _last_status(look: Callable[[Queue], Status]) -> Status:
    started = answered = time.monotonic()
    shown = ""
    while True:
        status = _look_patiently(look, answered)
        if status:
            answered = time.monotonic()
            if status.state not in ("queued", "running") and not status.jobs:
                return status
            parts = (status.stage, status.state, status.progress, status.cause)
            if (line := ", ".join(filter(None, parts))) != shown:
                print(f"{status.name}: {(shown := line)}", file=sys.stderr, flush=True)
        # The longer the wait, the less a second matters, and the less the controller is asked.
        waited = time.monotonic() - started
        time.sleep(min(LONGEST_POLL_SECONDS, FIRST_POLL_SECONDS + waited / 30))


def _look_patiently(look: Callable[[Queue], Status], answered: float) -> Status | None:
    queue = Queue()
    try:
        queue.count_live()
    except JobError:
        if time.monotonic() - answered > PATIENCE_SECONDS:
            raise
        return None
    return look(queue)
