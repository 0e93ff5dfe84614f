"""Minimum Bayes risk decoding: grids drawn from the model stand in for the gold one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from real_hpc.corpus.procedure import Track
from real_hpc.model.chain import Floats
from real_hpc.model.decoding import NOWHERE, locations_of
from real_hpc.scoring.document import event_score
from real_hpc.scoring.events import Event, events_of

DRAWS = 96
ALTERNATIVES = 12  # for each entity, its most often drawn tracks
ROUNDS = 2
# The slope of F1 in recall, relative to both slopes, near precision 0.78 and recall 0.64.
RECALL_WEIGHT = 0.6
# A guess raises a micro-averaged F1 if its chance is above half that F1.
CHANGE_THRESHOLD = 0.35

Slots = NDArray[np.int64]  # [draws, E, T + 1]


def likely_changes(takes_part: Floats, slots: Slots, places: Sequence[str]) -> list[Track]:
    """For the Recipes score: every change of place that enough of the draws hold."""
    tracks = []
    for chances, drawn in zip(takes_part, slots.transpose(1, 2, 0), strict=True):
        route, actions = [NOWHERE], []
        for chance, (before, after) in zip(chances, pairwise(drawn), strict=True):
            votes = np.bincount(after[after != before], minlength=1)
            route.append(
                int(votes.argmax()) if votes.max() > CHANGE_THRESHOLD * len(after) else route[-1]
            )
            acts = route[-1] != route[-2] or (chance > 0.5 and route[-1] != NOWHERE)
            actions.append("E" if acts else "O")
        tracks.append(Track(tuple(actions), locations_of(route, places)))
    return tracks


def least_risky(start: Sequence[Track], slots: Slots, places: Sequence[str]) -> list[Track]:
    """For ProPara's document-level score.

    From `start`, one entity's track at a time is swapped for a drawn one, whenever that raises the
    mean score against the drawn grids.
    """
    track_of = cache(lambda route: Track.from_locations(locations_of(route, places)))
    drawn = [[track_of(tuple(route)) for route in grid] for grid in slots.tolist()]
    references = [_References(lists) for lists in zip(*map(_events, drawn), strict=True)]

    def gain(tracks: Sequence[Track]) -> float:
        return sum(map(_References.expected_score, references, _events(tracks)))

    alternatives = [
        Counter(tracks).most_common(ALTERNATIVES) for tracks in zip(*drawn, strict=True)
    ]
    best = list(start)
    for _ in range(ROUNDS):
        before = best
        for entity, tracks in enumerate(alternatives):
            swapped = ([*best[:entity], track, *best[entity + 1 :]] for track, _ in tracks)
            best = max([best, *swapped], key=gain)
        if best == before:
            break
    return best


def _events(tracks: Sequence[Track]) -> Sequence[list[Event]]:
    return events_of({str(entity): track for entity, track in enumerate(tracks)})


class _References:
    """One of the four lists, in each of N drawn grids, which hold U distinct events."""

    def __init__(self, lists: Sequence[list[Event]]) -> None:
        columns = {event: n for n, event in enumerate(dict.fromkeys(e for es in lists for e in es))}
        self._holds = np.zeros((len(lists), len(columns)))  # [N, U]
        for row, events in zip(self._holds, lists, strict=True):
            row[[columns[event] for event in events]] = 1
        self._sizes = self._holds.sum(1)
        self._by_step = defaultdict(list)
        for event, column in columns.items():
            self._by_step[event.step].append((event, column))
        self._matches: dict[Event, tuple[Floats, Floats]] = {}
        self._scores: dict[tuple[Event, ...], float] = {}

    def expected_score(self, events: list[Event]) -> float:
        if (key := tuple(events)) not in self._scores:
            precision, recall = self.precision_and_recall(events)
            self._scores[key] = np.mean(precision + RECALL_WEIGHT * (recall - precision)).item()
        return self._scores[key]

    def precision_and_recall(self, events: list[Event]) -> tuple[Floats, Floats]:
        """Against each drawn list, as the official program would score it."""
        is_empty = self._sizes == 0
        if not events:
            return np.ones(len(is_empty)), is_empty.astype(float)
        likeness, best = zip(*map(self._match, events), strict=True)
        found = np.sum(best, axis=0)
        recalled = np.where(self._sizes == len(events), found, self._holds @ np.max(likeness, 0))
        return found / len(events), np.where(is_empty, 1, recalled / np.maximum(self._sizes, 1))

    def _match(self, event: Event) -> tuple[Floats, Floats]:
        """Its score against each distinct event [U], and its best in each list [N]."""
        if event not in self._matches:
            likeness = np.zeros(self._holds.shape[1])
            for other, column in self._by_step[event.step]:
                likeness[column] = event_score(event, other)
            self._matches[event] = likeness, (self._holds * likeness).max(1, initial=0)
        return self._matches[event]
