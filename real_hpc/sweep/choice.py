"""Which variant wins, and whose weights are kept. Only dev scores are ever read here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from real_hpc.errors import InputError
from real_hpc.scoring.official import headline
from real_hpc.sweep.plan import Trial, Variant
from real_hpc.workspace.publish import remove
from real_hpc.workspace.records import read_record


def dev_f1(trial: Trial) -> float | None:
    """None unless the run has finished with scores that can be read."""
    try:
        return headline(read_record(trial.run.scores)["dev"])
    except (InputError, KeyError):
        return None


def ranking(trials: Iterable[Trial]) -> list[Variant]:
    """The variants whose runs have all finished, best mean first; a tie goes to the earlier."""
    scores: dict[str, list[float]] = defaultdict(list)
    variants, unfinished = {}, set()
    for trial in trials:
        variants[trial.variant.name] = trial.variant
        if (f1 := dev_f1(trial)) is None:
            unfinished.add(trial.variant.name)
        else:
            scores[trial.variant.name].append(f1)
    means = {name: fmean(f1s) for name, f1s in scores.items() if name not in unfinished}
    return [variants[name] for name in sorted(means, key=lambda name: -means[name])]


def drop_beaten_models(trials: Sequence[Trial]) -> None:
    """Delete the weights of variants that can no longer win among `trials`."""
    # Scores on different corpora do not compete.
    leaders: dict[object, Variant] = {}
    beaten = set()
    for variant in ranking(trials):
        data = variant.config.data
        if leaders.setdefault((data.corpus, data.dev), variant) is not variant:
            beaten.add(variant.name)
    drop_models(trial for trial in trials if trial.variant.name in beaten)


def drop_models(trials: Iterable[Trial]) -> None:
    for trial in trials:
        remove(trial.run.model)
