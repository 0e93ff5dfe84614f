"""The action file: paragraph, step, participant, action, place before, place after."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from real_hpc.corpus.limits import MAX_ENTITIES, MAX_SENTENCES, check_count
from real_hpc.corpus.lines import as_cell, read_rows
from real_hpc.corpus.procedure import ABSENT, UNKNOWN, Grid, Grids, Task, Track
from real_hpc.errors import InputError
from real_hpc.workspace.publish import publishing

# The first of each is what a step without a row counts as.
ACTIONS: Mapping[Task, tuple[str, ...]] = {
    "propara": ("NONE", "CREATE", "MOVE", "DESTROY"),
    "recipes": ("O", "E"),
}
_LAYOUT = (
    "An action file has no header or quotes, and six columns separated by tabs: "
    "id, step, participant, action, location before, location after."
)


class Row(NamedTuple):
    action: str
    before: str
    after: str


# By procedure id, entity and step. Unlike a track, it keeps each row's own "before".
ActionTable = dict[str, dict[str, dict[int, Row]]]


def read_action_table(path: Path, task: Task = "propara") -> ActionTable:
    table: ActionTable = {}
    for where, cells in read_rows(path):
        if len(cells) < 4 or not cells[0].strip() or not cells[2].strip():
            raise InputError(f"{where} lacks a column. {_LAYOUT}")
        id, step, entity, action = (cell.strip() for cell in cells[:4])
        # Editors drop the tabs of blank places. Spaces stay: the official scores depend on them.
        row = Row(action, *[*cells[4:], "", ""][:2])
        number = step_number(step, where, _LAYOUT)
        if problem := row_problem(row, task):
            raise InputError(f"{where}: {problem}. Correct the row.")
        entities = table.setdefault(id, {})
        entities.setdefault(entity, {})[number] = row
        check_count(len(entities), MAX_ENTITIES, "participants", f"{where}: paragraph {id}")
    if not table:
        raise InputError(f"{path} has no rows. {_LAYOUT}")
    return table


def read_actions(path: Path, task: Task = "propara") -> Grids:
    return grids_of(read_action_table(path, task), task)


def grids_of(table: ActionTable, task: Task = "propara") -> Grids:
    missing = Row(ACTIONS[task][0], UNKNOWN, UNKNOWN)
    grids: dict[str, dict[str, Track]] = {id: {} for id in table}
    for id, entities in table.items():
        steps = range(1, max(map(max, entities.values()), default=0) + 1)
        for entity, by_step in entities.items():
            rows = [by_step.get(step, missing) for step in steps]
            locations = (rows[0].before, *(row.after for row in rows))
            grids[id][entity] = Track(tuple(row.action for row in rows), locations)
    return grids


def table_of(grids: Grids) -> ActionTable:
    return {
        id: {entity: dict(enumerate(rows_of(track), 1)) for entity, track in grid.items()}
        for id, grid in grids.items()
    }


def rows_of(track: Track) -> list[Row]:
    pairs = pairwise(track.locations)
    return [Row(action, *pair) for action, pair in zip(track.actions, pairs, strict=True)]


def action_rows(id: str, grid: Grid) -> Iterator[str]:
    """The lines of one procedure, each with its newline."""
    for entity, track in grid.items():
        for step, row in enumerate(rows_of(track), 1):
            yield "\t".join(map(as_cell, (id, str(step), entity, *row))) + "\n"


def write_actions(path: Path, grids: Grids) -> None:
    with publishing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for id, grid in grids.items():
            file.writelines(action_rows(id, grid))


def step_number(cell: str, where: str, layout: str) -> int:
    cell = cell.strip()
    if not (cell.isdecimal() and len(cell) < 10 and 1 <= int(cell) <= MAX_SENTENCES):
        raise InputError(
            f"{where}: the step is {cell!r:.40}, not a whole number from 1 to {MAX_SENTENCES}. "
            + layout
        )
    return int(cell)


def row_problem(row: Row, task: Task) -> str | None:
    """Why the official program would reject `row`, if it would."""
    action, before, after = row
    if action not in ACTIONS[task]:
        return f"the action {action!r:.40} is none of {', '.join(ACTIONS[task])}"
    existed, exists = (place not in (ABSENT, "") for place in (before, after))
    if task == "recipes":
        is_met, need = bool(before and after), "a location on both sides"
    elif action == "NONE":
        is_met, need = before == after, "the same location on both sides"
    elif action == "CREATE":
        is_met, need = before == ABSENT and exists, "- before it and a place or ? after it"
    elif action == "DESTROY":
        is_met, need = existed and after == ABSENT, "a place or ? before it and - after it"
    else:
        is_met, need = existed and exists, "a place or ? on both sides"
    return None if is_met else f"{action} needs {need}, not {before!r:.60} and {after!r:.60}"
