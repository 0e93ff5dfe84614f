"""What each rank does: cache features, train, save the model, and score it."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext

import torch

from real_hpc.config.experiment import Config
from real_hpc.corpus.actions import write_actions
from real_hpc.corpus.jsonl import write_procedures
from real_hpc.errors import InputError
from real_hpc.graph.graph import Example
from real_hpc.model.encoder import Encoder
from real_hpc.model.hardware import choose_precision, describe
from real_hpc.model.known_places import common_places
from real_hpc.model.spec import ModelSpec, read_spec
from real_hpc.model.states import transition_log_frequencies
from real_hpc.model.storage import load_heads, load_model, new_model, save_model
from real_hpc.model.trained import TrainedModel
from real_hpc.scoring.official import evaluate
from real_hpc.shards.features import Features
from real_hpc.shards.manifest import ShardSet
from real_hpc.stages.features import plan_features, starting_encoder
from real_hpc.stages.preprocess import finish_shards
from real_hpc.stages.staging import data_differs_from_published, sentence_gold
from real_hpc.training.caching import build_features
from real_hpc.training.checkpoint import Checkpoints
from real_hpc.training.learner import predict_together
from real_hpc.training.loop import fit
from real_hpc.training.placement import Placement
from real_hpc.training.provenance import recorded_attempt
from real_hpc.training.ranks import Ranks, joined
from real_hpc.training.schedule import total_steps
from real_hpc.training.splits import run_splits
from real_hpc.training.stopping import StopRequest, stopped
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.records import Record, read_record, write_record

Splits = Mapping[str, Sequence[Example]]


def train_rank(
    config: Config, workspace: Workspace, run: RunFolder, placement: Placement, stop: StopRequest
) -> None:
    shards = finish_shards(config, workspace)
    splits = run_splits(config, shards)
    with joined(placement, run.path, config.train.device) as ranks:
        _refuse_changed_data(run, shards)
        if run.scores.exists():
            return _score_what_is_left(config, workspace, run, splits, ranks)
        facts, attempt = _provenance(config, workspace, run, shards, splits, ranks)
        with recorded_attempt(run, facts, attempt) if ranks.is_leader else nullcontext():
            features = _features(config, workspace, shards, ranks, stop)
            model = initial_model(config, workspace, splits["train"], features)
            model, epoch = fit(
                model, splits["train"], splits["dev"], config.train, run, ranks, stop
            )
            if model.network.encoder and config.encoder.adapter_rank:
                model.network.encoder.merge_adapters()
            if ranks.is_leader and config.train.keep_model:
                folder, _ = starting_encoder(config, workspace)
                save_model(
                    model, model.network.encoder or Encoder(folder, config.encoder), run.model
                )
            return _score(config, workspace, run, model, splits, ranks, {"epoch": epoch})


def initial_model(
    config: Config, workspace: Workspace, train: Sequence[Example], features: Features | None = None
) -> TrainedModel:
    """Whatever is counted from labels is counted on `train` alone."""
    torch.manual_seed(config.train.seed)
    spec = ModelSpec.of(config, _known_places(config, train))
    model = new_model(spec, starting_encoder(config, workspace)[0], features)
    if model.network.encoder and config.encoder.adapter_rank:
        model.network.encoder.add_adapters()
    if config.train.start_from:
        load_heads(model, config.train.start_from)
    elif config.model.transitions_from_counts:
        tracks = (track for example in train for track in example.procedure.tracks or ())
        frequencies = transition_log_frequencies(tracks, spec.scheme)
        for crf in model.crfs:
            crf.start_transitions_at(frequencies)
    return model


def _known_places(config: Config, train: Sequence[Example]) -> tuple[str, ...]:
    if config.train.start_from:
        return read_spec(config.train.start_from).known_places
    procedures = (example.procedure for example in train)
    return common_places(procedures) if config.model.known_places else ()


def _refuse_changed_data(run: RunFolder, shards: ShardSet) -> None:
    has_learned = run.scores.exists() or Checkpoints(run.checkpoints).progress().step
    if has_learned and read_record(run.provenance)["data"] != shards.fingerprint:
        raise InputError(
            f"{run.path} was trained on other shards: the corpus or the graph's code has changed. "
            "Undo that change, or choose another --name."
        )


def _provenance(
    config: Config,
    workspace: Workspace,
    run: RunFolder,
    shards: ShardSet,
    splits: Splits,
    ranks: Ranks,
) -> tuple[Record, Record]:
    facts = {
        "data": shards.fingerprint,
        "data_differs_from_published": data_differs_from_published(config, workspace),
        "encoder": starting_encoder(config, workspace)[1],
        "total_steps": total_steps(len(splits["train"]), config.train),
    }
    attempt = {
        "hardware": describe(ranks.device),
        "ranks": ranks.size,
        "precision": choose_precision(config.train.precision, ranks.device),
        "first_step": Checkpoints(run.checkpoints).progress().step + 1,
    }
    return facts, attempt


def _features(
    config: Config, workspace: Workspace, shards: ShardSet, ranks: Ranks, stop: StopRequest
) -> Features | None:
    if not config.encoder.frozen:
        return None
    plan = plan_features(config, workspace, shards)
    own = {path: plan[path] for path in ranks.share(list(plan))}
    folder, _ = starting_encoder(config, workspace)
    build_features(config, folder, own, lambda: stop.signal_number, ranks.device.index or 0)
    if signal_number := max(ranks.gather(stop.signal_number)):
        raise stopped(signal_number, "while caching features")
    return Features(plan)


def _score_what_is_left(
    config: Config, workspace: Workspace, run: RunFolder, splits: Splits, ranks: Ranks
) -> None:
    # Every rank must see the same scores, whatever its node's cache of the folder says.
    scores = ranks.gather(read_record(run.scores))[0]
    if set(config.scored_splits) <= set(scores):
        return
    if not run.model.exists():
        raise InputError(
            f"{run.path} kept no model, so test cannot be scored now. Choose another --name."
        )
    model = load_model(run.model, "cpu")
    model.network.to(ranks.device)
    _score(config, workspace, run, model, splits, ranks, scores)


def _score(
    config: Config,
    workspace: Workspace,
    run: RunFolder,
    model: TrainedModel,
    splits: Splits,
    ranks: Ranks,
    scores: Record,
) -> None:
    for split in [split for split in config.scored_splits if split not in scores]:
        predicted = predict_together(model, model.instances(splits[split]), ranks)
        if ranks.is_leader:
            write_actions(run.predictions(split), predicted)
            write_procedures(run.answers(split), [example.procedure for example in splits[split]])
            events = sentence_gold(config, workspace) if split == "test" else None
            scores[split] = evaluate(run.predictions(split), run.answers(split), events)
    if ranks.is_leader:
        write_record(run.scores, scores)
