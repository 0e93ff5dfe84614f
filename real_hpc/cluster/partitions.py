"""The site's partitions and their time limits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from real_hpc.cluster.clients import ask


@dataclass(frozen=True)
class Partition:
    name: str
    is_default: bool
    time_limit: str

    @property
    def minutes(self) -> float:
        return in_minutes(self.time_limit) if self.time_limit[:1].isdigit() else math.inf


def list_partitions() -> list[Partition]:
    rows = (line.split("|") for line in ask("sinfo", "--noheader", "--format=%P|%l").splitlines())
    return [Partition(row[0].rstrip("*"), "*" in row[0], row[1]) for row in rows if len(row) == 2]


def named(partitions: Sequence[Partition], names: str) -> list[Partition]:
    """Those that `--partition=names` means."""
    return [p for p in partitions if (p.name in names.split(",") if names else p.is_default)]


def describe(partitions: Sequence[Partition]) -> str:
    return ", ".join(f"{each.name} ({each.time_limit})" for each in partitions)


def in_minutes(duration: str) -> float:
    """M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, as sbatch reads them."""
    days, _, clock = duration.rpartition("-")
    fields = [int(field) for field in clock.split(":")]
    units = (60, 1, 1 / 60) if days or len(fields) == 3 else (1, 1 / 60)
    return 1440 * int(days or 0) + sum(n * unit for n, unit in zip(fields, units, strict=False))
