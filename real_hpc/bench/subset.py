"""Fixed parts of a corpus whose lengths are like those of the whole."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def spread_evenly(items: Sequence[Item], count: int, size: Callable[[Item], int]) -> list[Item]:
    """The middle one of each of `count` bands of size, in their given order."""
    by_size = sorted(range(len(items)), key=lambda index: size(items[index]))
    count = min(count, len(items))
    chosen = (by_size[(2 * band + 1) * len(items) // (2 * count)] for band in range(count))
    return [items[index] for index in sorted(chosen)]
