"""Which examples a run learns from and which it is scored on."""

from collections import defaultdict
from collections.abc import Sequence

from real_hpc.config.experiment import Config, FoldConfig
from real_hpc.errors import InputError
from real_hpc.graph.graph import Example
from real_hpc.shards.manifest import ShardSet
from real_hpc.workspace.fingerprint import fingerprint


def run_splits(config: Config, shards: ShardSet) -> dict[str, list[Example]]:
    splits = {name: list(shards.split(name)) for name in ("train", *config.scored_splits)}
    if config.fold:
        splits["train"], splits["dev"] = hold_out(splits["train"] + splits["dev"], config.fold)
    return splits


def hold_out(pool: Sequence[Example], fold: FoldConfig) -> tuple[list[Example], list[Example]]:
    """The rest, and the fold. The same for every seed, so that variants can be paired.

    Paragraphs written for one prompt are near copies, so they stay together, as they do in
    ProPara's own splits.
    """
    topics = defaultdict(list)
    for index, example in enumerate(pool):
        topics[example.procedure.prompt or example.procedure.text].append(index)
    if len(topics) < fold.count:
        raise InputError(f"fold.count: the data has only {len(topics)} topics. Use fewer folds.")
    folds: list[set[int]] = [set() for _ in range(fold.count)]
    for topic in sorted(topics, key=fingerprint):
        min(folds, key=len).update(topics[topic])
    held = folds[fold.index]
    return [e for index, e in enumerate(pool) if index not in held], [pool[i] for i in sorted(held)]
