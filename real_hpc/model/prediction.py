"""From the model's scores for a paragraph to tracks, with confidence and offsets."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from real_hpc.corpus.procedure import Track
from real_hpc.model.chain import Chain, Floats
from real_hpc.model.decoding import NOWHERE, decode_slots, make_track
from real_hpc.model.instance import Instance
from real_hpc.model.spec import ModelSpec
from real_hpc.model.states import (
    CREATE,
    DESTROY,
    EXISTS,
    GONE,
    LEFT_OUT,
    MOVE,
    NOT_YET,
    TAKES_PART,
)

Span = tuple[int, int]

_STATES_OF_ACTION = {
    "NONE": [NOT_YET, EXISTS, GONE],
    "CREATE": [CREATE],
    "MOVE": [MOVE],
    "DESTROY": [DESTROY],
    "E": [TAKES_PART],
    "O": [LEFT_OUT],
}


@dataclass(frozen=True)
class Prediction:
    track: Track
    action_confidence: tuple[float, ...]  # [T]
    location_confidence: tuple[float, ...]  # [T + 1]
    location_spans: tuple[Span | None, ...]  # [T + 1] characters of Procedure.text


def predictions_for(
    instance: Instance, emissions: Floats, places: Floats, chain: Chain, spec: ModelSpec
) -> list[Prediction]:
    """`emissions` is [E, T, S] and `places` is [E, T + 1, C]."""
    if not spec.model.initial_place:
        places[:, 0, 0], places[:, 0, 1:] = 0, -1e9
    marginals = chain.marginals(emissions)
    presence = _presence(marginals, spec)
    mentions = _PlaceMentions(instance)
    predictions = []
    for entity, states in enumerate(chain.best(emissions).tolist()):
        slots = decode_slots(states, places[entity], spec.task)
        track = make_track(states, slots, instance.places, spec.task)
        by_step = zip(marginals[entity].tolist(), track.actions, strict=True)
        present = presence[entity]
        placed = present * np.exp(places[entity, np.arange(len(slots)), slots])
        predictions.append(
            Prediction(
                track,
                tuple(min(1.0, sum(p[s] for s in _STATES_OF_ACTION[a])) for p, a in by_step),
                tuple(np.where(np.equal(slots, NOWHERE), 1 - present, placed).tolist()),
                mentions.spans(slots),
            )
        )
    return predictions


def _presence(marginals: Floats, spec: ModelSpec) -> Floats:
    """The probability that each entity is somewhere: [E, T + 1]."""
    if spec.task == "recipes":
        before = np.zeros(len(marginals))
        after = 1 - marginals[..., LEFT_OUT].cumprod(1)
    else:
        before = marginals[:, 0, [EXISTS, MOVE, DESTROY]].sum(-1)
        after = marginals[..., [EXISTS, MOVE, CREATE]].sum(-1)
    return np.column_stack([before, after]).clip(0, 1)


class _PlaceMentions:
    """Finds where the text names a place, last before an entity arrives there or else first."""

    def __init__(self, instance: Instance) -> None:
        self._by_slot: dict[int, list[tuple[int, Span]]] = defaultdict(list)
        spans = instance.example.graph.node_spans.tolist()
        for slot, step, node in instance.place_mentions.tolist():
            self._by_slot[slot].append((step, tuple(spans[node])))
        for mentions in self._by_slot.values():
            mentions.sort()

    def spans(self, slots: list[int]) -> tuple[Span | None, ...]:
        spans: list[Span | None] = []
        for position, slot in enumerate(slots):
            if position and slot == slots[position - 1]:
                spans.append(spans[-1])
            elif mentions := self._by_slot.get(slot):
                earlier = bisect_right(mentions, position - 1, key=lambda mention: mention[0])
                spans.append(mentions[max(0, earlier - 1)][1])
            else:
                spans.append(None)
        return tuple(spans)
