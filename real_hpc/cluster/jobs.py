"""jobs.json: the SLURM jobs that work for one folder, such as a run's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from real_hpc.errors import InputError
from real_hpc.workspace.fingerprint import fingerprint
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.records import read_record, write_record
from real_hpc.workspace.runs import now

LOCK_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Job:
    id: str
    name: str
    stage: str
    # The labels of each task's work, by the task's id. A plain job is its own only task.
    tasks: Mapping[str, Sequence[str]]
    after: Sequence[str] = ()
    submitted: str = field(default_factory=now)

    def __str__(self) -> str:
        size = f", {len(self.tasks)} tasks" if len(self.tasks) > 1 else ""
        after = f", after {' and '.join(self.after)}" if self.after else ""
        return f"Job {self.id}: {self.stage}{size}{after}"


def jobs_file(folder: Path) -> Path:
    return folder / "jobs.json"


def log_file(folder: Path, stage: str, task_id: str) -> Path:
    return folder / "logs" / f"{stage}-{task_id}.log"


def job_files(folder: Path) -> Path:
    """The folder for the scripts, arguments and notes of jobs."""
    return folder / "logs" / ".jobs"


def ending_file(folder: Path, task_id: str) -> Path:
    """Where a task that was not killed says what failed. SLURM forgets within minutes."""
    return job_files(folder) / f"{task_id}.json"


def job_config_file(folder: Path, job_id: str) -> Path:
    """The config as it was submitted, which every start of the job reads."""
    return job_files(folder) / f"{job_id}.yaml"


def folder_tag(folder: Path) -> str:
    return fingerprint(str(folder.resolve()))[:10]


def job_name(folder: Path, stage: str) -> str:
    """Readable in squeue, and enough to find a job that was submitted but never recorded."""
    return f"{stage}-{re.sub(r'[^A-Za-z0-9._]+', '-', folder.name)[:40]}-{folder_tag(folder)}"


def read_jobs(folder: Path) -> list[Job]:
    """Oldest first."""
    path = jobs_file(folder)
    try:
        return [Job(**job) for job in read_record(path)["jobs"]] if path.exists() else []
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Restore it, or delete it and run again.") from error


def latest_job(folder: Path, stage: str) -> Job | None:
    return next((job for job in reversed(read_jobs(folder)) if job.stage == stage), None)


def record_jobs(folder: Path, jobs: Iterable[Job]) -> None:
    with exclusive(folder / ".jobs.lock", f"{jobs_file(folder)} is in use.", LOCK_PATIENCE_SECONDS):
        known = [*read_jobs(folder), *jobs]
        write_record(jobs_file(folder), {"jobs": [asdict(job) for job in known]})


def submitting(folder: Path) -> AbstractContextManager[None]:
    """Hold this from asking whether a job is live until its replacement is recorded."""
    refusal = f"Another command is submitting jobs for {folder}. Try again when it has ended."
    return exclusive(folder / ".submit.lock", refusal, LOCK_PATIENCE_SECONDS)
