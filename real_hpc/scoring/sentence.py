"""ProPara's sentence-level score: ten questions in three categories."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from real_hpc.corpus.actions import ActionTable, Row
from real_hpc.scoring.document import f1
from real_hpc.scoring.events import NULL, UNK, spelled
from real_hpc.scoring.sentence_gold import GoldEvent, GoldParagraph, SentenceGold
from real_hpc.scoring.stemming import snowball_stem

TP, FP, TN, FN = range(4)
CATEGORIES = {"cat1": (1, 4, 7), "cat2": (2, 5, 8), "cat3": (3, 6, 9, 10)}
_MICRO_WEIGHTS = (750, 601, 823)
_WHETHER = {"create": 1, "destroy": 4, "move": 7}
_WHEN = {"create": 2, "destroy": 5}
_WHEN_MOVED = 8
_WHERE = {"create": {"after": 3}, "destroy": {"before": 6}, "move": {"before": 9, "after": 10}}


class _Predicted(NamedTuple):
    rows: Mapping[int, Row]
    # For each kind of event, the steps at which it happens.
    steps: Mapping[str, Sequence[int]]


def why_unscorable(predicted: ActionTable, gold: SentenceGold) -> str | None:
    """The official script crashes on such predictions, so they have no sentence-level score."""
    for id, paragraph in gold.items():
        if id not in predicted:
            return f"it is defined for ProPara's test split, and paragraph {id} is not predicted"
        events = [event for block in paragraph.blocks for event in block]
        last = max([*map(max, predicted[id].values()), *(event.step for event in events)])
        for entity, rows in predicted[id].items():
            if len(rows) < last:
                return f"{entity!r} of paragraph {id} lacks a row for some step"
            if not all(row.before.strip() and row.after.strip() for row in rows.values()):
                return f"{entity!r} of paragraph {id} has a blank location"
        owners = _owners(predicted[id])
        if unowned := [event.name for event in events if _key(event.name) not in owners]:
            return f"no participant of paragraph {id} is called {unowned[0]!r}"
    return None


def sentence_scores(predicted: ActionTable, gold: SentenceGold) -> dict[str, Any]:
    counts = {question: [0, 0, 0, 0] for question in range(1, 11)}
    for id, paragraph in gold.items():
        for question, outcome in _outcomes(predicted[id], paragraph):
            counts[question][outcome] += 1
    categories = [
        sum(_percent(question, *counts[question]) for question in questions) / len(questions)
        for questions in CATEGORIES.values()
    ]
    weighted = sum(w * score for w, score in zip(_MICRO_WEIGHTS, categories, strict=True))
    scores = dict(zip(CATEGORIES, categories, strict=True))
    scores |= {"macro": sum(categories) / len(categories), "micro": weighted / sum(_MICRO_WEIGHTS)}
    by_question = {f"Q{question}": outcomes for question, outcomes in counts.items()}
    return {k: round(v, 2) for k, v in scores.items()} | {"counts_tp_fp_tn_fn": by_question}


def _percent(question: int, tp: int, fp: int, tn: int, fn: int) -> float:
    if question == _WHEN_MOVED:
        return 100 * f1(tp / (tp + fp), tp / (tp + fn)) if tp else 0.0
    return 100 * (tp + tn) / max(tp + fp + tn + fn, 1)


def _outcomes(
    entities: Mapping[str, Mapping[int, Row]], paragraph: GoldParagraph
) -> Iterator[tuple[int, int]]:
    owners = _owners(entities)
    for name in {event.name for block in paragraph.blocks for event in block}:
        predicted = _predicted(entities[owners[_key(name)]])
        for block in paragraph.blocks:
            for kind, question in _WHETHER.items():
                events = [event for event in block if (event.name, event.kind) == (name, kind)]
                yield question, _outcome(bool(predicted.steps[kind]), bool(events))
                yield from _when(kind, predicted, events)
                yield from _where(kind, predicted, events)


def _when(kind: str, predicted: _Predicted, events: list[GoldEvent]) -> Iterator[tuple[int, int]]:
    steps = predicted.steps[kind]
    if kind in _WHEN:
        for event in events:
            yield _WHEN[kind], FN if not steps else TP if event.step in steps else FP
    elif gold_steps := {event.step for event in events}:
        for step in predicted.rows:
            yield _WHEN_MOVED, _outcome(step in steps, step in gold_steps)


def _where(kind: str, predicted: _Predicted, events: list[GoldEvent]) -> Iterator[tuple[int, int]]:
    for event in events:
        for side, question in _WHERE[kind].items():
            place, wanted = getattr(predicted.rows[event.step], side), getattr(event, side)
            if wanted != UNK:
                yield question, FN if place in (NULL, UNK) else TP if _fits(place, wanted) else FP


def _outcome(said: bool, is_so: bool) -> int:
    return (TP if is_so else FP) if said else (FN if is_so else TN)


def _predicted(written: Mapping[int, Row]) -> _Predicted:
    rows = {
        step: Row(row.action, spelled(row.before), spelled(row.after))
        for step, row in sorted(written.items())
    }
    exists_after = [step for step, row in rows.items() if row.after != NULL]
    existed_before = [step for step, row in rows.items() if row.before != NULL]
    moves = [step for step, (_, old, new) in rows.items() if old != new and NULL not in (old, new)]
    steps = {
        "create": exists_after[:1] if rows[1].before == NULL else [],
        "destroy": existed_before[-1:] if rows[len(rows)].after == NULL else [],
        "move": moves,
    }
    return _Predicted(rows, steps)


def _owners(entities: Mapping[str, object]) -> dict[tuple[str, ...], str]:
    """The participant that each lemmatised name stands for."""
    return {_key(alias): entity for entity in sorted(entities) for alias in entity.split(";")}


def _key(name: str) -> tuple[str, ...]:
    return tuple(map(snowball_stem, re.findall(r"[^\W_]+", name.lower())))


def _fits(place: str, wanted: str) -> bool:
    words, wanted_words = (
        list(map(snowball_stem, text.lower().replace('"', "").split())) for text in (place, wanted)
    )
    runs = (wanted_words[start : start + len(words)] for start in range(len(wanted_words)))
    return place == wanted or words in runs
