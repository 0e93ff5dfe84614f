"""The job that this process runs in, as SLURM sees it."""

import os
import time
from dataclasses import dataclass
from typing import Literal, Self

from real_hpc.cluster.clients import ask, client_environment
from real_hpc.errors import JobError

# All but the first arrive as the same SIGTERM.
Fate = Literal["running", "requeued", "evicted", "cancelled"]

SHORT_LIMIT_SECONDS = 600
# squeue shows a running job's flag in place of RUNNING, and SIGNALING just when it is warned.
_RUNNING = ("RUNNING", "SUSPENDED", "SIGNALING", "STOPPED", "RESIZING", "CONFIGURING")
_FIELDS = ("State", "Reason", "RestartCnt", "PreemptTime", "StartTime", "EndTime")


def own_task_id() -> str:
    if array := os.environ.get("SLURM_ARRAY_JOB_ID"):
        return f"{array}_{os.environ['SLURM_ARRAY_TASK_ID']}"
    return os.environ["SLURM_JOB_ID"]


def restart_count() -> int:
    return int(os.environ.get("SLURM_RESTART_COUNT", 0))


@dataclass(frozen=True)
class Allocation:
    fate: Fate
    preempted: bool
    start: int | None
    end: int | None

    @classmethod
    def ask(cls) -> Self:
        listing = ask(
            "squeue",
            "--noheader",
            "--states=all",
            f"--jobs={own_task_id()}",
            "--Format=" + ",".join(f"{field}:|" for field in _FIELDS),
            env=client_environment() | {"SLURM_TIME_FORMAT": "%s"},
        )
        state, reason, restarts, *times = listing.split("|")[: len(_FIELDS)]
        preempted, start, end = (int(text) if text.isdigit() else None for text in times)
        fate: Fate
        if int(restarts) > restart_count():
            fate = "requeued"
        elif state in _RUNNING:
            fate = "running"
        elif reason == "TimeLimit" or preempted:
            fate = "evicted"
        else:
            fate = "cancelled"
        return cls(fate, bool(preempted), start, end)

    def seconds_to_carry_on(self) -> float:
        """After a warning. Under a short time limit it comes at once, and would allow no work."""
        if self.preempted or not self.start or not self.end:
            return 0
        limit = self.end - self.start
        return max(0, self.end - limit / 4 - time.time()) if limit < SHORT_LIMIT_SECONDS else 0

    def requeue(self) -> bool:
        """Whether the job will start again, which a cancelled one never does."""
        if self.fate == "evicted":
            ask("scontrol", "requeue", own_task_id())
        elif self.fate == "running":
            try:
                # With Incomplete, SLURM refuses a job that was cancelled since we asked.
                ask("scontrol", "requeue", "Incomplete", own_task_id())
            except JobError:
                if (later := self.ask()).fate == "running":
                    raise
                return later.requeue()
        return self.fate != "cancelled"
