"""The points of a search space, and their names."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any

from real_hpc.config.documents import Document
from real_hpc.sweep.definition import Range, Search


def count_points(search: Search) -> int:
    """Without listing them, since a few lines of grid can stand for billions."""
    if search.grid:
        return math.prod(map(len, search.grid.values()))
    return search.random.trials if search.random else len(search.list or ())


def points(search: Search) -> Iterator[Document]:
    """The same at every launch. More random trials leave the earlier ones as they were."""
    if search.grid:
        for values in itertools.product(*search.grid.values()):
            yield dict(zip(search.grid, values, strict=True))
    elif search.random:
        for index in range(search.random.trials):
            yield {
                key: _draw(dimension, random.Random(f"{search.random.seed} {index} {key}"))
                for key, dimension in search.random.space.items()
            }
    else:
        yield from search.list or ()


def point_name(settings: Document) -> str:
    """Such as "dropout=0.3,learning_rate=3e-05", whatever the order of the keys."""
    endings = {key: key.rpartition(".")[2] for key in settings}
    uses = Counter(endings.values())
    parts = (f"{end if uses[end] == 1 else key}={settings[key]}" for key, end in endings.items())
    return ",".join(sorted(parts)) or "base"


def _draw(dimension: list[Any] | Range, generator: random.Random) -> Any:
    if isinstance(dimension, list):
        return generator.choice(dimension)
    low, high = dimension.low, dimension.high
    whole = isinstance(low, int) and isinstance(high, int)
    top = high + 1 if whole else high
    if dimension.log:
        value = math.exp(generator.uniform(math.log(low), math.log(top)))
    else:
        value = generator.uniform(low, top)
    # Three digits keep the trials' names readable.
    rounded = math.floor(value) if whole else float(f"{value:.3g}")
    return min(max(rounded, low), high)
