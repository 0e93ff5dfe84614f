"""Places that are candidates in every procedure, because texts imply them: "bake" an oven."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from real_hpc.corpus.procedure import ABSENT, UNKNOWN, Procedure
from real_hpc.graph.terms import terms

FEWEST_PROCEDURES = 3
MOST_PLACES = 200
# What a candidate is called: nothing that the model knows, `?`, or one of the known places.
UNNAMED, UNKNOWN_PLACE, KNOWN_PLACE = range(3)


def common_places(training: Iterable[Procedure]) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    for procedure in training:
        places = {place for track in procedure.tracks or () for place in track.locations}
        counts.update(sorted(places - {ABSENT, UNKNOWN}))
    common = [place for place, n in counts.most_common(MOST_PLACES) if n >= FEWEST_PROCEDURES]
    # Of two spellings, the more common one stays.
    return tuple(sorted({terms(place): place for place in reversed(common)}.values()))


def with_known_places(
    candidates: Sequence[str], known: Sequence[str]
) -> tuple[tuple[str, ...], NDArray[np.int64]]:
    """`?`, the text's candidates, and the known places that it lacks; and what each is called."""
    places, names = [UNKNOWN, *candidates], [UNKNOWN_PLACE] + [UNNAMED] * len(candidates)
    slots = {terms(place): slot for slot, place in enumerate(candidates, 1)} if known else {}
    for name, place in enumerate(known, KNOWN_PLACE):
        if slot := slots.get(terms(place)):
            places[slot], names[slot] = place, name
        else:
            places.append(place)
            names.append(name)
    return tuple(places), np.array(names)
