"""An estimate of the disk that a sweep takes, for `--dry-run`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from real_hpc.cluster.sizes import Sizes
from real_hpc.sweep.plan import Plan, Trial, distinct_inputs

# Predictions, answers, metrics and logs.
_RUN_BYTES_PER_WORD = 10
_RUN_BYTES = 100_000
_CODE_AND_REPORT_BYTES = 2_000_000


@dataclass(frozen=True)
class Estimate:
    at_the_end: int
    at_most: int
    assumptions: list[str]


def estimate(plan: Plan, trials: Sequence[Trial], slots: int) -> Estimate:
    """Staged corpora and encoders are not counted, since every run shares them."""
    sizes = Sizes(plan.workspace)
    lasting = _CODE_AND_REPORT_BYTES + sum(
        _RUN_BYTES + _RUN_BYTES_PER_WORD * sizes.words(trial.config) for trial in trials
    )
    lasting += sum(map(sizes.shards_and_features, distinct_inputs(plan.configs)))
    by_variant: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        by_variant[trial.variant.name].append(trial)
    saved = {
        name: sum(sizes.model(t.config) for t in runs if t.config.train.keep_model)
        for name, runs in by_variant.items()
    }
    if plan.definition.keep_models == "all":
        kept = held = sum(saved.values())
    else:
        contest = plan.points or plan.named
        corpora = {(variant.config.data.corpus, variant.config.data.dev) for variant in contest}
        kept = len(corpora) * max(saved[variant.name] for variant in contest)
        kept += sum(saved[variant.name] for variant in plan.named) if plan.points else 0
        # A variant's weights go once all its runs have ended, which for one run is at once.
        single_runs = plan.repeats_winner or len(plan.definition.seeds) == 1
        held = kept + min(saved.values()) if single_runs else sum(saved.values())
        kept *= plan.definition.keep_models == "winners"
    training = min(slots, len(trials)) * max(sizes.while_training(t.config) for t in trials)
    return Estimate(lasting + kept, lasting + held + training, sorted(sizes.assumptions))
