"""Everything that was scored on one set of paragraphs, with its intervals and paired tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from real_hpc.errors import InputError
from real_hpc.report import statistics
from real_hpc.report.mistakes import costs
from real_hpc.report.rescoring import Rescorer, Scored
from real_hpc.report.statistics import Floats, Tallies
from real_hpc.report.text import counted
from real_hpc.report.variants import Variant
from real_hpc.scoring.document import LISTS
from real_hpc.scoring.printing import MEASURES, SENTENCE_MEASURES
from real_hpc.workspace.records import Record

MOST_LEADING = 8
CORPUS_NAMES = {"propara": "ProPara", "recipes": "Recipes", "sample": "Sample", None: "Own data"}


@dataclass(eq=False)
class Entry:
    """One system's seeds on a board. The slices of the paper's Table 5 are entries too."""

    name: str
    f1: Mapping[int, float]
    tallies: Tallies
    # [resamples] of the mean F1, by what was resampled.
    resampled: dict[str, Floats] = field(default_factory=dict)

    @property
    def mean(self) -> float:
        return fmean(self.f1.values())


@dataclass(eq=False)
class Board:
    title: str
    corpus: str | None
    split: str
    example: Scored
    variants: list[Variant] = field(default_factory=list)

    @property
    def leading(self) -> list[Variant]:
        """The systems whose errors are shown: not a search's losers, unless there is no other."""
        return ([v for v in self.variants if v.is_final] or self.variants)[:MOST_LEADING]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        entries = [
            Entry(
                variant.name,
                {seed: s.official["f1"] for seed, s in variant.scored[self.split].items()},
                np.array([s.tallies() for s in variant.scored[self.split].values()], float),
            )
            for variant in self.variants
        ]
        resample(entries)
        return {entry.name: entry for entry in entries}

    @cached_property
    def summaries(self) -> dict[str, Record]:
        return {variant.name: self._summary(variant) for variant in self.variants}

    @cached_property
    def comparisons(self) -> list[Record]:
        """Each system against the first, and each chosen variant against each baseline."""
        first, *others = self.variants
        pairs = [(first, other) for other in others]
        baselines = [other for other in others if not other.runs]
        pairs += [(v, baseline) for v in others if v.runs and v.is_final for baseline in baselines]
        tests = [compare(self.entries[one.name], self.entries[other.name]) for one, other in pairs]
        adjusted = statistics.holm([test["p_paragraphs"] for test in tests])
        return [
            {"split": self.split, **test, "p_paragraphs_holm": p}
            for test, p in zip(tests, adjusted, strict=True)
        ]

    def _summary(self, variant: Variant) -> Record:
        seeds, entry = list(variant.scored[self.split].values()), self.entries[variant.name]
        summary: Record = {"paragraphs": len(self.example.answers)}
        summary |= {name: spread([s.official[name] for s in seeds]) for name in MEASURES}
        summary["f1"]["by_seed"] = entry.f1 if variant.runs else {}
        summary["intervals"] = _intervals(entry.resampled, list(entry.f1.values()))
        if self.example.task == "propara":
            summary["lists"] = {
                name: {m: spread([s.official[name][m] for s in seeds]) for m in MEASURES}
                for name in LISTS
            }
        if sentences := [s.sentence for s in seeds if s.sentence]:
            summary["sentence"] = {m: spread([s[m] for s in sentences]) for m in SENTENCE_MEASURES}
        if variant in self.leading:
            summary["errors"] = costs(seeds)
        return summary


def make_boards(variants: Sequence[Variant], winners: Sequence[str]) -> list[Board]:
    boards: dict[tuple[str, str], Board] = {}
    ranked = sorted(variants, key=lambda v: (v.name not in winners, not v.is_final))
    for variant, split in [(v, split) for split in ("test", "dev") for v in ranked]:
        if split in variant.scored:
            example, config = next(iter(variant.scored[split].values())), variant.runs[0].config
            part = "cross-validation over train and dev" if config.fold else split
            size = counted(len(example.answers), "paragraph")
            title = f"{CORPUS_NAMES[config.data.corpus]}, {part} ({size})"
            new = Board(title, config.data.corpus, split, example)
            boards.setdefault((split, example.key), new).variants.append(variant)
    return list(boards.values())


def add_baseline(name: str, path: Path, boards: Sequence[Board], rescorer: Rescorer) -> Variant:
    """Put it on each board whose paragraphs it predicts."""
    baseline, refusals = Variant(name), []
    for board in boards:
        if board.split in baseline.scored:
            continue
        by_sentence = (board.corpus, board.split) == ("propara", "test")
        try:
            scored = rescorer.score(path, board.example.answers, board.example.task, by_sentence)
        except InputError as error:
            refusals.append(f"For {board.title}: {error}")
        else:
            baseline.scored[board.split] = {0: scored}
            board.variants.append(baseline)
    if refusals and not baseline.scored:
        raise InputError(f"--baseline {name} fits none of the scored splits. {refusals[0]}")
    return baseline


def spread(values: Sequence[float]) -> Record:
    sd = round(stdev(values), 6) if len(values) > 1 else None
    return {"mean": round(fmean(values), 6), "sd": sd, "seeds": len(values)}


def resample(entries: Sequence[Entry]) -> None:
    by_seed = statistics.resampled_f1([entry.tallies for entry in entries])
    for stream, (entry, values) in enumerate(zip(entries, by_seed, strict=True)):
        entry.resampled["paragraphs"] = values.mean(axis=1)
        entry.resampled["both"] = statistics.with_seeds_resampled(values, stream)


def compare(one: Entry, other: Entry) -> Record:
    """`one` minus `other`. They must have been resampled together."""
    by_seed = [one.f1[seed] - other.f1[seed] for seed in one.f1 if seed in other.f1]
    gaps = {covers: one.resampled[covers] - other.resampled[covers] for covers in one.resampled}
    intervals = {"paragraphs": statistics.percentile_interval(gaps["paragraphs"])}
    if max(len(one.f1), len(other.f1)) > 1:
        intervals["both"] = statistics.percentile_interval(gaps["both"])
    return {
        "variant": one.name,
        "against": other.name,
        "difference": round(one.mean - other.mean, 6),
        "intervals": dict(_rounded(intervals)),
        "p_paragraphs": statistics.permutation_test(one.tallies, other.tallies),
        "p_seeds": statistics.paired_t_test(by_seed),
    }


def _intervals(resampled: Mapping[str, Floats], by_seed: Sequence[float]) -> Record:
    """By what each covers. One seed says nothing about the others."""
    intervals = {"paragraphs": statistics.percentile_interval(resampled["paragraphs"])}
    if len(by_seed) > 1:
        intervals["seeds"] = statistics.t_interval(by_seed)
        intervals["both"] = statistics.percentile_interval(resampled["both"])
    return dict(_rounded(intervals))


def _rounded(intervals: Mapping[str, statistics.Interval]) -> Iterator[tuple[str, list[float]]]:
    return ((covers, [round(end, 6) for end in ends]) for covers, ends in intervals.items())
