"""Stage a config's data, encoder and annotators, after which nothing needs the network."""

import shlex
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from real_hpc.config.experiment import AnnotatorConfig, Config
from real_hpc.corpus.procedure import Task
from real_hpc.errors import InputError, JobError
from real_hpc.stages import staging
from real_hpc.stages.annotators import missing_workers, stage_workers
from real_hpc.stages.fetch_data import stage_data
from real_hpc.stages.fetch_models import stage_encoder, stage_spacy
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.paths import Workspace


class _Need(NamedTuple):
    name: str
    is_staged: Callable[[], bool]
    stage: Callable[[], None]
    folder: Path


def fetch(config: Config, workspace: Workspace, source: Path | None = None) -> None:
    """`source` is a local copy of the corpus, which replaces a staged one."""
    if source:
        if config.data.corpus not in ("propara", "recipes"):
            raise InputError(
                "--from takes a copy of ProPara or Recipes, and this config uses neither. "
                "Name your own files as data.train and data.dev."
            )
        with exclusive(workspace.data / ".fetch.lock", "", patience=-1):
            _stage_corpus(config.data.corpus, workspace, source.expanduser())
    _stage(_needs(config, workspace))
    models = staging.models_folder(workspace)
    with exclusive(models / ".fetch.lock", "", patience=-1):
        if missing_workers(config.data.annotator, models):
            stage_workers(config.data.annotator, models)


def ensure_staged(config: Config, workspace: Workspace) -> None:
    advice = _advice(config, workspace)
    _ensure(_needs(config, workspace), config.data.annotator, workspace, advice)


def ensure_annotator(annotator: AnnotatorConfig, workspace: Workspace) -> None:
    advice = _fetch_line("sample", _annotator_overrides(annotator), workspace)
    _ensure(_annotator_needs(annotator, workspace), annotator, workspace, advice)


def require_staged(config: Config, workspace: Workspace) -> None:
    missing = [need.name for need in _needs(config, workspace) if not need.is_staged()]
    missing += missing_workers(config.data.annotator, staging.models_folder(workspace))
    _refuse_if(missing, _advice(config, workspace))


def _ensure(
    needs: Iterator[_Need], annotator: AnnotatorConfig, workspace: Workspace, advice: str
) -> None:
    # Workers take gigabytes and their models can run code, so only `fetch` itself stages them.
    _refuse_if(missing_workers(annotator, staging.models_folder(workspace)), advice)
    try:
        _stage(needs)
    except JobError as error:
        raise InputError(f"{error} {advice}") from error


def _refuse_if(missing: list[str], advice: str) -> None:
    if missing:
        raise InputError(f"Not staged: {', '.join(missing)}. {advice}")


def _stage(needs: Iterator[_Need]) -> None:
    for need in [need for need in needs if not need.is_staged()]:
        with exclusive(need.folder / ".fetch.lock", "", patience=-1):
            # Another process may have staged it while this one waited.
            if not need.is_staged():
                print(f"Staging {need.name}", file=sys.stderr)
                need.stage()


def _needs(config: Config, workspace: Workspace) -> Iterator[_Need]:
    if (corpus := config.data.corpus) in ("propara", "recipes"):
        yield _Need(
            f"the {corpus} corpus",
            partial(staging.data_is_staged, config, workspace),
            partial(_stage_corpus, corpus, workspace, None),
            workspace.data,
        )
    if not config.train.start_from:
        yield _Need(
            f"the encoder {config.encoder.name}",
            partial(staging.encoder_is_staged, config.encoder, workspace),
            partial(stage_encoder, config.encoder, workspace),
            staging.models_folder(workspace),
        )
    yield from _annotator_needs(config.data.annotator, workspace)


def _annotator_needs(annotator: AnnotatorConfig, workspace: Workspace) -> Iterator[_Need]:
    models, tagger = staging.models_folder(workspace), staging.spacy_folder(annotator, workspace)
    yield _Need(
        f"the spaCy model {annotator.spacy_model}",
        tagger.is_dir,
        partial(stage_spacy, annotator.spacy_model, tagger),
        models,
    )


def _stage_corpus(corpus: Task, workspace: Workspace, source: Path | None) -> None:
    if differing := stage_data(corpus, workspace, source):
        print(
            f"Staged, but not as published: {', '.join(differing)}. Reports will say so.",
            file=sys.stderr,
        )


def _advice(config: Config, workspace: Workspace) -> str:
    overrides = _annotator_overrides(config.data.annotator)
    preset = config.data.corpus or "sample"
    if not config.train.start_from:
        overrides.append(f"encoder.name={config.encoder.name}")
    if config.encoder.revision:
        overrides.append(f"encoder.revision={config.encoder.revision}")
    return _fetch_line(preset, overrides, workspace)


def _annotator_overrides(annotator: AnnotatorConfig) -> list[str]:
    changed = annotator.model_dump(exclude_defaults=True)
    return [f"data.annotator.{key}={value}" for key, value in changed.items()]


def _fetch_line(preset: str, overrides: list[str], workspace: Workspace) -> str:
    line = shlex.join(["real-hpc", "fetch", preset, *overrides, "--workspace", str(workspace.root)])
    return f"Where there is a network, such as on a login node, run: {line}"
