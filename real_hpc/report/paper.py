"""Which of a report's variants are the paper's rows, and what they say about its claims."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from real_hpc.errors import InputError
from real_hpc.graph.graph import Example
from real_hpc.report import published, slices
from real_hpc.report.boards import CORPUS_NAMES, Board, compare
from real_hpc.report.findings import Findings
from real_hpc.report.slices import Sliced
from real_hpc.report.tables import widest_cover
from real_hpc.report.variants import Variant
from real_hpc.shards.manifest import ShardSet
from real_hpc.workspace.records import Record

# By whether the state tracker, and the location predictor, read the graph.
ROWS = {
    (True, True): "REAL",
    (True, False): "-Location",
    (False, True): "-State",
    (False, False): "-Graph",
}
NOT_RUN = "not run"
UNITS = {"pairs": slices.by_pair, "paragraphs": slices.by_paragraph}
_NAMED_CORPUS = re.compile(r"(?:^|: )(propara|recipes)/")


@dataclass(frozen=True)
class Side:
    """Our part of the paper's tables for one corpus: the rows that were run, on one board."""

    board: Board
    rows: dict[str, Variant]

    @property
    def is_the_papers_split(self) -> bool:
        return self.board.split == "test" and self.board.corpus in published.CORPORA

    def summary(self, row: str) -> Record | None:
        return self.board.summaries[self.rows[row].name] if row in self.rows else None


@dataclass(frozen=True)
class Paper:
    findings: Findings
    shards_folder: Path

    @cached_property
    def sides(self) -> dict[str, Side]:
        """By corpus. Boards of test come first, so dev stands in only where test has no score."""
        sides: dict[str, Side] = {}
        for board in self.findings.boards:
            for variant in [v for v in board.variants if v.runs and v.is_final]:
                config, named = variant.runs[0].config, _NAMED_CORPUS.search(variant.name)
                side = sides.setdefault(named[1] if named else config.data.task, Side(board, {}))
                if side.board is board:
                    row = ROWS[config.model.graph_for_state, config.model.graph_for_location]
                    side.rows.setdefault(row, variant)
        return sides

    @cached_property
    def examples(self) -> dict[str, dict[str, list[Example]]]:
        """By corpus and split. The verbs, and the training split, are only in the shards."""
        found = {}
        for corpus, side in self.sides.items():
            run = next(iter(side.rows.values())).runs[0]
            try:
                shards = ShardSet(self.shards_folder / run.provenance.data)
                found[corpus] = {split: list(shards.split(split)) for split in shards.splits}
            except InputError as error:
                problem = f"Table 1 and the multi-verb slice need its shards: {error}"
                self.findings.listing.complain(run.name, problem)
        return found

    @cached_property
    def slice_pairs(self) -> dict[str, slices.Slice]:
        if (side := self.sides.get("propara")) is None:
            return {}
        answers = side.board.example.answers
        gold = {id: answers[id].procedure for id in side.board.example.ids}
        found = {"implicit": slices.implicit(gold.values())}
        if splits := self.examples.get("propara"):
            every = (example for split in splits.values() for example in split)
            scored = (e for e in every if gold.get(e.procedure.id) == e.procedure)
            found["multi-verb"] = slices.multi_verb(scored)
        return found

    @cached_property
    def slice_scores(self) -> dict[tuple[str, str], dict[str, Sliced]]:
        """By slice and unit, then by row."""
        side = self.sides.get("propara")
        rows = {r: side.rows[r] for r in ("REAL", "-Graph") if r in side.rows} if side else {}
        seeds = {row: variant.scored[side.board.split] for row, variant in rows.items() if side}
        return {
            (name, unit): slices.sliced(
                {
                    row: {seed: tally(pairs, scored) for seed, scored in by_seed.items()}
                    for row, by_seed in seeds.items()
                }
            )
            for name, pairs in self.slice_pairs.items()
            for unit, tally in UNITS.items()
            if pairs and seeds
        }

    @cached_property
    def claims(self) -> list[Record]:
        return [*self._ablation_claims(), *self._slice_claims()]

    def _ablation_claims(self) -> Iterator[Record]:
        tables = {"propara": published.PROPARA_ABLATIONS, "recipes": published.RECIPES[1:]}
        for corpus, (full, *ablations) in tables.items():
            side = self.sides.get(corpus)
            ours = {r: side.board.entries[v.name] for r, v in side.rows.items()} if side else {}
            for row in ablations:
                is_run = {"REAL", row.name} <= ours.keys()
                test = compare(ours["REAL"], ours[row.name]) if is_run else None
                yield _claim(CORPUS_NAMES[corpus], row.name, full.f1 - row.f1, test, side)

    def _slice_claims(self) -> Iterator[Record]:
        side = self.sides.get("propara")
        for name, (without, full) in published.SLICES.items():
            for unit in UNITS:
                ours = self.slice_scores.get((name, unit), {})
                test = compare(ours["REAL"].entry, ours["-Graph"].entry) if len(ours) == 2 else None
                yield _claim(f"{name} {unit}", "-Graph", full.f1 - without.f1, test, side)


def verdict(claimed: float, low: float, high: float) -> str:
    """What an interval of our gain says about a claimed one, which is above zero."""
    if low > 0:
        return "holds" if high >= claimed else "a smaller gain"
    return "undecided" if high >= claimed else "does not hold"


def _claim(on: str, against: str, points: float, test: Record | None, side: Side | None) -> Record:
    claimed, found = round(points / 100, 3), NOT_RUN
    if test and side:
        ends = test["intervals"][widest_cover(test["intervals"])]
        found = verdict(claimed, *ends) if side.is_the_papers_split else "other data"
    return {"on": on, "against": against, "claimed": claimed, "test": test, "verdict": found}
