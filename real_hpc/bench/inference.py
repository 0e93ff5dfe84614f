"""Preprocessing and prediction, each from a file of text to what it publishes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from real_hpc.bench.floors import BareEncoder, tag
from real_hpc.bench.timing import Work, peak_megabytes, side_by_side
from real_hpc.config.experiment import Config
from real_hpc.config.loading import with_changes
from real_hpc.corpus.jsonl import write_procedures
from real_hpc.corpus.procedure import Procedure
from real_hpc.graph.spacy_annotator import SpacyAnnotator
from real_hpc.model.batch import batches_by_length
from real_hpc.model.hardware import choose_device
from real_hpc.model.trained import TOKEN_BUDGETS
from real_hpc.stages.predict import Request, predict_with
from real_hpc.stages.preprocess import preprocess
from real_hpc.stages.train_rank import initial_model
from real_hpc.tracking.examples import make_examples
from real_hpc.tracking.tracker import Tracker
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.records import Record

# A shared machine's speed drifts within seconds, so one turn of each side is too few for a round.
TURNS = 4


def measure_preprocessing(
    config: Config,
    procedures: Sequence[Procedure],
    annotator: SpacyAnnotator,
    scratch: Path,
    rounds: int,
) -> Record:
    train, dev = scratch / "train.jsonl", scratch / "dev.jsonl"
    write_procedures(train, procedures[1:])
    write_procedures(dev, procedures[:1])
    files = {"data.train": str(train), "data.dev": str(dev), "data.test": None}
    own_config = with_changes(config, files)

    def ours() -> None:
        preprocess(own_config, Workspace(Path(mkdtemp(dir=scratch))), annotator)

    floor = partial(tag, annotator, [procedure.text for procedure in procedures])
    ours()
    peak = peak_megabytes()
    floor()
    return _in_turns(ours, floor, len(procedures), rounds) | {"peak_megabytes": peak}


def measure_prediction(
    config: Config,
    workspace: Workspace,
    procedures: Sequence[Procedure],
    annotator: SpacyAnnotator,
    scratch: Path,
    rounds: int,
) -> Record:
    device, text = choose_device(config.train.device), scratch / "text.jsonl"
    write_procedures(text, [replace(procedure, tracks=None) for procedure in procedures])
    model = initial_model(config, workspace, make_examples(procedures, annotator))
    model.network.to(device)
    open_tracker = partial(Tracker, model, lambda: annotator)
    request = Request([text], scratch / "tracks.jsonl")
    ours = partial(predict_with, open_tracker, request, config.data.task, show_progress=False)
    # Before the floor's own copy of the encoder is loaded.
    ours()
    peak = peak_megabytes()

    encoder, texts = BareEncoder(config, workspace), [procedure.text for procedure in procedures]
    tokens = model.tokenizer.tokenize(texts)
    groups = batches_by_length([len(each.ids) for each in tokens], TOKEN_BUDGETS[device.type])
    batches = [model.tokenizer.windows([tokens[index] for index in group]) for group in groups]

    def floor() -> None:
        tag(annotator, texts)
        for batch in batches:
            encoder.read(batch)

    floor()
    return _in_turns(ours, floor, len(procedures), rounds) | {"peak_megabytes": peak}


def _in_turns(ours: Work, floor: Work, paragraphs: int, rounds: int) -> Record:
    return side_by_side([(ours, floor)] * TURNS, paragraphs * TURNS, rounds)
