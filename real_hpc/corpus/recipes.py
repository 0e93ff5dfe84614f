"""Recipes' published form, one object per recipe and ingredient, as records of our own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from real_hpc.corpus.limits import MAX_JSON_LIST_BYTES
from real_hpc.corpus.lines import open_text, parse_json
from real_hpc.corpus.procedure import Task
from real_hpc.errors import InputError

_KEYS = ("id", "entity", "sentence_list", "gold_state_seq", "gold_loc_seq")


def recipe_records(path: Path, task: Task) -> Iterator[tuple[str, dict[str, Any]]]:
    recipes: dict[str, dict[str, Any]] = {}
    for number, item in enumerate(_read_list(path), 1):
        where = f"{path}, item {number}"
        try:
            id, entity, steps, states, locations = (item[key] for key in _KEYS)
            sentences = [step["sentence"] for step in steps]
        except (KeyError, TypeError):
            raise InputError(
                f"{where} is no Recipes instance, which has {', '.join(_KEYS)}. "
                "Write procedures of your own as JSON Lines: one object per line, in no list."
            ) from None
        empty = {"id": id, "sentences": sentences, "entities": [], "locations": [], "actions": []}
        recipe = recipes.setdefault(str(id), empty)
        if recipe["sentences"] != sentences:
            raise InputError(f"{where}: recipe {id} had other sentences before. Use another id.")
        if isinstance(item.get("name"), str):
            recipe["prompt"] = item["name"]
        recipe["entities"].append(entity)
        recipe["locations"].append(locations)
        recipe["actions"].append(states)
    for id, recipe in recipes.items():
        yield f"{path}, recipe {id}", recipe if task == "recipes" else recipe | {"actions": None}


def _read_list(path: Path) -> list[Any]:
    if path.stat().st_size > MAX_JSON_LIST_BYTES:
        raise InputError(
            f"{path} is past the limit of {MAX_JSON_LIST_BYTES:,} bytes for one JSON list. "
            "Write it as JSON Lines."
        )
    with open_text(path) as file:
        return parse_json(file.read(), str(path), "Correct it, or fetch the file again.")
