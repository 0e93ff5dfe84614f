"""The Recipes score: exact matches of location changes, micro-averaged."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from real_hpc.corpus.actions import ActionTable, Row
from real_hpc.scoring.document import rounded_scores

RecipeRows = Mapping[str, Mapping[int, Row]]


class Counts(NamedTuple):
    predicted: int
    gold: int
    correct: int


def recipes_scores(predicted: ActionTable, gold: ActionTable) -> dict[str, Any]:
    return recipe_totals(recipe_counts(predicted[id], gold[id]) for id in gold)


def recipe_counts(predicted: RecipeRows, gold: RecipeRows) -> Counts:
    found, wanted = location_changes(predicted), location_changes(gold)
    return Counts(len(found), len(wanted), len(found & wanted))


def recipe_totals(recipes: Iterable[Counts]) -> dict[str, Any]:
    total = Counts(*map(sum, zip(*recipes, strict=True)))
    shares = (total.correct / count if count else 0.0 for count in (total.predicted, total.gold))
    return total._asdict() | rounded_scores(*shares)


def location_changes(recipe: RecipeRows) -> set[tuple[str, int, str]]:
    return {
        (ingredient, step, row.after)
        for ingredient, rows in recipe.items()
        for step, row in rows.items()
        if row.before != row.after and row.action != "O"
    }
