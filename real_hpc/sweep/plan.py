"""From a sweep file and the command line to the runs that should exist."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from real_hpc.config.documents import Document, find_document, flattened, parse_overrides
from real_hpc.config.experiment import Config
from real_hpc.config.loading import PRESETS, load_config, with_changes
from real_hpc.errors import InputError
from real_hpc.stages.train import is_finished
from real_hpc.sweep.definition import MAX_RUNS, Definition, read_definition
from real_hpc.sweep.folder import SweepFolder
from real_hpc.sweep.space import count_points, point_name, points
from real_hpc.workspace.fingerprint import fingerprint
from real_hpc.workspace.paths import RunFolder, Workspace

_LONGEST_STEM_BYTES = 120
_SET_BY_THE_SWEEP = {
    "train.seed": "`seeds`, or --seeds",
    "fold": "`folds`",
    "fold.index": "`folds`",
    "fold.count": "`folds`",
    "train.keep_model": "`keep_models`",
}


@dataclass(frozen=True)
class Variant:
    """One setting of the experiment: a point of the search, or one with a name of its own."""

    name: str
    settings: Document
    config: Config


@dataclass(frozen=True)
class Trial:
    variant: Variant
    config: Config
    run: RunFolder

    @property
    def name(self) -> str:
        return self.run.name

    def is_done(self) -> bool:
        try:
            return is_finished(self.config, self.run)
        except InputError:
            return False  # A damaged run fails alone, when it is started.


@dataclass(frozen=True)
class Plan:
    workspace: Workspace
    name: str
    definition: Definition
    base: Config
    points: tuple[Variant, ...]
    named: tuple[Variant, ...]

    @property
    def folder(self) -> Path:
        return self.workspace.sweep(self.name)

    @property
    def configs(self) -> list[Config]:
        return [variant.config for variant in self.points + self.named]

    def search_trials(self) -> list[Trial]:
        seeds = self.definition.seeds[:1] if self.repeats_winner else self.definition.seeds
        return list(self._trials(self.points, seeds, searching=True))

    def named_trials(self) -> list[Trial]:
        return list(self._trials(self.named, self.definition.seeds))

    def repeats(self, winner: Variant) -> list[Trial]:
        """The winner over all seeds. The first is its search run, which is not trained again."""
        return list(self._trials([winner], self.definition.seeds)) if self.repeats_winner else []

    @property
    def repeats_winner(self) -> bool:
        return self.definition.search is not None and self.definition.search.repeat_winner

    def _trials(
        self, variants: Iterable[Variant], seeds: list[int], searching: bool = False
    ) -> Iterator[Trial]:
        folds, keep = self.definition.folds, self.definition.keep_models
        # Seed by seed, so that a sweep cut short has compared every variant.
        for seed, fold, variant in product(seeds, range(folds or 1), variants):
            score_test = variant.config.score_test and not searching and not folds
            may_score_test_later = searching and self.repeats_winner and variant.config.score_test
            changes = {
                "train.seed": seed,
                "fold": {"index": fold, "count": folds} if folds else None,
                "score_test": score_test,
                "train.keep_model": keep == "all"
                or (not folds and (keep == "winners" or may_score_test_later)),
            }
            name = f"{_stem(variant.name)}-seed-{seed}" + (f"-fold-{fold}" if folds else "")
            run = SweepFolder(self.folder).run(name)
            yield Trial(variant, with_changes(variant.config, changes), run)


def make_plan(
    sweep: str,
    workspace: Workspace,
    overrides: Iterable[str] = (),
    name: str | None = None,
    seeds: int | None = None,
) -> Plan:
    """Every variant's config is validated here, before anything starts."""
    definition, path = read_definition(sweep, seeds)
    _refuse_too_many_runs(definition, path)
    typed = dict(parse_overrides(overrides))
    _refuse_reserved_keys(flattened(typed), "The command line")
    _refuse_reserved_keys(definition.set, f"{path}: set")

    def load_base(base_name: str) -> Config:
        config = load_config(str(find_document(base_name, PRESETS, "preset", path.parent)))
        # Picking the best epoch on the held-out fold would flatter its score.
        defaults = {"train.select": "last"} if definition.folds else {}
        config = with_changes(config, defaults | definition.set, f"{path}: set", path.parent)
        return with_changes(config, typed, "The command line")

    base = load_base(definition.base)

    def variant(label: str | None, changes: Document) -> Variant:
        source = f"{path}: " + ("search" if label is None else f"variants.{label}")
        _refuse_reserved_keys(changes, source)
        if label is None and (overridden := sorted(changes.keys() & typed.keys())):
            raise InputError(f"{source} varies {overridden[0]}. Leave out its override.")
        changes = dict(changes)
        own_base = changes.pop("base", None) if label is not None else None
        config = load_base(str(own_base)) if own_base else base
        config = with_changes(config, changes, source, path.parent)
        # YAML reads 3e-5 as text, and the config knows better.
        resolved = flattened(config.model_dump(mode="json"))
        settings = {key: resolved.get(key, value) for key, value in changes.items()}
        return Variant(point_name(settings) if label is None else label, settings, config)

    drawn = (
        (variant(None, point) for point in points(definition.search)) if definition.search else ()
    )
    distinct = tuple({point.name: point for point in drawn}.values())
    name = path.stem if name is None else name
    listed = definition.variants or ({} if distinct else {Path(definition.base).stem: {}})
    named = tuple(variant(label, changes) for label, changes in listed.items())
    _refuse_clashing_names(distinct + named, path)
    workspace.sweep(name)
    return Plan(workspace, name, definition, base, distinct, named)


def distinct_inputs(configs: Iterable[Config]) -> list[Config]:
    """One config for each set of shards and cached features that `configs` need."""
    by_inputs = {
        (c.data, c.encoder, c.train.start_from, c.train.precision, c.scored_splits): c
        for c in configs
    }
    return list(by_inputs.values())


def _stem(variant_name: str) -> str:
    stem = re.sub(r"^\.|[^\w.=,+-]", "_", variant_name)
    if len(stem.encode()) <= _LONGEST_STEM_BYTES:
        return stem
    start = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return f"{start}-{fingerprint(variant_name)}"


def _refuse_too_many_runs(definition: Definition, path: Path) -> None:
    search, seeds = definition.search, len(definition.seeds)
    runs = len(definition.variants) * seeds
    if search and search.repeat_winner:
        runs += count_points(search) + seeds - 1
    elif search:
        runs += count_points(search) * seeds
    if (runs := (runs or seeds) * (definition.folds or 1)) > MAX_RUNS:
        raise InputError(
            f"{path} asks for {runs:,} runs, and the limit is {MAX_RUNS:,}. "
            "Use fewer values, or a random search."
        )


def _refuse_reserved_keys(changes: Document, source: str) -> None:
    for key in changes.keys() & _SET_BY_THE_SWEEP.keys():
        raise InputError(f"{source}: a sweep sets {key} itself. Use {_SET_BY_THE_SWEEP[key]}.")


def _refuse_clashing_names(variants: Iterable[Variant], path: Path) -> None:
    seen: dict[str, Variant] = {}
    for variant in variants:
        if (other := seen.setdefault(_stem(variant.name), variant)) is not variant:
            raise InputError(
                f"{path}: {other.name!r} and {variant.name!r} would share a folder. Rename one."
            )
