"""Scores as plain text, with the digits that the official programs print."""

from collections.abc import Mapping
from typing import Any

from real_hpc.scoring.document import LISTS

MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
SENTENCE_MEASURES = {
    "cat1": "Cat-1",
    "cat2": "Cat-2",
    "cat3": "Cat-3",
    "macro": "Macro",
    "micro": "Micro",
}


def scores_as_text(scores: Mapping[str, Any]) -> str:
    tables = []
    if document := scores.get("document"):
        rows = {name: document[name] for name in LISTS} | {"overall": document}
        tables.append(_table("Document level", MEASURES, rows, digits=3))
    if sentence := scores.get("sentence"):
        tables.append(_table("Sentence level", SENTENCE_MEASURES, {"percent": sentence}, digits=2))
    if recipes := scores.get("recipes"):
        tables.append(_table("Recipes", MEASURES, {"overall": recipes}, digits=3))
        tables.append(
            "Location changes: {predicted} predicted, {gold} gold, {correct} correct".format(
                **recipes
            )
        )
    return "\n\n".join(tables)


def _table(title: str, columns: Mapping[str, str], rows: Mapping[str, Any], digits: int) -> str:
    lines = [f"{title:<14}" + "".join(f"{heading:>10}" for heading in columns.values())]
    lines += [
        f"{name:<14}" + "".join(f"{values[key]:>10.{digits}f}" for key in columns)
        for name, values in rows.items()
    ]
    return "\n".join(lines)
