"""Tracks drawn at random from the model's scores for a paragraph."""

import numpy as np
from numpy.typing import NDArray

from real_hpc.model.chain import Chain, Floats
from real_hpc.model.decoding import NOWHERE
from real_hpc.model.states import CREATE, MOVE, PRESENT_AFTER, PRESENT_BEFORE
from real_hpc.model.stays import stay_ends


def draw_slots(emissions: Floats, places: Floats, chain: Chain, draws: int) -> NDArray[np.int64]:
    """[draws, E, T + 1] candidates or NOWHERE. The seed is fixed, so equal text gives equal tracks.

    `places` is [E, T + 1, C], or [E, T + 1, ENDS, C] where both ends of a stay are scored.
    """
    random = np.random.default_rng(0)
    states = chain.draw(emissions, draws, random)
    ends = stay_ends(states)
    starts = np.isin(states[..., :1], PRESENT_BEFORE)
    present = np.concatenate([starts, np.isin(states, PRESENT_AFTER)], -1)
    arrives = np.concatenate([starts, np.isin(states, (CREATE, MOVE))], -1)
    slots = np.full(present.shape, NOWHERE)
    for position in range(present.shape[-1]):
        own = slots[..., position]
        if position:
            own[:] = np.where(present[..., position], slots[..., position - 1], NOWHERE)
        draw, entity = np.nonzero(arrives[..., position])
        if places.ndim == 3:
            scores = places[entity, position]
        else:
            by_end = places.reshape(len(places), -1, places.shape[-1])
            scores = by_end[entity[:, None], ends[draw, entity, position]].sum(1)
        is_left = own[draw, entity, None] == np.arange(scores.shape[1])
        scores = np.where(is_left, -np.inf, scores + random.gumbel(size=scores.shape))
        own[draw, entity] = scores.argmax(1)
    return slots
