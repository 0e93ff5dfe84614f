"""Score action files again, keeping each paragraph's share for the statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from real_hpc.corpus.actions import grids_of, read_action_table, read_actions, table_of
from real_hpc.corpus.procedure import Grids, Procedure, Task
from real_hpc.corpus.reading import gold_grids, read_procedures
from real_hpc.scoring.document import compare_events, in_official_order, totals
from real_hpc.scoring.events import Events, events_of
from real_hpc.scoring.official import check_same_entities
from real_hpc.scoring.recipes import recipe_counts, recipe_totals
from real_hpc.scoring.sentence import sentence_scores, why_unscorable
from real_hpc.scoring.sentence_gold import SentenceGold, read_sentence_gold
from real_hpc.workspace.fingerprint import file_digest, fingerprint
from real_hpc.workspace.records import Record


@dataclass(frozen=True, eq=False)
class Paragraph:
    """A labelled procedure. Many runs are scored against one of these."""

    procedure: Procedure

    @cached_property
    def events(self) -> Events:
        return events_of(self.procedure.grid)

    @cached_property
    def digest(self) -> str:
        grid = {name: [t.actions, t.locations] for name, t in self.procedure.grid.items()}
        return fingerprint(self.procedure.id, self.procedure.sentences, grid)


Answers = Mapping[str, Paragraph]


@dataclass(frozen=True, eq=False)
class Scored:
    """One system's predictions for one set of paragraphs, from one file or from one per fold."""

    task: Task
    files: tuple[Path, ...]
    answers: Answers
    # By paragraph: the scores of the four lists, or Recipes' counts.
    marks: Mapping[str, Any]
    sentence: Record | None = None

    @cached_property
    def ids(self) -> list[str]:
        return in_official_order(self.answers)

    @cached_property
    def key(self) -> str:
        """Equal for systems that can be compared paragraph by paragraph."""
        return fingerprint(self.task, [self.answers[id].digest for id in self.ids])

    @cached_property
    def official(self) -> Record:
        marks = [self.marks[id] for id in self.ids]
        return recipe_totals(marks) if self.task == "recipes" else totals(marks)

    def tallies(self) -> list[tuple[float, float, float, float]]:
        marks = [self.marks[id] for id in self.ids]
        if self.task == "recipes":
            return [(m.correct, m.predicted, m.correct, m.gold) for m in marks]
        return [(fmean(p for p, _ in lists), 1, fmean(r for _, r in lists), 1) for lists in marks]

    def predicted(self) -> Grids:
        """Read again on demand, because a large sweep's tracks would fill a login node."""
        return {id: g for file in self.files for id, g in read_actions(file, self.task).items()}


def pooled(folds: Sequence[Scored]) -> Scored:
    return Scored(
        folds[0].task,
        tuple(file for fold in folds for file in fold.files),
        {id: paragraph for fold in folds for id, paragraph in fold.answers.items()},
        {id: marks for fold in folds for id, marks in fold.marks.items()},
    )


class Rescorer:
    def __init__(self, sentence_gold: Path | None) -> None:
        self._sentence_folder = sentence_gold
        self._answers: dict[tuple[str, Task], Answers] = {}

    def answers(self, path: Path, task: Task) -> Answers:
        key = (file_digest(path), task)
        if key not in self._answers:
            procedures = read_procedures(path, task)
            gold = gold_grids(procedures, path)
            self._answers[key] = {p.id: Paragraph(p) for p in procedures if p.id in gold}
        return self._answers[key]

    def score(self, path: Path, answers: Answers, task: Task, by_sentence: bool) -> Scored:
        table = read_action_table(path, task)
        entities = {id: paragraph.procedure.entities for id, paragraph in answers.items()}
        check_same_entities(table, entities, str(path), "the answers")
        marks: dict[str, Any]
        if task == "recipes":
            gold = table_of({id: paragraph.procedure.grid for id, paragraph in answers.items()})
            marks = {id: recipe_counts(table[id], gold[id]) for id in answers}
        else:
            grids = grids_of(table)
            marks = {id: compare_events(events_of(grids[id]), answers[id].events) for id in answers}
        events = self._sentence_gold if by_sentence else None
        if events is None or why_unscorable(table, events):
            return Scored(task, (path,), answers, marks)
        return Scored(task, (path,), answers, marks, sentence_scores(table, events))

    @cached_property
    def _sentence_gold(self) -> SentenceGold | None:
        return read_sentence_gold(self._sentence_folder) if self._sentence_folder else None
