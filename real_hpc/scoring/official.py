"""The official scores of tracks in memory, and of files."""

import logging
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from real_hpc.corpus.actions import ActionTable, grids_of, read_action_table, table_of
from real_hpc.corpus.lines import first_character
from real_hpc.corpus.procedure import Grids, Task
from real_hpc.corpus.reading import declared_task, gold_grids, read_procedures
from real_hpc.errors import InputError
from real_hpc.scoring.document import document_scores
from real_hpc.scoring.recipes import recipes_scores
from real_hpc.scoring.sentence import sentence_scores, why_unscorable
from real_hpc.scoring.sentence_gold import read_sentence_gold

Scores = dict[str, Any]
_Entities = Mapping[str, Collection[str]]


def score(task: Task, predicted: Grids, gold: Grids) -> Scores:
    # An action file has no row for a procedure without entities, so neither counts here.
    gold = {id: grid for id, grid in gold.items() if grid}
    check_same_entities(predicted, gold, "The predictions", "the answers")
    if task == "recipes":
        return {"recipes": recipes_scores(table_of(predicted), table_of(gold))}
    return {"document": document_scores(predicted, gold)}


def headline(scores: Scores) -> float:
    """The F1 that models are compared by."""
    return scores["recipes" if "recipes" in scores else "document"]["f1"]


def evaluate(
    predictions: str | Path, answers: str | Path, sentence_gold: str | Path | None = None
) -> Scores:
    """Score an action file against another, against Recipes' JSON, or against JSON Lines.

    `sentence_gold` is a folder with ProPara's three sentence-level files.
    """
    task, gold = _read_answers(Path(answers))
    predicted = read_action_table(Path(predictions), task)
    check_same_entities(predicted, gold, str(predictions), str(answers))
    if task == "recipes":
        if sentence_gold:
            raise InputError("Recipes has no sentence-level score. Leave the sentence gold out.")
        check_same_entities(gold, predicted, str(answers), str(predictions))
        return {"recipes": recipes_scores(predicted, gold)}
    scores = {"document": document_scores(grids_of(predicted), grids_of(gold))}
    if sentence_gold:
        events = read_sentence_gold(Path(sentence_gold))
        if reason := why_unscorable(predicted, events):
            logging.getLogger(__name__).warning("No sentence-level score: %s.", reason)
        else:
            scores["sentence"] = sentence_scores(predicted, events)
    return scores


def check_same_entities(given: _Entities, wanted: _Entities, name: str, wanted_name: str) -> None:
    """Every procedure of `wanted` must be in `given`, with exactly the same entities."""
    if not wanted:
        raise InputError(f"There is no entity to score in {wanted_name}. Add gold tracks.")
    for id, entities in wanted.items():
        if id not in given:
            raise InputError(
                f"{name}: paragraph {id} is missing, though it is in {wanted_name}. "
                "Check that both are of the same split."
            )
        missing, extra = set(entities) - set(given[id]), set(given[id]) - set(entities)
        if missing or extra:
            problems = [f"lacks {sorted(missing)}"] if missing else []
            problems += [f"has {sorted(extra)} besides"] if extra else []
            raise InputError(
                f"{name}: paragraph {id} {' and '.join(problems)}. "
                f"Use exactly the participants of {wanted_name}."
            )


def _read_answers(path: Path) -> tuple[Task, ActionTable]:
    if first_character(path) not in ("[", "{"):
        return "propara", read_action_table(path)
    task = declared_task(path) or "propara"
    return task, table_of(gold_grids(read_procedures(path, task), path))
