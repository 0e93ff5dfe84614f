"""Why jobs that have ended did not do their work."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from real_hpc.cluster.jobs import Job, ending_file, log_file
from real_hpc.cluster.queue import ENDED, Queue
from real_hpc.workspace.records import read_record

CANCELLED = "was cancelled"
LOG_TAIL_BYTES = 2000
_FIRST_LINE_OF_A_START = r"Job \S+ on \S+, start \d+:"
_BY_STATE = {
    "CANCELLED": CANCELLED,
    "NODE_FAIL": "lost its node",
    "OUT_OF_MEMORY": "ran out of memory; raise `memory`",
    "PREEMPTED": "was preempted",
    "TIMEOUT": "reached its time limit; raise `time`",
}
# For the jobs that SLURM has forgotten: the last words that it leaves in their logs.
_STATE_BY_LAST_WORDS = {
    r"DUE TO TIME LIMIT": "TIMEOUT",
    r"oom.kill": "OUT_OF_MEMORY",
    r"DUE TO NODE FAILURE": "NODE_FAIL",
    r"CANCELLED AT \S+ \*\*\*": "CANCELLED",
}


@dataclass(frozen=True)
class Failure:
    label: str
    cause: str
    log: Path | None
    stage: str
    cancelled: bool = False

    def __str__(self) -> str:
        return self.cause if self.label == self.stage else f"{self.label}: {self.cause}"


def failures(folder: Path, jobs: Iterable[Job], queue: Queue) -> list[Failure]:
    return [
        failure
        for job in jobs
        for task_id in job.tasks
        for failure in _task_failures(folder, job, task_id, queue)
    ]


def summarise(found: list[Failure], most: int = 3) -> str:
    others = [f"and {len(found) - most} more"] if len(found) > most else []
    return "; ".join([*map(str, found[:most]), *others])


def _task_failures(folder: Path, job: Job, task_id: str, queue: Queue) -> Iterator[Failure]:
    log = log_file(folder, job.stage, task_id)
    if (ending := ending_file(folder, task_id)).exists():
        for label, cause in read_record(ending)["failed"].items():
            yield Failure(label, cause, log, job.stage)
        return
    entry = queue.find(job, task_id)
    # The note of a task that has just completed may not be visible on this node yet.
    if entry and (entry.state not in ENDED or entry.state == "COMPLETED"):
        return
    how = _how_it_ended(entry.state if entry else "", log)
    for label in job.tasks[task_id]:
        cause = f"job {task_id} {how}"
        yield Failure(label, cause, log if log.exists() else None, job.stage, how == CANCELLED)


def _how_it_ended(state: str, log: Path) -> str:
    if state in _BY_STATE:
        return _BY_STATE[state]
    if not log.exists():
        return (
            "could not open its log; is the workspace shared with the nodes?"
            if state
            else CANCELLED
        )
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - LOG_TAIL_BYTES))
        tail = file.read().decode(errors="replace").strip()
    for words, logged_state in _STATE_BY_LAST_WORDS.items():
        if not state and re.search(words, tail):
            return _BY_STATE[logged_state]
    last_line = tail.rpartition("\n")[2]
    said_nothing = not last_line or re.match(_FIRST_LINE_OF_A_START, last_line)
    return "was killed" if said_nothing else f"died; its log ends: {last_line}"
