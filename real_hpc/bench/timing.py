"""Timing that favours neither side, and the figures that come of it."""

import resource
import sys
from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter

import torch

from real_hpc.workspace.records import Record

Work = Callable[[], object]


def timed(work: Work) -> float:
    started = perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return perf_counter() - started


def side_by_side(pairs: Sequence[tuple[Work, Work]], paragraphs: int, rounds: int) -> Record:
    """A round does every pair of (ours, floor), both warmed up. They take turns to go first."""
    ours, floor = seconds = [0.0] * rounds, [0.0] * rounds
    for round in range(rounds):
        for index, pair in enumerate(pairs):
            for side in (1, 0) if (round + index) % 2 else (0, 1):
                seconds[side][round] += timed(pair[side])
    return {
        "paragraphs": paragraphs,
        "seconds": spread(ours),
        "floor_seconds": spread(floor),
        "ratio": spread([own / least for own, least in zip(ours, floor, strict=True)]),
        "paragraphs_per_second": paragraphs / median(ours),
    }


def spread(values: Sequence[float]) -> dict[str, float]:
    return {"median": median(values), "min": min(values), "max": max(values)}


def peak_megabytes() -> int:
    """The most memory that this process has held so far."""
    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)
