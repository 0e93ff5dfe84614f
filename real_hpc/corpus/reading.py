"""Read a corpus in any of its formats, each told by its shape."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from real_hpc.corpus.actions import ACTIONS
from real_hpc.corpus.jsonl import procedures_from_records, read_records
from real_hpc.corpus.lines import first_character
from real_hpc.corpus.procedure import Grids, Procedure, Task
from real_hpc.corpus.propara import folder_records, grid_records
from real_hpc.corpus.recipes import recipe_records
from real_hpc.errors import InputError


def read_procedures(path: Path, task: Task = "propara") -> list[Procedure]:
    procedures = list(procedures_from_records(_records(path, task), task))
    if not procedures:
        raise InputError(f"{path} holds no procedure. Check the path, or add one per line.")
    return procedures


def gold_grids(procedures: list[Procedure], source: Path) -> Grids:
    """The tracks to score against. An action file has no row for a procedure without entities."""
    for procedure in procedures:
        if procedure.tracks is None:
            raise InputError(f"{source}: {procedure.id!r} has no `locations`. Add its gold tracks.")
    return {procedure.id: procedure.grid for procedure in procedures if procedure.entities}


def declared_task(path: Path) -> Task | None:
    """The task that a JSON file shows: by being Recipes' list, or by its `actions`."""
    if first_character(path) == "[":
        return "recipes"
    for _, record in read_records(path):
        match record:
            case {"actions": [[str(action), *_], *_]}:
                return "recipes" if action.upper() in ACTIONS["recipes"] else "propara"
    return None


def _records(path: Path, task: Task) -> Iterator[tuple[str, Any]]:
    if path.is_dir():
        return folder_records(path, task)
    if first_character(path) == "[":
        return recipe_records(path, task)
    _, first = next(read_records(path), ("", None))
    is_grid = isinstance(first, Mapping) and "sentence_texts" in first
    return grid_records(path) if is_grid else read_records(path)
