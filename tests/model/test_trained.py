import json
import shutil

import numpy as np
import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.corpus.procedure import Procedure, Track
from real_hpc.errors import InputError
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.build import build_graph
from real_hpc.graph.graph import Example
from real_hpc.model.batch import collate_targets
from real_hpc.model.chain import Chain
from real_hpc.model.instance import IGNORED, make_targets
from real_hpc.model.prediction import predictions_for
from real_hpc.model.states import STATE_SPACES
from real_hpc.model.storage import load_model, save_model
from real_hpc.stages.staging import models_folder
from tests.tiny_model import JOINT


@pytest.fixture(scope="module")
def example_of(prepared):
    annotator = open_annotator(AnnotatorConfig(), models_folder(prepared))

    def build(sentences, **locations):
        tracks = tuple(map(Track.from_locations, locations.values()))
        procedure = Procedure("p", tuple(sentences), tuple(locations), tracks)
        return Example(procedure, build_graph(procedure, next(annotator.annotate([sentences]))))

    return build


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        assert (one.track, one.location_spans) == (other.track, other.location_spans)
        np.testing.assert_allclose(one.action_confidence, other.action_confidence, atol=1e-5)
        np.testing.assert_allclose(one.location_confidence, other.location_confidence, atol=1e-5)


def test_batched_equals_single(untrained, examples):
    model = untrained("encoder.window=48")
    for example, batched in zip(examples[:12], model.predict(examples[:12]), strict=True):
        assert_same(model.predict([example])[0], batched)


def test_a_reloaded_model_predicts_the_same(untrained, examples, tmp_path):
    model = untrained()
    save_model(model, model.network.encoder, tmp_path / "model")
    moved = shutil.move(tmp_path / "model", tmp_path / "moved")
    assert load_model(moved, "cpu").predict(examples) == model.predict(examples)


@pytest.mark.parametrize(
    "damaged",
    ["model.json", "heads.safetensors", "encoder/model.safetensors", "encoder/config.json"],
)
def test_a_damaged_model_is_refused(untrained, tmp_path, damaged):
    model = untrained()
    save_model(model, model.network.encoder, tmp_path / "model")
    (tmp_path / "model" / damaged).write_text("{cut")
    with pytest.raises(InputError, match=str(tmp_path)):
        load_model(tmp_path / "model")


def test_a_model_from_a_later_release_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade real-hpc"):
        load_model(tmp_path)


@pytest.mark.parametrize("sentences", [["Quickly."], ["Hot soup.", "Cold rain."], ["\u200b"]])
@pytest.mark.parametrize(
    "changes", [(), ("model.self_loops=false",), (*JOINT, "model.decoding=minimum_risk")]
)
def test_a_graph_without_edges_trains_every_parameter(untrained, example_of, sentences, changes):
    example = example_of(sentences, salt="?" * (len(sentences) + 1))
    assert len(example.graph.edges) == 0
    model = untrained(*changes)
    instances = model.instances([example])
    gold = collate_targets([make_targets(instances[0], model.spec)], model.device)
    model.network(*model.inputs(instances), *gold).backward()
    gradients = {name: parameter.grad for name, parameter in model.network.named_parameters()}
    assert [name for name, g in gradients.items() if g is None or not g.isfinite().all()] == []
    assert len(model.predict([example])[0][0].track.actions) == len(sentences)


@pytest.mark.parametrize(("rule", "unmatched"), [("unknown", 0), ("masked", IGNORED)])
def test_gold_places_become_candidates_or_are_set_aside(untrained, example_of, rule, unmatched):
    sentences = ["Pour water into the kettle.", "It boils.", "It is gone."]
    example = example_of(sentences, water=["?", "the kettles", "sky", "-"])
    model = untrained(f"model.unmatched_places={rule}")
    (instance,) = model.instances([example])
    kettle = instance.places.index("kettle")
    assert make_targets(instance, model.spec).places.tolist() == [[0, kettle, unmatched, IGNORED]]
    assert "sky" not in instance.places


def test_without_initial_place_a_track_starts_unknown_or_absent(untrained, examples):
    def starts(model):
        return {p.track.locations[0] for grid in model.predict(examples) for p in grid}

    assert starts(untrained("model.initial_place=false")) <= {"?", "-"}
    assert starts(untrained("model.initial_place=true")) - {"?", "-"}


@pytest.mark.parametrize("keeps", [True, False])
def test_an_ingredient_goes_back_to_unknown_only_if_allowed(untrained, examples, keeps):
    model = untrained("data.task=recipes", f"model.keep_last_place={keeps}")
    [instance] = model.instances(examples[:1])
    takes_part = np.tile([0.0, 99.0], (1, instance.steps, 1))
    places = np.eye(len(instance.places))[None, [1, 1] + [0] * (instance.steps - 1)]
    chain = Chain.of(model.crfs, STATE_SPACES["recipes"])
    [prediction] = predictions_for(instance, takes_part, places, chain, model.spec)
    assert prediction.track.locations[-1] == (instance.places[1] if keeps else "?")


def test_a_temperature_lowers_the_confidence_and_keeps_the_actions(untrained, examples):
    sharp, soft = (untrained(f"model.temperature={t}").predict(examples[:1])[0] for t in (0.1, 10))
    assert [each.track.actions for each in sharp] == [each.track.actions for each in soft]
    assert np.mean(sharp[0].action_confidence) > np.mean(soft[0].action_confidence)


def test_attention_into_each_node_sums_to_one(untrained, examples):
    totals = np.zeros(len(examples[0].graph.node_kinds))
    for _, target, weight in untrained().attention(examples[0]):
        totals[target] += weight
    np.testing.assert_allclose(totals, 1, atol=1e-5)
