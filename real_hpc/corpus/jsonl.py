"""A user's own procedures: JSON Lines. Every other format is checked as such a record too."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from real_hpc.corpus import limits
from real_hpc.corpus.actions import row_problem, rows_of
from real_hpc.corpus.lines import as_cell, check_unicode, parse_json, read_lines
from real_hpc.corpus.procedure import Procedure, Task, Track, aliases
from real_hpc.corpus.sentences import split_sentences
from real_hpc.errors import InputError
from real_hpc.workspace.publish import publishing

_KEYS = ("id", "sentences", "text", "entities", "locations", "actions", "prompt")
_EXAMPLE = '{"id": "tea", "sentences": ["Boil the water."], "entities": ["water"]}'


def read_records(path: Path) -> Iterator[tuple[str, Any]]:
    """The JSON value of each line that is not blank, after a phrase that locates it."""
    return ((where, parse_json(line, where)) for where, line in read_lines(path) if line.strip())


def stream_procedures(path: Path, task: Task = "propara") -> Iterator[Procedure]:
    return procedures_from_records(read_records(path), task)


def procedures_from_records(records: Iterable[tuple[str, Any]], task: Task) -> Iterator[Procedure]:
    seen = set()
    for where, record in records:
        procedure = procedure_from_record(record, where, task)
        if procedure.id in seen:
            raise InputError(f"{where} repeats the id {procedure.id!r}. Give each its own.")
        seen.add(procedure.id)
        yield procedure


def procedure_from_record(record: Any, where: str, task: Task = "propara") -> Procedure:
    if not isinstance(record, Mapping):
        raise InputError(f"{where} is not a JSON object. Write one like {_EXAMPLE}.")
    fields = _with_plain_keys(record)
    id = fields.pop("id", None)
    if type(id) not in (str, int):
        raise InputError(f"{where} needs an `id` that is text or a whole number, as in {_EXAMPLE}.")
    (id,) = _names([str(id)], "`id`", where)
    sentences = _pop_sentences(fields, where)
    entities = _names(_or_empty(fields.pop("entities", None)), "`entities`", where)
    limits.check_entities(len(entities), sentences, where)
    if not all(map(aliases, entities)):
        raise InputError(f"{where}: one of the `entities` is only semicolons. Name it.")
    locations, actions = fields.pop("locations", None), fields.pop("actions", None)
    tracks = None
    if locations is not None:
        tracks = tuple(_tracks(entities, locations, actions, len(sentences), task, where))
    elif actions is not None:
        fields["actions"] = actions
    prompt = fields.pop("prompt") if isinstance(fields.get("prompt"), str) else ""
    check_unicode(prompt, f"{where}: `prompt`")
    return Procedure(id, sentences, tuple(dict.fromkeys(entities)), tracks, prompt, fields)


def track_through(locations: Iterable[str], task: Task) -> Track:
    """The track whose actions follow from its locations."""
    places = tuple(locations)
    if task == "propara":
        return Track.from_locations(places)
    return Track(tuple("O" if old == new else "E" for old, new in pairwise(places)), places)


def write_procedures(path: Path, procedures: Iterable[Procedure]) -> None:
    with publishing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(_record(procedure)) + "\n" for procedure in procedures)


def _record(procedure: Procedure) -> dict[str, Any]:
    record: dict[str, Any] = {"id": procedure.id, **procedure.other_fields}
    if procedure.prompt:
        record["prompt"] = procedure.prompt
    record |= {"sentences": procedure.sentences, "entities": procedure.entities}
    if procedure.tracks is not None:
        record["locations"] = [track.locations for track in procedure.tracks]
        if any(t != Track.from_locations(_spelled_alike(t.locations)) for t in procedure.tracks):
            record["actions"] = [track.actions for track in procedure.tracks]
    return record


def _with_plain_keys(record: Mapping[Any, Any]) -> dict[Any, Any]:
    """Otherwise `Locations` would pass for a field of the user's, and the labels be lost."""
    fields = dict(record)
    for key in record:
        if (plain := str(key).strip().lower()) in _KEYS and plain not in fields:
            fields[plain] = fields.pop(key)
    return fields


def _or_empty(value: Any) -> Any:
    return [] if value is None else value


def _pop_sentences(fields: dict[str, Any], where: str) -> tuple[str, ...]:
    sentences = fields.pop("sentences", None)
    if sentences is None and isinstance(fields.get("text"), str):
        limits.check_count(len(fields["text"]), limits.MAX_CHARACTERS, "characters", where)
        sentences = split_sentences(fields["text"])
    if not sentences:
        raise InputError(f"{where} needs `sentences` or `text` with some words, as in {_EXAMPLE}.")
    sentences = _texts(sentences, "`sentences`", where)
    limits.check_sentences(sentences, where)
    return sentences


def _texts(values: Any, what: str, where: str) -> tuple[str, ...]:
    if not isinstance(values, list | tuple):
        raise InputError(f'{where}: {what} must be a list, as in ["a", "b"], not {values!r:.60}.')
    for value in values:
        if not isinstance(value, str) or not value.strip():
            raise InputError(f"{where}: {what} holds {value!r:.60}. Write some text there.")
        check_unicode(value, f"{where}: {what}")
    return tuple(values)


def _names(values: Any, what: str, where: str) -> tuple[str, ...]:
    """Texts as an action file can hold them."""
    names = tuple(as_cell(text).strip() for text in _texts(values, what, where))
    if any(len(name) > limits.MAX_NAME_CHARACTERS for name in names):
        raise InputError(
            f"{where}: {what} holds a name past the limit of "
            f"{limits.MAX_NAME_CHARACTERS:,} characters. Shorten it."
        )
    return names


def _tracks(
    entities: tuple[str, ...], locations: Any, actions: Any, steps: int, task: Task, where: str
) -> Iterator[Track]:
    for key, lists in (("locations", locations), ("actions", actions)):
        if lists is not None and not (isinstance(lists, list) and len(lists) == len(entities)):
            raise InputError(
                f"{where}: `{key}` must hold one list for each of the {len(entities)} `entities`."
            )
    for index, entity in enumerate(entities):
        if entity in entities[:index]:
            raise InputError(f"{where} has two tracks for {entity!r}. Remove or rename one.")
        places = _names(locations[index], f"`locations` of {entity!r}", where)
        track = track_through(_spelled_alike(places) if actions is None else places, task)
        if len(track.locations) != steps + 1:
            raise InputError(
                f"{where}: {entity!r} has {len(track.locations)} locations for {steps} sentences. "
                f"Give {steps + 1}: one before the first sentence and one after each."
            )
        if actions is not None:
            given = _names(actions[index], f"`actions` of {entity!r}", where)
            track = Track(tuple(action.upper() for action in given), track.locations)
            _check_actions(track, task, f"{where}: {entity!r}")
        yield track


def _spelled_alike(places: Iterable[str]) -> list[str]:
    """Otherwise "kettle" and then "Kettle." would be learned as a move."""

    def plain(place: str) -> str:
        return unicodedata.normalize("NFKC", place).casefold().removesuffix(".")

    def kept(old: str, new: str) -> str:
        return old if plain(old) == plain(new) else new

    return list(accumulate(places, kept))


def _check_actions(track: Track, task: Task, where: str) -> None:
    if len(track.actions) != len(track.locations) - 1:
        raise InputError(f"{where} has {len(track.actions)} actions. Give one per sentence.")
    for step, row in enumerate(rows_of(track), 1):
        if problem := row_problem(row, task):
            raise InputError(
                f"{where}, step {step}: {problem}. Correct it, or check that the task is {task}."
            )
