"""The whole benchmark, as one record."""

import gc
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from real_hpc.bench import scaling
from real_hpc.bench.epoch import Epoch
from real_hpc.bench.inference import measure_prediction, measure_preprocessing
from real_hpc.bench.subset import spread_evenly
from real_hpc.bench.training import measure_training
from real_hpc.config.experiment import Config
from real_hpc.corpus.procedure import Procedure
from real_hpc.corpus.reading import read_procedures
from real_hpc.errors import InputError
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.spacy_annotator import SpacyAnnotator
from real_hpc.model.hardware import choose_device, choose_precision, describe
from real_hpc.stages.fetch import ensure_staged
from real_hpc.stages.staging import models_folder, split_files
from real_hpc.training.placement import ALONE
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.records import Record

FORMAT_VERSION = 1
PARAGRAPHS = {"preprocess": 256, "predict": 48, "train": 24}


def measure(config: Config, workspace: Workspace, rounds: int) -> Record:
    ensure_staged(config, workspace)
    train, device = _labelled(config, workspace), choose_device(config.train.device)
    annotator = _annotator(config, workspace)
    subset = partial(spread_evenly, train, size=lambda procedure: len(procedure.text))
    # Shards are timed on the workspace's own disk.
    workspace.root.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".bench-", dir=workspace.root) as folder:
        shared = (annotator, Path(folder), rounds)
        # From the least memory to the most, since a process has only one peak.
        _announce("preprocessing")
        preprocess = measure_preprocessing(config, subset(PARAGRAPHS["preprocess"]), *shared)
        _announce("prediction")
        predict = measure_prediction(config, workspace, subset(PARAGRAPHS["predict"]), *shared)
        _announce("training")
        epoch = Epoch.sampled(
            config, workspace, Path(folder), train, annotator, PARAGRAPHS["train"]
        )
        training = _measure_ranks(epoch, rounds)
    return {
        "format_version": FORMAT_VERSION,
        "train_over_encoder": training["ratio"]["median"],
        "preprocess_over_tagger": preprocess["ratio"]["median"],
        "predict_over_floor": predict["ratio"]["median"],
        "hardware": describe(device),
        "precision": choose_precision(config.train.precision, device),
        "encoder": config.encoder.name,
        "rounds": rounds,
        "train": training,
        "preprocess": preprocess,
        "predict": predict,
    }


def _measure_ranks(epoch: Epoch, rounds: int) -> Record:
    with epoch.steps(ALONE) as steps:
        figures = measure_training(epoch, steps, rounds)
        alone = scaling.time_one_rank(steps) if scaling.has_room_for_two(epoch) else None
    # The two ranks need the memory.
    del steps
    gc.collect()
    if alone:
        _announce("two ranks")
    return figures | {"speedup_of_two_ranks": alone and scaling.speedup_of_two(epoch, alone)}


def _labelled(config: Config, workspace: Workspace) -> list[Procedure]:
    path = split_files(config, workspace)["train"]
    procedures = [each for each in read_procedures(path, config.data.task) if each.tracks]
    if len(procedures) < 2:
        raise InputError(f"{path} has under two procedures with `locations`. Label some more.")
    return procedures


def _annotator(config: Config, workspace: Workspace) -> SpacyAnnotator:
    annotator = open_annotator(config.data.annotator, models_folder(workspace))
    if not isinstance(annotator, SpacyAnnotator):
        annotator.close()
        raise InputError(
            "bench has a floor for spaCy alone. Leave flair and AllenNLP out of data.annotator."
        )
    return annotator


def _announce(what: str) -> None:
    print(f"Timing {what}", file=sys.stderr, flush=True)
