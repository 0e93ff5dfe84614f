"""What a job or an array task does once SLURM has started it."""

import os
import pickle
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from real_hpc.allocator import keep_freed_memory
from real_hpc.cluster.allocation import Allocation, own_task_id, restart_count
from real_hpc.cluster.clients import JOB_DEFAULTS
from real_hpc.cluster.jobs import ending_file
from real_hpc.errors import RealHpcError
from real_hpc.workspace.records import write_record

MAX_RESTARTS = 100


@dataclass(frozen=True)
class Task:
    folder: Path
    # Pickled apart, so that what the work imports is loaded after the thread counts are set.
    work: Mapping[str, bytes]
    resumable: bool

    @classmethod
    def of(
        cls, folder: Path, work: Mapping[str, Callable[[], object]], resumable: bool = False
    ) -> Self:
        pickled = {label: pickle.dumps(function) for label, function in work.items()}
        return cls(folder.absolute(), pickled, resumable)

    def __call__(self) -> None:
        # submitit's handlers ignore scancel, and take most preemptions for time-outs.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGCONT, signal.SIG_DFL)
        signal.signal(signal.SIGUSR2, self._warned)
        start = f"Job {own_task_id()} on {socket.gethostname()}, start {restart_count() + 1}"
        print(f"{start}: {', '.join(self.work)}", flush=True)
        ending = ending_file(self.folder, own_task_id())
        ending.unlink(missing_ok=True)
        failed = {}
        with job_defaults():
            for label, pickled in self.work.items():
                try:
                    pickle.loads(pickled)()
                except Exception as error:
                    failed[label] = log_failure(error)
        write_record(ending, {"failed": failed})
        if failed:
            sys.exit(1)

    def _warned(self, *_: object) -> None:
        if self.resumable and restart_count() < MAX_RESTARTS:
            threading.Thread(target=_requeue_in_time, daemon=True).start()


def log_failure(error: Exception) -> str:
    """Write `error` to the log, and return it as one line."""
    if isinstance(error, RealHpcError | OSError):
        print(f"real-hpc: {error}", file=sys.stderr, flush=True)
        return " ".join(str(error).split())
    traceback.print_exception(error)
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]


@contextmanager
def job_defaults() -> Iterator[None]:
    """Threads to match the allocation, and compiler caches on the node, unless the user chose."""
    keep_freed_memory()
    allocated = int(os.environ.get("SLURM_CPUS_PER_TASK", 1))
    threads = str(min(allocated, len(os.sched_getaffinity(0))))
    # On a shared file system, the locks in these caches hang jobs.
    with tempfile.TemporaryDirectory(prefix="real-hpc-", ignore_cleanup_errors=True) as scratch:
        defaults = {
            "OMP_NUM_THREADS": threads,
            "RAYON_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", threads),
            "TRITON_CACHE_DIR": f"{scratch}/triton",
            "TORCH_EXTENSIONS_DIR": f"{scratch}/extensions",
        }
        unset = {name: value for name, value in defaults.items() if name not in os.environ}
        os.environ.update(unset | {JOB_DEFAULTS: " ".join(unset)})
        yield


def _requeue_in_time() -> None:
    time.sleep(Allocation.ask().seconds_to_carry_on())
    Allocation.ask().requeue()
