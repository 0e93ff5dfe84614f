"""Keep a run that trains on this machine apart from the jobs of the same run."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from real_hpc.cluster.jobs import jobs_file
from real_hpc.cluster.queue import Queue
from real_hpc.errors import InputError, JobError
from real_hpc.workspace.lock import exclusive, is_held
from real_hpc.workspace.paths import RunFolder


@contextmanager
def running_here(run: RunFolder) -> Iterator[None]:
    """Claim the run for this process, from its first shard to its scores."""
    with exclusive(_claim(run), already_running(run)):
        # Where SLURM cannot be asked, the lock that training holds still keeps two apart.
        with suppress(JobError):
            if live := Queue().live(run.path):
                raise InputError(
                    f"Job {live[0].job_id} works on the run {run.name}. "
                    "Follow it with `real-hpc status`, or end it with `real-hpc cancel`."
                )
            # How earlier jobs ended says nothing about this launch.
            jobs_file(run.path).unlink(missing_ok=True)
        yield


def is_running_here(run: RunFolder) -> bool:
    return is_held(_claim(run)) or is_held(run.lock)


def already_running(run: RunFolder) -> str:
    return f"Another process is training {run.name}. Wait for it, or choose another --name."


def _claim(run: RunFolder) -> Path:
    return run.path / ".local.lock"
