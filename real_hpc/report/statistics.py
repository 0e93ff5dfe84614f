"""Intervals and paired tests for an F1 that is a ratio of sums over paragraphs."""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]
# [seeds, paragraphs, 4]: each paragraph's numerator and denominator of precision, then of recall.
Tallies = Floats

LEVEL = 0.95
RESAMPLES = 10_000
_CELLS_AT_ONCE = 1_000_000


def measures_of(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """[..., 4] to precision, recall and F1, each [...]."""
    precision, recall = _ratio(sums[..., 0], sums[..., 1]), _ratio(sums[..., 2], sums[..., 3])
    return precision, recall, _ratio(2 * precision * recall, precision + recall)


def f1_of(sums: Floats) -> Floats:
    return measures_of(sums)[-1]


def resampled_f1(systems: Sequence[Tallies]) -> list[Floats]:
    """[RESAMPLES, seeds] for each system. All see the same resamples, so they can be subtracted."""
    stacked = np.concatenate(systems).transpose(1, 0, 2)
    paragraphs, generator = len(stacked), np.random.default_rng(0)
    blocks = []
    for size in _block_sizes(max(paragraphs, stacked[0].size)):
        drawn = generator.integers(paragraphs, size=(size, paragraphs))
        drawn += paragraphs * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        blocks.append(f1_of(np.tensordot(times, stacked, axes=1)))
    return np.split(np.concatenate(blocks), np.cumsum([len(s) for s in systems])[:-1], axis=1)


def with_seeds_resampled(resampled: Floats, stream: int) -> Floats:
    """[RESAMPLES]: the mean over seeds that are drawn anew for each resample of the paragraphs."""
    drawn = np.random.default_rng([1, stream]).integers(resampled.shape[1], size=resampled.shape)
    return np.take_along_axis(resampled, drawn, axis=1).mean(axis=1)


def percentile_interval(values: Floats) -> Interval:
    low, high = np.quantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(low), float(high)


def t_interval(values: Sequence[float]) -> Interval:
    """Student's interval for the mean of two or more values."""
    from scipy.special import stdtrit

    reach = float(stdtrit(len(values) - 1, (1 + LEVEL) / 2)) * _standard_error(values)
    return fmean(values) - reach, fmean(values) + reach


def paired_t_test(differences: Sequence[float]) -> float | None:
    """The two-sided p, or None where equal differences leave it undefined."""
    # Scores have three decimals, so anything smaller is the noise of subtraction.
    if len(differences) < 2 or _standard_error(differences) < 1e-12:
        return None
    from scipy.special import stdtr

    statistic = fmean(differences) / _standard_error(differences)
    return float(2 * stdtr(len(differences) - 1, -abs(statistic)))


def permutation_test(one: Tallies, other: Tallies) -> float:
    """The two-sided p from swapping the systems' paragraphs, each averaged over its seeds.

    It is exact where there are no more ways to swap than RESAMPLES.
    """
    ours, theirs = one.mean(axis=0), other.mean(axis=0)
    paragraphs = len(ours)

    def gaps(swaps: NDArray[np.integer]) -> Floats:
        moved = swaps @ (theirs - ours)
        return np.abs(f1_of(ours.sum(axis=0) + moved) - f1_of(theirs.sum(axis=0) - moved))

    observed = gaps(np.zeros((1, paragraphs), int))[0] - 1e-12
    if 2**paragraphs <= RESAMPLES:
        every_way = (np.arange(2**paragraphs)[:, None] >> np.arange(paragraphs)) & 1
        return float(np.mean(gaps(every_way) >= observed))
    generator = np.random.default_rng(2)
    swaps = (generator.integers(2, size=(size, paragraphs)) for size in _block_sizes(paragraphs))
    as_large = sum(int(np.sum(gaps(block) >= observed)) for block in swaps)
    return (as_large + 1) / (RESAMPLES + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p adjusted for there being several tests."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def _standard_error(values: Sequence[float]) -> float:
    return stdev(values) / len(values) ** 0.5


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 1e-9)


def _block_sizes(width: int) -> Iterator[int]:
    most = max(1, _CELLS_AT_ONCE // width)
    return (min(most, RESAMPLES - start) for start in range(0, RESAMPLES, most))
