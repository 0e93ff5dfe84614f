"""One look at SLURM's queue. Accounting is never asked, since many sites have none."""

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from real_hpc.cluster.clients import ask
from real_hpc.cluster.jobs import Job, folder_tag, jobs_file, read_jobs
from real_hpc.errors import JobError

ENDED = frozenset(
    {
        "BOOT_FAIL",
        "CANCELLED",
        "COMPLETED",
        "DEADLINE",
        "FAILED",
        "NODE_FAIL",
        "OUT_OF_MEMORY",
        "PREEMPTED",
        "TIMEOUT",
    }
)


@dataclass(frozen=True)
class Entry:
    """A job, or one task of the array `job_id`."""

    id: str
    job_id: str
    state: str
    reason: str
    name: str
    stage: str


class Queue:
    """The user's jobs, also those that just ended. SLURM is asked once, when first needed."""

    def live(self, folder: Path) -> list[Entry]:
        if not jobs_file(folder).exists():
            return []
        entries = {entry.id: entry for entry in self._by_tag.get(folder_tag(folder), [])}
        for job in read_jobs(folder):
            found = (self.find(job, task_id) for task_id in job.tasks)
            entries |= {entry.id: replace(entry, stage=job.stage) for entry in found if entry}
        return [entry for entry in entries.values() if entry.state not in ENDED]

    def find(self, job: Job, task_id: str) -> Entry | None:
        # SLURM uses ids again, so an id alone could be another run's job.
        entry = self._entries.get(task_id)
        return entry if entry and entry.name == job.name else None

    def count_live(self) -> int:
        return sum(entry.state not in ENDED for entry in self._entries.values())

    @cached_property
    def _listing(self) -> str | JobError:
        try:
            options = ("--noheader", "--all", "--array", "--states=all", f"--user={os.getuid()}")
            return ask("squeue", *options, "--format=%i|%F|%T|%r|%j")
        except JobError as error:
            return error

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        if isinstance(self._listing, JobError):
            raise self._listing
        rows = (line.split("|", 4) for line in self._listing.splitlines())
        return {
            task_id: Entry(task_id, job_id, state, reason, name, name.partition("-")[0])
            for task_id, job_id, state, reason, name in (row for row in rows if len(row) == 5)
        }

    @cached_property
    def _by_tag(self) -> dict[str, list[Entry]]:
        groups = defaultdict(list)
        for entry in self._entries.values():
            groups[entry.name.rpartition("-")[2]].append(entry)
        return groups
