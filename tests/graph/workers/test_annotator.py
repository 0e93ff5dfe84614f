import json

import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.config.loading import load_config, with_changes
from real_hpc.errors import InputError, JobError
from real_hpc.graph.annotation import Frame, Role
from real_hpc.graph.workers.annotator import with_workers
from real_hpc.graph.workers.backends import selected_backends
from real_hpc.stages.fetch import ensure_annotator, ensure_staged
from real_hpc.stages.preprocess import build_shard, plan_shards
from real_hpc.workspace.paths import Workspace
from tests.graph.workers.offline import forbid_the_network
from tests.graph.workers.stand_in import install_workers

EVERY_WORKER = AnnotatorConfig(tagger="flair", frames="allennlp", coreference="allennlp")


@pytest.fixture
def annotate(default_annotator, tmp_path):
    def run(procedures, config=EVERY_WORKER):
        install_workers(config, tmp_path)
        annotator = with_workers(default_annotator, config, tmp_path)
        try:
            return list(annotator.annotate(procedures))
        finally:
            annotator.close()

    return run


def test_answers_land_on_the_right_words_of_the_right_procedure(annotate):
    # More procedures than one batch, and each of its own length.
    found = annotate([["Cold " * n + "rain falls", " ", "Then it stops"] for n in range(40)] + [[]])
    assert len(found) == 41
    assert not found[-1].words
    for n, annotation in enumerate(found[:-1]):
        assert " ".join(word.pos for word in annotation.words[n:]) == "NOUN VERB NOUN PRON VERB"
        assert annotation.frames == [
            Frame(verb, [(Role.PATIENT, range(verb - 1, verb))]) for verb in (n + 1, n + 4)
        ]
        assert annotation.clusters == [[range(n, n + 1), range(n + 3, n + 4)]]


def test_a_long_sentence_keeps_its_frames_and_one_chain_of_mentions(annotate):
    [annotation] = annotate([["rain falls " * 500]])
    rains = [range(n, n + 1) for n in range(0, 1000, 2)]
    assert [frame.arguments for frame in annotation.frames] == [[(Role.PATIENT, r)] for r in rains]
    assert annotation.clusters == [rains]


def test_a_word_that_flair_takes_for_a_noun_loses_its_dependency_frame(annotate, default_annotator):
    sentences = ["The water boiled.", "It evaporates."]
    [before] = default_annotator.annotate([sentences])
    [after] = annotate([sentences], AnnotatorConfig(tagger="flair"))
    assert [frame.verb for frame in before.frames] == [2, 5]
    assert (after.frames, after.clusters) == (before.frames[1:], before.clusters)


def test_the_shipped_definition_names_the_models_that_are_the_default():
    definition = load_config("propara-paper", ["data=propara-paper-annotators"]).data.annotator
    assert selected_backends(definition) == selected_backends(EVERY_WORKER)


@pytest.fixture
def corpus(spacy_model, tmp_path, monkeypatch):
    """A config of two shards, the second of which kills the worker, and an empty workspace."""
    monkeypatch.delenv("HF_HOME")
    forbid_the_network(monkeypatch)
    changes = {"data.annotator": {"coreference": "allennlp", "spacy_model": spacy_model}}
    changes["data.annotator.coreference_model"] = str(tmp_path / "absent.tar.gz")
    for split, entity in (("train", "rain"), ("dev", "poison")):
        record = {"id": split, "sentences": [f"Some {entity} falls."], "entities": [entity]}
        (tmp_path / f"{split}.jsonl").write_text(json.dumps({**record, "locations": [["?", "?"]]}))
        changes[f"data.{split}"] = str(tmp_path / f"{split}.jsonl")
    return with_changes(load_config("sample"), changes), Workspace(tmp_path / "workspace")


def test_a_missing_back_end_is_neither_built_silently_nor_replaced(corpus):
    config, workspace = corpus
    for command in (
        lambda: ensure_staged(config, workspace),
        lambda: ensure_annotator(config.data.annotator, workspace),
        lambda: build_shard(config, workspace, 0),
    ):
        with pytest.raises(InputError, match=r"allennlp environment.*real-hpc fetch"):
            command()
    assert not (workspace.models / "annotators").exists()


def test_a_worker_that_dies_fails_its_shard_alone(corpus):
    config, workspace = corpus
    install_workers(config.data.annotator, workspace.models)
    build_shard(config, workspace, 0)
    with pytest.raises(JobError, match=r"(?s)allennlp worker for clusters.*choked on poison"):
        build_shard(config, workspace, 1)
    assert plan_shards(config, workspace).missing() == [1]
