"""A trial as a process on this machine, which any later command can find and stop."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from real_hpc.cluster.local import is_running_here, running_here
from real_hpc.errors import InputError
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.publish import remove
from real_hpc.workspace.records import Record, read_record, write_record


@contextmanager
def registered(run: RunFolder) -> Iterator[None]:
    with running_here(run):
        gpu = os.environ.get("CUDA_VISIBLE_DEVICES")
        write_record(_record(run), {"host": socket.gethostname(), "pid": os.getpid(), "gpu": gpu})
        try:
            yield
        finally:
            remove(_record(run))


def process_of(run: RunFolder) -> Record | None:
    # Only the lock shows that the recorded id has not passed to another process.
    with suppress(InputError):
        return read_record(_record(run)) if is_running_here(run) else None
    return None


def terminate(run: RunFolder) -> bool:
    """Ask the run's process to save and end. False if it has none on this machine."""
    process = process_of(run)
    if not process or process["host"] != socket.gethostname():
        return False
    with suppress(ProcessLookupError):
        os.kill(process["pid"], signal.SIGTERM)
    return True


def _record(run: RunFolder) -> Path:
    return run.path / ".process.json"
