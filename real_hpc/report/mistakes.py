"""Where a score was lost: each wrong or missing item of the official lists, with a cause."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from real_hpc.corpus.actions import table_of
from real_hpc.corpus.procedure import Grid, Procedure, Track, aliases
from real_hpc.report.rescoring import Scored
from real_hpc.scoring.document import LISTS, event_score, normal_place
from real_hpc.scoring.events import AND, OR, UNK, Event, events_of, spelled
from real_hpc.scoring.recipes import location_changes
from real_hpc.scoring.stemming import snowball_stem
from real_hpc.workspace.records import Record


class Mistake(NamedTuple):
    list: str
    cause: str
    step: int
    participants: str
    # What it takes from the numerators in Scored.tallies.
    precision: float
    recall: float


def mistakes_by_paragraph(scored: Scored) -> dict[str, list[Mistake]]:
    predicted = scored.predicted()
    find = _in_recipe if scored.task == "recipes" else _in_paragraph
    return {id: list(find(scored, id, predicted[id])) for id in scored.ids}


def costs(seeds: Sequence[Scored]) -> list[Record]:
    """By list and cause, largest first: the precision and recall lost, as means over seeds."""
    lost: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for scored in seeds:
        _, predicted, _, gold = map(sum, zip(*scored.tallies(), strict=True))
        for mistakes in mistakes_by_paragraph(scored).values():
            for mistake in mistakes:
                total = lost[mistake.list, mistake.cause]
                total[0] += mistake.precision / max(predicted, 1) / len(seeds)
                total[1] += mistake.recall / max(gold, 1) / len(seeds)
    return [
        {"list": name, "cause": cause, "precision": round(p, 6), "recall": round(r, 6)}
        for (name, cause), (p, r) in sorted(lost.items(), key=lambda item: -sum(item[1]))
    ]


def is_named(entity: str, text: str) -> bool:
    """Whether the text has the stem of the head word of one of the entity's aliases."""
    heads = (_stems(alias.partition(" of ")[0])[-1:] for alias in aliases(entity))
    return not set(_stems(text)).isdisjoint(stem for head in heads for stem in head)


def is_wrong(predicted: Track, gold: Track, step: int) -> bool:
    """Whether the action of `step`, or the place after it, differs. Step 0 is the start."""
    if step >= len(predicted.locations):
        return True
    if step and predicted.actions[step - 1] != gold.actions[step - 1]:
        return True
    return normal_place(predicted.locations[step]) != normal_place(gold.locations[step])


def _in_paragraph(scored: Scored, id: str, grid: Grid) -> Iterator[Mistake]:
    paragraph = scored.answers[id]
    lists = zip(LISTS, events_of(grid), paragraph.events, scored.marks[id], strict=True)
    for name, predicted, gold, (precision, recall) in lists:
        spurious, missed = _shortfalls(predicted, gold), _shortfalls(gold, predicted)
        # Lists of one length share precision's sum, so recall can fall with nothing missed.
        sides = (
            (spurious, False, 1 - precision, 0 if missed else 1 - recall),
            (missed, True, 0, 1 - recall),
        )
        for shortfalls, is_gold, *losses in sides:
            for event, shortfall in shortfalls:
                share = shortfall / sum(size for _, size in shortfalls) / len(LISTS)
                cause = _cause(event, is_gold, predicted, gold, paragraph.procedure)
                yield _mistake(name, cause, event, *(share * max(loss, 0) for loss in losses))


def _in_recipe(scored: Scored, id: str, grid: Grid) -> Iterator[Mistake]:
    procedure = scored.answers[id].procedure
    predicted, gold = (
        [Event(step, (name,), (spelled(to),)) for name, step, to in sorted(location_changes(rows))]
        for rows in table_of({"predicted": grid, "gold": procedure.grid}).values()
    )
    for is_gold, events, others in ((False, predicted, gold), (True, gold, predicted)):
        for event in sorted(set(events) - set(others)):
            cause = _cause(event, is_gold, predicted, gold, procedure)
            yield _mistake("changes", cause, event, float(not is_gold), float(is_gold))


def _mistake(name: str, cause: str, event: Event, precision: float, recall: float) -> Mistake:
    who = " into ".join(event.participants).replace(OR, "; ").replace(AND, " and ")
    return Mistake(name, cause, event.step, who, precision, recall)


def _shortfalls(events: list[Event], others: list[Event]) -> list[tuple[Event, float]]:
    best = (
        max((event_score(event, other) for other in others if other.step == event.step), default=0)
        for event in events
    )
    return [(event, 1 - score) for event, score in zip(events, best, strict=True) if score < 1]


def _cause(
    event: Event, is_gold: bool, predicted: list[Event], gold: list[Event], procedure: Procedure
) -> str:
    own, others = (gold, predicted) if is_gold else (predicted, gold)
    namesakes = [other for other in others if other.participants == event.participants]
    if twin := next((other for other in namesakes if other.step == event.step), None):
        return _place_cause(*((twin, event) if is_gold else (event, twin)), procedure)
    is_conversion = len(event.participants) == 2
    if is_conversion and any(other.step == event.step for other in others):
        return "wrong participants"
    own_steps = {each.step for each in own if each.participants == event.participants}
    if any(other.step not in own_steps for other in namesakes):
        return "wrong step"
    text = " ".join(procedure.sentences[event.step - 1 : event.step] or procedure.sentences)
    names = ";".join(event.participants).replace(OR, ";").replace(AND, ";")
    return ("missed" if is_gold else "spurious") + ("" if is_named(names, text) else ", not named")


def _place_cause(predicted: Event, gold: Event, procedure: Procedure) -> str:
    is_move = len(gold.places) == 2
    if is_move and normal_place(predicted.places[1]) == normal_place(gold.places[1]):
        return "wrong origin"
    said, wanted = (set(event.places[-1].split(AND)) for event in (predicted, gold))
    if UNK in said - wanted:
        return "? for a place"
    if UNK in wanted - said:
        return "a place for ?"
    is_in_text = all(is_named(place, procedure.text) for place in wanted - {UNK})
    return "wrong place" if is_in_text else "place not in the text"


def _stems(text: str) -> list[str]:
    return [snowball_stem(word) for word in re.findall(r"[^\W_]+", text.lower())]
