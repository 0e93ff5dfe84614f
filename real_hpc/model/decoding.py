"""Section 3.4's pipeline: states first, then a place wherever they call for a new one."""

from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np

from real_hpc.corpus.procedure import ABSENT, Track
from real_hpc.model.chain import Floats
from real_hpc.model.states import (
    MOVE,
    PRESENT_AFTER,
    PRESENT_BEFORE,
    STATE_SPACES,
    TAKES_PART,
    Scheme,
)

NOWHERE = -1


def decode_slots(states: Sequence[int], places: Floats, scheme: Scheme) -> list[int]:
    """T + 1 indices into the candidates, or NOWHERE. `places` is [T + 1, C]."""
    if scheme == "recipes":
        slots = [NOWHERE]
        for state, best in zip(states, places[1:].argmax(1).tolist(), strict=True):
            slots.append(best if state == TAKES_PART else slots[-1])
        return slots

    exists = [states[0] in PRESENT_BEFORE, *(state in PRESENT_AFTER for state in states)]
    slots = [NOWHERE] * len(exists)
    for alive, group in groupby(range(len(exists)), exists.__getitem__):
        if alive:
            life = list(group)
            arrivals = [life[0], *(t for t in life[1:] if states[t - 1] == MOVE)]
            route = dict(zip(arrivals, _best_route(places[arrivals]), strict=True))
            for position in life:
                slots[position] = route.get(position, slots[position - 1])
    return slots


def without_moves_to_unknown(slots: Sequence[int]) -> list[int]:
    """What has a place keeps it until another is named. `?` is slot 0."""
    return list(accumulate(slots, lambda old, new: max(old, 0) if new == 0 else new))


def make_track(
    states: Sequence[int], slots: Sequence[int], places: Sequence[str], scheme: Scheme
) -> Track:
    locations = locations_of(slots, places)
    if scheme == "propara":
        return Track.from_locations(locations)
    return Track(tuple(STATE_SPACES[scheme].actions[state] for state in states), locations)


def locations_of(slots: Sequence[int], places: Sequence[str]) -> tuple[str, ...]:
    return tuple(ABSENT if slot == NOWHERE else places[slot] for slot in slots)


def _best_route(scores: Floats) -> list[int]:
    """The best place for each row of [K, C], such that every move leads somewhere else."""
    if scores.shape[1] == 1:
        return [0] * len(scores)
    total, leaders = scores[0], []
    for row in scores[1:]:
        first, second = np.argsort(-total, kind="stable")[:2].tolist()
        leaders.append((first, second))
        arriving = row + total[first]
        arriving[first] = row[first] + total[second]
        total = arriving
    route = [int(total.argmax())]
    for first, second in reversed(leaders):
        route.append(second if route[-1] == first else first)
    return route[::-1]
