"""The crowd workers' events that ProPara's sentence-level score is judged against."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from real_hpc.corpus.actions import step_number
from real_hpc.corpus.lines import read_lines, read_rows
from real_hpc.errors import InputError
from real_hpc.scoring.events import spelled

FILES = ("para_id.test.txt", "gold_labels.test.tsv", "all-moves.full-grid.tsv")
_ADVICE = "Restore the published file."
_RENAMED = {
    "alternating current": "alternate current",
    "fixed nitrogen": "nitrogen",
    "living things": "live thing",
    "red giant star": "star",
    "refrigerent liquid": "liquid",
    "remains of living things": "remains of live thing",
    "retina's rods and cones": "retina 's rod and cone",
}


class GoldEvent(NamedTuple):
    name: str
    kind: str
    step: int
    before: str
    after: str


@dataclass
class GoldParagraph:
    names: set[str]
    # One list for each worker.
    blocks: list[list[GoldEvent]]


SentenceGold = dict[str, GoldParagraph]


def read_sentence_gold(folder: Path) -> SentenceGold:
    ids, labels, moves = (folder / name for name in FILES)
    gold = {cells[0].strip(): GoldParagraph(set(), []) for _, cells in read_rows(ids)}
    for where, cells in read_rows(labels):
        if len(cells) < 3:
            raise InputError(f"{where} lacks a column. {_ADVICE}")
        if cells[0] in gold:
            gold[cells[0]].names.add(cells[2])
    for rows in _blocks(moves):
        if paragraph := gold.get(rows[0][1][0]):
            paragraph.blocks.append([e for row in rows for e in _events(*row, paragraph.names)])
    if not any(block for paragraph in gold.values() for block in paragraph.blocks):
        raise InputError(f"{moves} has no event for the paragraphs of {ids}. {_ADVICE}")
    return gold


def _blocks(path: Path) -> Iterator[list[tuple[str, list[str]]]]:
    lines = read_lines(path)
    next(lines, None)
    block = []
    for where, line in lines:
        if line.strip():
            block.append((where, line.split("\t")))
        elif block:
            yield block
            block = []
    if block:
        yield block


def _events(where: str, cells: list[str], known: set[str]) -> Iterator[GoldEvent]:
    if len(cells) < 7:
        raise InputError(f"{where} lacks a column. {_ADVICE}")
    step = step_number(cells[1], where, _ADVICE)
    sides = ([spelled(place.strip()) for place in cell.split(";")] for cell in cells[5:7])
    for name, before, after in product(list(_names(cells[3], known)), *sides):
        yield GoldEvent(name, cells[4], step, before, after)


def _names(cell: str, known: set[str]) -> Iterator[str]:
    matched_nearly = False
    for alias in (alias.strip().lower() for alias in cell.split(";")):
        if alias in known:
            yield alias
        elif near := [name for name in sorted(known) if _within_edits(alias, name, 2)]:
            matched_nearly = True
            yield from near
        elif alias in _RENAMED and not matched_nearly:
            yield _RENAMED[alias]


def _within_edits(one: str, other: str, edits: int) -> bool:
    """Whether the Levenshtein distance is at most `edits`."""
    if edits < 0 or abs(len(one) - len(other)) > edits:
        return False
    for index, (a, b) in enumerate(zip(one, other, strict=False)):
        if a != b:
            skips = ((1, 1), (1, 0), (0, 1))
            rests = ((one[index + i :], other[index + j :]) for i, j in skips)
            return any(_within_edits(*rest, edits - 1) for rest in rests)
    return True
