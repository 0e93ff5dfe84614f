"""The four lists that ProPara's document-level score draws from a paragraph."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from real_hpc.corpus.procedure import ABSENT, UNKNOWN, Grid

NULL = "null"
UNK = "unk"
# The official program joins a group's members and a member's aliases with these words.
AND = " AND "
OR = " OR "


class Event(NamedTuple):
    """Groups of participants and of places. Inputs and outputs have step 0."""

    step: int
    participants: tuple[str, ...]
    places: tuple[str, ...] = ()


class Events(NamedTuple):
    """In the order in which the official program adds their scores."""

    inputs: list[Event]
    outputs: list[Event]
    conversions: list[Event]
    moves: list[Event]


class _Change(NamedTuple):
    participant: str
    place: str


def spelled(location: str) -> str:
    """`-` and `?` become words, which then compare like any other place."""
    return NULL if location == ABSENT else UNK if location == UNKNOWN else location


def events_of(grid: Grid) -> Events:
    events = Events([], [], [], [])
    steps = max((len(track.actions) for track in grid.values()), default=0)
    created: list[list[_Change]] = [[] for _ in range(steps + 1)]
    destroyed: list[list[_Change]] = [[] for _ in range(steps + 1)]
    for entity, track in sorted(grid.items()):
        name = OR.join(sorted(alias.strip() for alias in entity.split(";")))
        if _is_outermost("DESTROY", track.actions[::-1], never="CREATE"):
            events.inputs.append(Event(0, (name,)))
        if _is_outermost("CREATE", track.actions, never="DESTROY"):
            events.outputs.append(Event(0, (name,)))
        places = list(map(spelled, track.locations))
        for step, action in enumerate(track.actions, 1):
            before, after = places[step - 1], places[step]
            if action == "MOVE" or (before != after and NULL not in (before, after)):
                events.moves.append(Event(step, (name,), (before, after)))
            if before == NULL != after:
                created[step].append(_Change(name, after))
            elif before != NULL == after:
                destroyed[step].append(_Change(name, before))
    events.conversions.extend(_conversions(destroyed, created, steps))
    return events


def _is_outermost(action: str, actions: tuple[str, ...], never: str) -> bool:
    """Whether `action` comes before any move, in a track without `never`."""
    changes = [other for other in actions if other != "NONE"]
    return changes[:1] == [action] and never not in changes


def _conversions(
    destroyed: list[list[_Change]], created: list[list[_Change]], steps: int
) -> Iterator[Event]:
    for step in range(1, steps + 1):
        gone, made = destroyed[step], created[step]
        gone_names, made_names = _names(gone), _names(made)
        # The official program does not look ahead from the last step but one.
        looks_ahead = step < steps - 1
        if looks_ahead and gone and not made and not destroyed[step + 1]:
            made = created[step + 1]
            made_names = set(_names(made)).difference(gone_names)
        elif looks_ahead and made and not gone and not created[step + 1]:
            gone = destroyed[step + 1]
            gone_names = set(_names(gone)).difference(made_names)
        if gone_names and made_names:
            places = {change.place for change in gone + made}
            yield Event(step, (_group(gone_names), _group(made_names)), (_group(places),))


def _names(changes: list[_Change]) -> Collection[str]:
    return [change.participant for change in changes]


def _group(members: Iterable[str]) -> str:
    return AND.join(sorted(members))
