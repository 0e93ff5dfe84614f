"""Stages the flair and AllenNLP workers: an environment for each library, and their models."""

from pathlib import Path

from rich.console import Console

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.errors import InputError, JobError
from real_hpc.graph.workers.backends import (
    STAGED,
    Backend,
    is_staged,
    missing_workers,
    selected_backends,
)
from real_hpc.graph.workers.labels import is_known_tag
from real_hpc.graph.workers.process import Worker
from real_hpc.stages.annotator_environments import build_environment
from real_hpc.stages.annotator_models import check_source, put_model
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.publish import publishing, remove_drafts
from real_hpc.workspace.records import write_record

__all__ = ["missing_workers", "stage_workers"]

_WORDS = ["The", "rain", "falls", "and", "it", "flows", "into", "a", "lake", "."]
_TRIAL_ITEMS = {"tags": _WORDS, "frames": (_WORDS, 2), "clusters": [_WORDS]}


def stage_workers(config: AnnotatorConfig, models: Path) -> None:
    """Only `fetch` calls this: it takes gigabytes, and loading these models can run their code."""
    if not missing_workers(config, models):
        return
    backends = selected_backends(config)
    for backend in backends:
        check_source(backend)
    console = Console(stderr=True, markup=False, highlight=False)
    folder = backends[0].folder(models).parent
    with exclusive(folder / ".lock", f"Another fetch is filling {folder}. Wait for it to end."):
        remove_drafts(folder)
        for backend in backends:
            if not is_staged(backend.environment.folder(models)):
                console.print(f"Building the {backend.environment.library} environment (minutes)")
                build_environment(backend.environment, models)
            if not is_staged(backend.folder(models)):
                console.print(f"Staging and trying {backend.model}")
                _stage_model(backend, models)


def _stage_model(backend: Backend, models: Path) -> None:
    with publishing(backend.folder(models)) as draft:
        draft.mkdir()
        digest = put_model(backend, draft)
        _try_out(backend, models, draft)
        write_record(draft / STAGED, {"model": backend.model, "sha256": digest})


def _try_out(backend: Backend, models: Path, folder: Path) -> None:
    """So that a wrong model fails now, and not in every task of an array."""
    refusal = (
        f"data.annotator.{backend.key}: {backend.model} does not work as a model for "
        f"{backend.job}. Name another."
    )
    worker = Worker.start(backend, models, folder)
    try:
        [result] = worker.ask([_TRIAL_ITEMS[backend.job]])
    except JobError as error:
        raise InputError(f"{refusal} {error}") from error
    finally:
        worker.close()
    if backend.job == "tags" and not any(map(is_known_tag, result)):
        raise InputError(f"{refusal} Its tags, like {result[0]!r}, are neither Penn nor universal.")
