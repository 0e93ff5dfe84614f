"""All that a report says, before it takes any one format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from real_hpc.errors import InputError
from real_hpc.report import published, statistics
from real_hpc.report.boards import CORPUS_NAMES, Board, add_baseline, make_boards
from real_hpc.report.listing import Listing, list_runs
from real_hpc.report.rescoring import Rescorer
from real_hpc.report.runs import Run, read_runs
from real_hpc.report.variants import Variant, group_runs
from real_hpc.workspace.records import Record


@dataclass(frozen=True)
class Findings:
    name: str
    listing: Listing
    variants: list[Variant]
    baselines: list[Variant]
    boards: list[Board]

    @property
    def runs(self) -> list[Run]:
        return [run for variant in self.variants for run in variant.runs]

    @property
    def corpora(self) -> list[str]:
        """Those among ours that have published scores."""
        used = {run.config.data.corpus for run in self.runs}
        return [corpus for corpus in ("propara", "recipes") if corpus in used]

    def summaries(self, variant: Variant) -> dict[str, Record]:
        return {b.split: b.summaries[variant.name] for b in self.boards if variant in b.variants}

    def notes(self) -> Iterator[str]:
        if winners := self.listing.winners:
            yield f"Chosen on dev, so its dev score is flattered: {'; '.join(winners)}."
        if pruned := [planned.name for planned, _ in self.listing.runs if planned.pruned]:
            yield f"Stopped early by the search: {'; '.join(pruned)}."
        if len(codes := {a.code for run in self.runs for a in run.provenance.attempts}) > 1:
            yield f"These runs were made by {len(codes)} versions of the code."
        differing = (run for run in self.runs if run.provenance.data_differs_from_published)
        for corpus in sorted({CORPUS_NAMES[run.config.data.corpus] for run in differing}):
            yield f"This copy of {corpus} differs from the published files, and so may its scores."

    def record(self) -> Record:
        """The content of report.json."""
        return {
            "name": self.name,
            "confidence_level": statistics.LEVEL,
            "resamples": statistics.RESAMPLES,
            "winners": self.listing.winners,
            "variants": [
                {"name": v.name, "settings": v.runs[0].planned.settings, **self.summaries(v)}
                for v in self.variants
                if v.scored
            ],
            "baselines": [{"name": b.name, **self.summaries(b)} for b in self.baselines],
            "comparisons": [test for board in self.boards for test in board.comparisons],
            "published": {
                corpus: [row._asdict() for row in published.TO_PASS[corpus]]
                for corpus in self.corpora
            },
            "runs": [run_record(run, v.name) for v in self.variants for run in v.runs],
            "notes": list(self.notes()),
            "problems": self.listing.problems,
        }


def find(
    name: str, folders: Sequence[Path], baselines: Mapping[str, Path], sentence_gold: Path | None
) -> Findings:
    listing, rescorer = list_runs(folders), Rescorer(sentence_gold)
    variants = group_runs(read_runs(listing, rescorer), listing)
    if clashes := baselines.keys() & {variant.name for variant in variants}:
        raise InputError(f"--baseline {min(clashes)} has the name of a variant. Choose another.")
    boards = make_boards(variants, listing.winners)
    others = [add_baseline(label, path, boards, rescorer) for label, path in baselines.items()]
    return Findings(name, listing, variants, others, boards)


def run_record(run: Run, variant: str) -> Record:
    attempts = run.provenance.attempts
    hardware = (f"{a.ranks} \u00d7 {a.hardware}, {a.precision}" for a in attempts)
    return {
        "name": run.name,
        "variant": variant,
        "seed": run.config.train.seed,
        "fold": run.config.fold.index if run.config.fold else None,
        "epoch": run.epoch,
        "f1": {split: scored.official["f1"] for split, scored in run.splits.items()},
        "seconds": round(sum(attempt.seconds for attempt in attempts), 1),
        "restarts": len(attempts) - 1,
        "hardware": list(dict.fromkeys(hardware)),
        "code": list(dict.fromkeys(attempt.code for attempt in attempts)),
        "data": run.provenance.data,
        "encoder": run.provenance.encoder,
    }
