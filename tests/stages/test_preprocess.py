import json
import re
import shutil
from contextlib import closing
from functools import partial

import pytest

from real_hpc.config.experiment import AnnotatorConfig, Config, DataConfig
from real_hpc.config.loading import with_changes
from real_hpc.errors import InputError, JobError
from real_hpc.graph.annotators import open_annotator
from real_hpc.shards.manifest import MANIFEST
from real_hpc.stages import preprocess as stage
from real_hpc.stages.fetch import ensure_annotator
from real_hpc.stages.staging import models_folder
from real_hpc.workspace import fingerprint
from real_hpc.workspace.paths import PACKAGE, Workspace
from tests.graph.reading import contents


def record(id, *locations):
    return {
        "id": id,
        "sentences": ["The rain falls into the lakes.", "It sinks into the soil."],
        "entities": ["rain", "fish"],
        "locations": [locations or ["cloud", "lake", "wet soil"], ["?", "?", "?"]],
    }


def write(path, *records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records))


@pytest.fixture(scope="module")
def annotator(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("downloads"))
    ensure_annotator(AnnotatorConfig(), workspace)
    with closing(open_annotator(AnnotatorConfig(), models_folder(workspace))) as opened:
        yield opened


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def config(tmp_path):
    """Two shards of train, and one of dev."""
    train, dev = tmp_path / "train.jsonl", tmp_path / "dev.jsonl"
    write(train, *map(record, "abc"))
    write(dev, record("d"))
    return Config(data=DataConfig(train=train, dev=dev, shard_size=2))


@pytest.fixture
def preprocess(config, workspace, annotator):
    return partial(stage.preprocess, config, workspace, annotator)


def ids(shards):
    return {split: [each.procedure.id for each in shards.split(split)] for split in shards.splits}


def test_the_summary_counts_what_the_graphs_hold(preprocess):
    shards = preprocess()
    assert ids(shards) == {"train": ["a", "b", "c"], "dev": ["d"]}
    assert stage.summary(shards)["dev"] == {
        "procedures": 1,
        "sentences": 2,
        "entities": 2,
        "nodes": 7,
        "edges": 9,
        "candidates": 3,
        "entities_found": 0.5,
        "mentions_with_action": 1.0,
        "candidate_recall": 0.3333,
        "candidate_recall_near": 0.6667,
    }


def test_gold_labels_change_no_graph(config, preprocess):
    [before] = preprocess().split("dev")
    write(config.data.dev, record("d", "-", "moon", "falls"))
    [after] = preprocess().split("dev")
    assert before.procedure.tracks != after.procedure.tracks
    assert contents(before.graph) == contents(after.graph)


def test_running_again_builds_only_what_is_missing(preprocess):
    first = preprocess()
    kept, lost, _ = (shard.path for shard in first.shards)
    written = kept.stat().st_mtime_ns
    lost.unlink()
    assert ids(preprocess()) == ids(first)
    assert kept.stat().st_mtime_ns == written


def test_built_shards_need_no_annotator(config, workspace, preprocess, monkeypatch):
    expected = ids(preprocess())
    monkeypatch.setattr(stage, "open_annotator", lambda *_: pytest.fail("opened an annotator"))
    stage.build_shard(config, workspace, 0)
    assert ids(stage.preprocess(config, workspace)) == expected


def test_array_tasks_finish_only_when_every_shard_is_there(
    config, workspace, annotator, monkeypatch
):
    monkeypatch.setattr(stage, "open_annotator", lambda *_: annotator)
    plan = stage.plan_shards(config, workspace)
    for index in (2, 0):
        stage.build_shard(config, workspace, index, plan)
    with pytest.raises(JobError, match="lacks 1 of its 3 shards: train-00001"):
        stage.finish_shards(config, workspace)
    assert not (plan.folder / MANIFEST).exists()
    # A task reads its part from the plan, and never the corpus.
    moved = config.data.train.rename(config.data.train.with_name("moved"))
    stage.build_shard(config, workspace, 1, plan)
    moved.rename(config.data.train)
    assert ids(stage.finish_shards(config, workspace))["train"] == ["a", "b", "c"]


def test_the_fingerprint_follows_content_settings_and_source(
    config, workspace, tmp_path, monkeypatch
):
    def of(changes):
        return stage.plan_shards(with_changes(config, changes), workspace).fingerprint

    first = of({})
    copy = shutil.copy(config.data.dev, tmp_path / "copy.jsonl")
    assert of({"train.seed": 7, "encoder.name": "other", "data.dev": str(copy)}) == first
    others = [of({"data.shard_size": 3}), of({"data.annotator.coreference": "none"})]
    write(copy, record("e"))
    others.append(of({"data.dev": str(copy)}))

    edited = shutil.copytree(PACKAGE / "graph", tmp_path / "package" / "graph")
    monkeypatch.setattr(fingerprint, "PACKAGE", edited.parent)
    monkeypatch.setattr(stage, "source_digest", fingerprint.source_digest.__wrapped__)
    assert of({}) == first
    (edited / "places.py").write_text("# edited")
    assert len({first, *others, of({})}) == 5


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], " holds no procedure"),
        ([record("d"), record("d")], ", line 2.*'d'"),
        ([record("d"), record("e", "lake")], ", line 2.*rain"),
        ([record("d"), "text"], ", line 2"),
        ([{"id": "d", "text": "Rain falls."}], ": procedure 'd' has no labels"),
    ],
)
def test_a_bad_corpus_is_refused_before_anything_is_built(
    config, workspace, preprocess, records, message
):
    write(config.data.dev, *records)
    with pytest.raises(InputError, match=re.escape(str(config.data.dev)) + message):
        preprocess()
    assert not [path for path in workspace.root.rglob("*") if path.is_file()]


def test_a_corpus_that_is_not_there_is_named(config, preprocess):
    config.data.dev.unlink()
    with pytest.raises(InputError, match=r"dev\.jsonl: No such file"):
        preprocess()


@pytest.mark.parametrize("name", ["plan.json", "procedures.jsonl", MANIFEST, "train-00001.h5"])
def test_a_damaged_file_is_named_and_deleting_it_mends_the_shards(preprocess, name):
    first = preprocess()
    expected, damaged = ids(first), first.folder / name
    (first.folder / "dev-00000.h5").unlink()
    damaged.write_bytes(damaged.read_bytes()[:-20])
    with pytest.raises(InputError, match=re.escape(f"{damaged} is damaged") + ".*[Dd]elete it"):
        ids(preprocess())
    damaged.unlink()
    assert ids(preprocess()) == expected


@pytest.mark.parametrize(
    ("task", "file", "found", "recall"),
    [
        ("propara", "propara/grids.v1.dev.json", 0.98, 0.88),
        ("recipes", "recipes/dev.json", 0.87, 0.9),
    ],
)
def test_the_graph_covers_the_real_corpora(
    shared, config, workspace, annotator, task, file, found, recall
):
    dev = shared / "data" / file
    real = Config(data=DataConfig(train=config.data.train, dev=dev, task=task))
    figures = stage.summary(stage.preprocess(real, workspace, annotator))["dev"]
    assert figures["entities_found"] > found
    assert figures["candidate_recall"] > recall
    assert figures["mentions_with_action"] > 0.95
