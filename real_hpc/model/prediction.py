"""From the model's scores for a paragraph to tracks, with confidence and offsets."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from real_hpc.corpus.procedure import Track
from real_hpc.model.chain import Chain, Floats
from real_hpc.model.decoding import NOWHERE, decode_slots, make_track, without_moves_to_unknown
from real_hpc.model.instance import Instance
from real_hpc.model.minimum_risk import DRAWS, least_risky, likely_changes
from real_hpc.model.sampling import draw_slots
from real_hpc.model.spec import ModelSpec
from real_hpc.model.states import (
    LEFT_OUT,
    PRESENT_AFTER,
    PRESENT_BEFORE,
    STATE_SPACES,
    Scheme,
    states_of,
)
from real_hpc.model.stays import stay_ends

Span = tuple[int, int]


@dataclass(frozen=True)
class Prediction:
    track: Track
    action_confidence: tuple[float, ...]  # [T]
    location_confidence: tuple[float, ...]  # [T + 1]
    location_spans: tuple[Span | None, ...]  # [T + 1] characters of Procedure.text


def predictions_for(
    instance: Instance, emissions: Floats, places: Floats, chain: Chain, spec: ModelSpec
) -> list[Prediction]:
    """`emissions` and `places` are one paragraph's part of Scores."""
    scheme, actions = spec.scheme, np.array(STATE_SPACES[spec.scheme].actions)
    temperature = spec.model.temperature
    emissions, places, chain = (
        emissions / temperature,
        places / temperature,
        chain.softened(temperature),
    )
    if places.ndim == 3 and not spec.model.initial_place:
        places[:, 0, 0], places[:, 0, 1:] = 0, -1e9
    marginals = chain.marginals(emissions)
    tracks = []
    for own_places, states in zip(places, chain.best(emissions).tolist(), strict=True):
        slots = decode_slots(states, _place_scores(own_places, states), scheme)
        if scheme == "recipes" and spec.model.keep_last_place:
            slots = without_moves_to_unknown(slots)
        tracks.append(make_track(states, slots, instance.places, scheme))
    if spec.model.decoding == "minimum_risk":
        drawn = draw_slots(emissions, places, chain, DRAWS)
        if scheme == "propara":
            tracks = least_risky(tracks, drawn, instance.places)
        else:
            tracks = likely_changes(marginals @ (actions == "E"), drawn, instance.places)

    slot_of = {place: slot for slot, place in enumerate(instance.places)}
    mentions, presence = _PlaceMentions(instance), _presence(marginals, scheme)
    predictions = []
    for entity, (track, present) in enumerate(zip(tracks, presence, strict=True)):
        slots = [slot_of.get(place, NOWHERE) for place in track.locations]
        scores = _place_scores(places[entity], states_of(track, scheme))
        placed = present * np.exp(scores[np.arange(len(slots)), slots])
        acted = (marginals[entity] * (actions == np.array(track.actions)[:, None])).sum(1)
        predictions.append(
            Prediction(
                track,
                tuple(acted.clip(0, 1).tolist()),
                tuple(np.where(np.equal(slots, NOWHERE), 1 - present, placed).tolist()),
                mentions.spans(slots),
            )
        )
    return predictions


def _place_scores(places: Floats, states: Sequence[int]) -> Floats:
    """One entity's log-probabilities [T + 1, C], given its states."""
    if places.ndim == 3:
        places = places.reshape(-1, places.shape[-1])[stay_ends(np.array(states))].sum(1)
    return places - np.logaddexp.reduce(places, axis=-1, keepdims=True)


def _presence(marginals: Floats, scheme: Scheme) -> Floats:
    """The probability that each entity is somewhere: [E, T + 1]."""
    if scheme == "recipes":
        before = np.zeros(len(marginals))
        after = 1 - marginals[..., LEFT_OUT].cumprod(1)
    else:
        states = np.arange(marginals.shape[-1])
        before = marginals[:, 0] @ np.isin(states, PRESENT_BEFORE)
        after = marginals @ np.isin(states, PRESENT_AFTER)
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
