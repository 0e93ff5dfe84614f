"""ProPara's document-level score, quirks included. docs/scoring.md lists them."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from real_hpc.corpus.procedure import Grid, Grids
from real_hpc.scoring.events import AND, OR, Event, Events, events_of
from real_hpc.scoring.stemming import porter_stem

LISTS = Events._fields
_ARTICLE = re.compile(r"(?:a|an|the|your|his|their|my|another|other|this|that) ")


class PrecisionRecall(NamedTuple):
    precision: float
    recall: float


# One for each of LISTS, unrounded.
ParagraphScores = tuple[PrecisionRecall, ...]


def document_scores(predicted: Grids, gold: Grids) -> dict[str, Any]:
    return totals([paragraph_scores(predicted[id], gold[id]) for id in in_official_order(gold)])


def paragraph_scores(predicted: Grid, gold: Grid) -> ParagraphScores:
    return compare_events(events_of(predicted), events_of(gold))


def compare_events(predicted: Events, gold: Events) -> ParagraphScores:
    """For callers that score one grid against many, and so draw its events only once."""
    return tuple(map(_list_scores, predicted, gold))


def totals(paragraphs: Sequence[ParagraphScores]) -> dict[str, Any]:
    lists = [
        [round(_mean(values), 3) for values in zip(*pairs, strict=True)]
        for pairs in zip(*paragraphs, strict=True)
    ]
    overall = rounded_scores(*map(_mean, zip(*lists, strict=True)))
    return overall | {name: rounded_scores(*pair) for name, pair in zip(LISTS, lists, strict=True)}


def rounded_scores(precision: float, recall: float) -> dict[str, Any]:
    values = {"precision": precision, "recall": recall, "f1": f1(precision, recall)}
    return {name: round(value, 3) for name, value in values.items()}


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def in_official_order(ids: Iterable[str]) -> list[str]:
    """ProPara's ids by number, so that the order of a file's rows cannot move a last digit."""
    return sorted(ids, key=lambda id: (len(id), id))


def normal_place(place: str) -> str:
    place = place.lower()
    article = _ARTICLE.match(place)
    return porter_stem(place[article.end() if article else 0 :]).strip()


def _mean(values: Sequence[float]) -> float:
    return _plain_sum(values) / len(values)


def _plain_sum(values: Iterable[float]) -> float:
    # From Python 3.12 `sum` compensates for rounding, which changes the last printed digit.
    return reduce(operator.add, values, 0.0)


def _list_scores(predicted: list[Event], gold: list[Event]) -> PrecisionRecall:
    if not predicted or not gold:
        return PrecisionRecall(float(not predicted), float(not gold))
    found = _sum_of_best(predicted, gold)
    recalled = found if len(predicted) == len(gold) else _sum_of_best(gold, predicted)
    return PrecisionRecall(found / len(predicted), recalled / len(gold))


def _sum_of_best(events: list[Event], others: list[Event]) -> float:
    by_step: dict[int, list[Event]] = {}
    for other in others:
        by_step.setdefault(other.step, []).append(other)
    return _plain_sum(
        max((event_score(event, other) for other in by_step.get(event.step, ())), default=0.0)
        for event in events
    )


def event_score(one: Event, other: Event) -> float:
    names = zip(one.participants, other.participants, strict=True)
    places = zip(one.places, other.places, strict=True)
    return _mean(
        [_group_score(*pair, str) for pair in names]
        + [_group_score(*pair, normal_place) for pair in places]
    )


@lru_cache(maxsize=100_000)
def _group_score(one: str, other: str, normalise: Callable[[str], str]) -> float:
    if one == other:
        return 1.0
    ones, others = (
        [set(map(normalise, member.split(OR))) for member in group.split(AND)]
        for group in (one, other)
    )
    shared = sum(not a.isdisjoint(b) for a in ones for b in others)
    union = len(ones) + len(others) - shared
    return shared / union if union else 1.0
