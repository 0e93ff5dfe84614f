"""From corpus files to graph shards. Running it again builds only what is missing."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

from real_hpc.config.experiment import AnnotatorConfig, Config
from real_hpc.corpus.procedure import Procedure, Task
from real_hpc.corpus.reading import read_procedures
from real_hpc.errors import InputError, JobError
from real_hpc.graph.annotation import Annotator
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.build import build_graph
from real_hpc.graph.graph import Example
from real_hpc.graph.workers.backends import worker_identity
from real_hpc.shards.manifest import MANIFEST, ShardSet, write_manifest
from real_hpc.shards.plan import ShardPlan
from real_hpc.shards.shard import FORMAT_VERSION, write_shard
from real_hpc.stages.coverage import coverage
from real_hpc.stages.staging import models_folder, split_files
from real_hpc.workspace.fingerprint import file_digest, fingerprint, source_digest
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.paths import Workspace


def preprocess(
    config: Config, workspace: Workspace, annotator: Annotator | None = None
) -> ShardSet:
    """All of it in this process, with `annotator` if the caller has one open."""
    plan = plan_shards(config, workspace)
    if plan.missing():
        # Runs that start together wait for the first, and find their shards built.
        with exclusive(plan.folder / ".lock", "", patience=-1):
            if missing := plan.missing():
                with nullcontext(annotator) if annotator else _open(config, workspace) as opened:
                    for index in missing:
                        _build(plan, index, opened)
    return _finish(plan)


def plan_shards(config: Config, workspace: Workspace) -> ShardPlan:
    """Check the corpus and cut it into parts, unless that was done for the same content."""
    data, files = config.data, split_files(config, workspace)
    folder = workspace.shards / fingerprint(
        {split: _corpus_digest(path) for split, path in files.items()},
        [data.task, data.shard_size, FORMAT_VERSION],
        [_annotator_identity(data.annotator), version("spacy"), source_digest("graph")],
    )
    return ShardPlan.read(folder) or ShardPlan.write(
        folder, list(_labelled_splits(files, data.task)), data.shard_size
    )


def build_shard(
    config: Config, workspace: Workspace, index: int, plan: ShardPlan | None = None
) -> None:
    """One task of a job array. Given `plan`, it reads no more of the corpus than its own part."""
    plan = plan or plan_shards(config, workspace)
    if not plan.shard(index).path.exists():
        with _open(config, workspace) as annotator:
            _build(plan, index, annotator)


def finish_shards(config: Config, workspace: Workspace) -> ShardSet:
    return _finish(plan_shards(config, workspace))


def summary(shard_set: ShardSet) -> dict[str, dict[str, Any]]:
    return {split: coverage(shard_set.split(split)) for split in shard_set.splits}


def _open(config: Config, workspace: Workspace) -> AbstractContextManager[Annotator]:
    return closing(open_annotator(config.data.annotator, models_folder(workspace)))


def _build(plan: ShardPlan, index: int, annotator: Annotator) -> None:
    procedures = plan.procedures(index)
    annotations = annotator.annotate(procedure.sentences for procedure in procedures)
    examples = [
        Example(procedure, build_graph(procedure, annotation))
        for procedure, annotation in zip(procedures, annotations, strict=True)
    ]
    write_shard(plan.shard(index).path, examples, plan.fingerprint)


def _finish(plan: ShardPlan) -> ShardSet:
    if missing := [plan.name(index) for index in plan.missing()]:
        named = ", ".join(missing[:10]) + (" and others" if len(missing) > 10 else "")
        raise JobError(
            f"{plan.folder} lacks {len(missing)} of its {plan.count} shards: {named}. "
            "Run `real-hpc preprocess` again to build them."
        )
    if not (plan.folder / MANIFEST).exists():
        write_manifest(plan.folder, plan.fingerprint, [plan.shard(i) for i in range(plan.count)])
    return ShardSet(plan.folder)


def _labelled_splits(
    files: Mapping[str, Path], task: Task
) -> Iterator[tuple[str, list[Procedure]]]:
    for split, path in files.items():
        procedures = read_procedures(path, task)
        for procedure in procedures:
            if not procedure.tracks:
                raise InputError(
                    f"{path}: procedure {procedure.id!r} has no labels. Give it `entities` and "
                    "`locations`, or use `real-hpc predict` for unlabelled text."
                )
        yield split, procedures


def _corpus_digest(path: Path) -> list[str]:
    # The prompts of a grid file lie in the table beside it.
    prompts = path.with_suffix(".tsv")
    return _digests(path) + (_digests(prompts) if prompts.is_file() else [])


def _annotator_identity(config: AnnotatorConfig) -> list[object]:
    local = Path(config.spacy_model).expanduser()
    model = _digests(local) if local.is_dir() else config.spacy_model
    return [config.model_dump() | {"spacy_model": model}, worker_identity(config)]


def _digests(path: Path) -> list[str]:
    files = sorted(each for each in path.rglob("*") if each.is_file()) if path.is_dir() else [path]
    try:
        return [file_digest(file) for file in files]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Check the path.") from error
