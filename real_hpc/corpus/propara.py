"""ProPara's two published forms, as records of our own JSON Lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from real_hpc.corpus.actions import read_actions, row_problem, rows_of, step_number
from real_hpc.corpus.jsonl import read_records
from real_hpc.corpus.lines import read_rows
from real_hpc.corpus.procedure import Task, Track, action_between
from real_hpc.errors import InputError

GRID_KEYS = ("para_id", "sentence_texts", "participants", "states")
_PROMPT_MARK = "PROMPT:"
_SENTENCES_LAYOUT = "Each row holds id, step and sentence, separated by tabs, with no header."


def grid_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    prompts = _prompts(path.with_suffix(".tsv"))
    for where, grid in read_records(path):
        try:
            id, sentences, participants, states = (grid[key] for key in GRID_KEYS)
            # Four training paragraphs list a participant twice, and the later one wins.
            tracks = dict(zip(participants, states, strict=True))
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{where} is no ProPara grid. It needs {', '.join(GRID_KEYS)}, "
                "with one list of states per participant."
            ) from None
        labels = {"entities": list(tracks), "locations": list(tracks.values())}
        yield where, {"id": id, "prompt": prompts.get(str(id), ""), "sentences": sentences} | labels


def folder_records(folder: Path, task: Task) -> Iterator[tuple[str, dict[str, Any]]]:
    """From a folder with sentences.tsv and answers.tsv."""
    sentences = _sentences(folder / "sentences.tsv")
    grids = read_actions(folder / "answers.tsv", task)
    if unmatched := sorted(sentences.keys() ^ grids.keys()):
        raise InputError(
            f"{folder}: paragraph {unmatched[0]} is in only one of sentences.tsv and answers.tsv. "
            "Add it to the other, or remove it."
        )
    for id, texts in sentences.items():
        tracks = grids[id].values()
        record = {
            "id": id,
            "sentences": texts,
            "entities": list(grids[id]),
            "locations": [track.locations for track in tracks],
            "actions": [_consistent_actions(track, task) for track in tracks],
        }
        yield f"{folder / 'answers.tsv'}, paragraph {id}", record


def _consistent_actions(track: Track, task: Task) -> list[str]:
    """The rows of a participant listed twice are mixed, so an action may not fit the track."""
    return [
        action_between(row.before, row.after) if row_problem(row, task) else row.action
        for row in rows_of(track)
    ]


def _sentences(path: Path) -> dict[str, list[str]]:
    paragraphs: dict[str, dict[int, str]] = {}
    for where, cells in read_rows(path):
        sentence = " ".join(cells[2:]).strip()
        if not sentence:
            raise InputError(f"{where} lacks a column. {_SENTENCES_LAYOUT}")
        id, step = cells[0].strip(), step_number(cells[1], where, _SENTENCES_LAYOUT)
        if paragraphs.setdefault(id, {}).setdefault(step, sentence) != sentence:
            raise InputError(f"{where}: paragraph {id} already has a step {step}. Renumber it.")
    for id, by_step in paragraphs.items():
        if gaps := set(range(1, max(by_step))) - by_step.keys():
            raise InputError(f"{path}: paragraph {id} lacks step {min(gaps)}. Add or renumber it.")
    return {id: [by_step[step] for step in sorted(by_step)] for id, by_step in paragraphs.items()}


def _prompts(path: Path) -> dict[str, str]:
    rows = (cells for _, cells in read_rows(path)) if path.is_file() else ()
    return {
        cells[0].strip(): cells[2].removeprefix(_PROMPT_MARK).strip()
        for cells in rows
        if len(cells) > 2 and cells[2].startswith(_PROMPT_MARK)
    }
