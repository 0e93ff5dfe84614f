"""Put together the runs that differ only in their seed, and pool each seed's folds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from real_hpc.config.loading import differences, training_settings
from real_hpc.report.listing import Listing
from real_hpc.report.rescoring import Scored, pooled
from real_hpc.report.runs import SPLITS, Run
from real_hpc.workspace.fingerprint import fingerprint

_VARYING = ("train.seed", "fold.index")
_SEED_OR_FOLD = re.compile(r"[-_]?(?:seed|fold|index)[-_=]?\d+")


@dataclass(eq=False)
class Variant:
    """What a row of a table stands for. A baseline is one without runs."""

    name: str
    runs: list[Run] = field(default_factory=list)
    # By split, then by seed.
    scored: dict[str, dict[int, Scored]] = field(default_factory=dict)

    @property
    def is_final(self) -> bool:
        """False for a point of a search that was not chosen."""
        return not self.runs or any(run.planned.phase == "final" for run in self.runs)


def group_runs(runs: Sequence[Run], listing: Listing) -> list[Variant]:
    groups: dict[tuple[str | None, str], list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.planned.variant, _identity(run)].append(run)
    variants: dict[str, Variant] = {}
    for (planned_name, _), alike in groups.items():
        members = _without_repeats(alike, listing)
        name = planned_name or _common_name(members)
        if name in variants:
            taken, numbered = variants[name], (f"{name} ({number})" for number in count(2))
            name = next(candidate for candidate in numbered if candidate not in variants)
            if planned_name and taken.runs[0].planned.variant:
                _explain_split(members, name, taken, listing)
        variants[name] = Variant(name, members, _by_split_and_seed(members, listing))
    return list(variants.values())


def _by_split_and_seed(runs: Sequence[Run], listing: Listing) -> dict[str, dict[int, Scored]]:
    seeds: dict[int, list[Run]] = defaultdict(list)
    for run in runs:
        seeds[run.config.train.seed].append(run)
    scored: dict[str, dict[int, Scored]] = {split: {} for split in SPLITS}
    for seed, folds in sorted(seeds.items()):
        splits = _pool(folds, listing) if folds[0].config.fold else folds[0].splits
        for split, result in splits.items():
            if all(other.key == result.key for other in list(scored[split].values())[:1]):
                scored[split][seed] = result
            else:
                problem = f"left out of {split}: its answers differ from those of the other seeds"
                listing.complain(folds[0].name, problem)
    return {split: by_seed for split, by_seed in scored.items() if by_seed}


def _pool(folds: Sequence[Run], listing: Listing) -> dict[str, Scored]:
    fold = folds[0].config.fold
    assert fold
    parts = [run.splits["dev"] for run in folds]
    whole = pooled(parts)
    if len(folds) < fold.count:
        problem = f"only {len(folds)} of its seed's {fold.count} folds are here"
    elif len(whole.answers) < sum(len(part.answers) for part in parts):
        problem = "two folds of its seed hold the same id"
    else:
        return {"dev": whole}
    for run in folds:
        listing.complain(run.name, f"left out of the means: {problem}")
    return {}


def _identity(run: Run) -> str:
    settings = {k: v for k, v in training_settings(run.config).items() if k not in _VARYING}
    return fingerprint(settings, run.provenance.data, run.provenance.encoder)


def _common_name(runs: Sequence[Run]) -> str:
    if len(runs) == 1:
        return runs[0].name
    stems = {_SEED_OR_FOLD.sub("", run.name) for run in runs}
    return min(stems) if len(stems) == 1 and all(stems) else f"{runs[0].name} +{len(runs) - 1}"


def _explain_split(runs: Sequence[Run], name: str, taken: Variant, listing: Listing) -> None:
    first, other = taken.runs[0], runs[0]
    changed = [d for d in differences(first.config, other.config) if not d.startswith(_VARYING)]
    what = "; ".join(changed) or "its data or its encoder's files"
    for run in runs:
        listing.complain(run.name, f"shown apart as {name}: it differs from {first.name} in {what}")


def _without_repeats(runs: Sequence[Run], listing: Listing) -> list[Run]:
    """A seed that counted twice would narrow the intervals."""
    kept: dict[object, Run] = {}
    # Of two equal runs, one with test scores says more.
    for run in sorted(runs, key=lambda run: -len(run.splits)):
        first = kept.setdefault((run.config.train.seed, run.config.fold), run)
        if first is not run:
            listing.complain(run.name, f"left out: it has the config and the seed of {first.name}")
    return sorted(kept.values(), key=lambda run: run.config.train.seed)
