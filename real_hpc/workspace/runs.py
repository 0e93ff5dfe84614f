"""What a run folder says about its progress. Reading it needs neither torch nor SLURM."""

import json
from datetime import UTC, datetime
from typing import Literal

from real_hpc.errors import InputError
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import Record, read_record, write_record

Ending = Literal["done", "stopped", "failed", "cancelled"]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def write_outcome(run: RunFolder, state: Ending, cause: str = "") -> None:
    write_record(run.outcome, {"state": state, "cause": cause, "time": now()})


def read_outcome(run: RunFolder) -> Record | None:
    """None while the run is training, and after a kill that left no time to write."""
    return read_record(run.outcome) if run.outcome.exists() else None


def read_metrics(run: RunFolder, kind: Literal["step", "epoch"] | None = None) -> list[Record]:
    """The lines of metrics.jsonl, without a last one that is still being written."""
    if not run.metrics.exists():
        return []
    *complete_lines, _ = run.metrics.read_bytes().split(b"\n")
    try:
        return [line for line in map(json.loads, complete_lines) if kind in (None, line["kind"])]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{run.metrics} is damaged. Restore it, or train again.") from error
