"""The joint heads, their ensembles, and what they learn from."""

import dataclasses

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.config.loading import load_config
from real_hpc.corpus.procedure import Procedure, Track
from real_hpc.errors import InputError
from real_hpc.graph.graph import NodeKind
from real_hpc.model.batch import collate_targets
from real_hpc.model.instance import make_targets
from real_hpc.model.joint.marks import OWN_ROLE, entity_marks
from real_hpc.model.known_places import common_places, with_known_places
from real_hpc.model.states import states_of
from real_hpc.model.stays import (
    CREATED_IN,
    DESTROYED_IN,
    ENDS,
    MOVED_FROM,
    MOVED_TO,
    NEVER_LEFT,
    stay_ends,
)
from real_hpc.model.storage import load_model, save_model
from real_hpc.stages.train_rank import initial_model
from tests.tiny_model import JOINT


def loss_of(model, instances):
    gold = collate_targets([make_targets(each, model.spec) for each in instances], model.device)
    return model.network(*model.inputs(instances), *gold)


def as_recipe(example):
    """Each ingredient enters at its first place, and takes part wherever something happens."""
    tracks = []
    for track in example.procedure.tracks:
        places = ["-"]
        for place in track.locations[1:]:
            places.append(places[-1] if place == "-" else place)
        moves = Track.from_locations(places).actions
        tracks.append(Track(tuple("O" if move == "NONE" else "E" for move in moves), tuple(places)))
    procedure = dataclasses.replace(example.procedure, tracks=tuple(tracks))
    return dataclasses.replace(example, procedure=procedure)


@given(st.lists(st.sampled_from("-?ab"), min_size=2, max_size=12))
def test_a_stay_ends_where_the_place_changes(places):
    ends = stay_ends(np.array(states_of(Track.from_locations(places), "propara")))
    changes = [t for t in range(1, len(places)) if places[t] != places[t - 1]]
    for position in (t for t, place in enumerate(places) if place != "-"):
        came = max([0, *(t for t in changes if t <= position)])
        expected = [came * ENDS + (CREATED_IN if came and places[came - 1] == "-" else MOVED_TO)]
        left = min((t for t in changes if t > position), default=0)
        how = DESTROYED_IN if places[left] == "-" else MOVED_FROM
        assert ends[position].tolist() == [*expected, left * ENDS + how if left else NEVER_LEFT]


@torch.no_grad()
def test_scores_and_loss_do_not_depend_on_the_batch(untrained, examples):
    model = untrained(*JOINT, "model.known_places=true")
    model.network.eval()
    instances = model.instances(examples[:6])
    together = model.network(*model.inputs(instances))
    counts = [instance.entities for instance in instances]
    for instance, emissions, places in zip(
        instances, *(part.split(counts) for part in together), strict=True
    ):
        alone = model.network(*model.inputs([instance]))
        torch.testing.assert_close(emissions[:, : instance.steps], alone.emissions)
        own = places[:, : instance.steps + 1, :, : len(instance.places)]
        torch.testing.assert_close(own, alone.places)
    total = sum(loss_of(model, [instance]) for instance in instances)
    torch.testing.assert_close(loss_of(model, instances), total)


@pytest.mark.parametrize("task", ["propara", "recipes"])
def test_they_overfit_a_few_paragraphs(tiny, prepared, examples, task):
    chosen = [as_recipe(each) if task == "recipes" else each for each in examples[:3]]
    changes = [*JOINT, f"data.task={task}", "model.width=32", "model.decoding=minimum_risk"]
    model = initial_model(load_config(str(tiny), changes), prepared, chosen)
    instances = model.instances(chosen)
    optimizer = torch.optim.Adam(model.network.heads.parameters(), 1e-2)
    model.network.eval()
    for _ in range(80):
        optimizer.zero_grad()
        loss_of(model, instances).backward()
        optimizer.step()
    for instance, predictions in zip(instances, model.predict(chosen), strict=True):
        slots = make_targets(instance, model.spec).places.tolist()
        wanted = [tuple(instance.places[s] if s >= 0 else "-" for s in row) for row in slots]
        assert [prediction.track.locations for prediction in predictions] == wanted
        assert min(min(prediction.action_confidence) for prediction in predictions) > 0.5


@torch.no_grad()
def test_an_ensemble_is_the_mean_of_its_members_and_is_one_folder(untrained, examples, tmp_path):
    model = untrained(*JOINT, "model.members=3", "model.known_places=true")
    text, batch = model.inputs(model.instances(examples[:2]))
    encoded = model.network.eval().encode(text)
    each = [member(encoded, batch).emissions for member in model.network.heads.members]
    assert not torch.allclose(each[0], each[1])
    torch.testing.assert_close(model.network(text, batch).emissions, sum(each) / 3)

    save_model(model, model.network.encoder, tmp_path / "model")
    reloaded = load_model(tmp_path / "model", "cpu")
    assert reloaded.spec.known_places == model.spec.known_places != ()
    assert reloaded.predict(examples[:8]) == model.predict(examples[:8])


def test_without_the_graph_only_mentions_are_marked(untrained, examples):
    (instance,) = untrained(*JOINT).instances(examples[:1])
    graph = instance.example.graph
    named = {
        (graph.node_owners[node], token)
        for node, token in instance.node_tokens.tolist()
        if graph.node_kinds[node] == NodeKind.ENTITY
    }
    bare, full = entity_marks(instance, with_edges=False), entity_marks(instance, with_edges=True)
    assert {(entity, token) for entity, token, _ in bare.tolist()} == named
    assert bare.tolist() == full[full[:, 2] < OWN_ROLE].tolist() != full.tolist()


def test_known_places_are_the_common_ones_and_join_those_of_the_text():
    def cooked_in(*places):
        return Procedure("p", ("Cook.",), ("x",), (Track.from_locations(["-", *places]),))

    training = [cooked_in("oven", "pan", "?")] * 4 + [cooked_in("pans")] * 3
    known = common_places([*training, cooked_in("wok", "wok", "wok")])
    assert known == ("oven", "pan")
    places, names = with_known_places(["sink", "Pans"], known)
    assert (places, names.tolist()) == (("?", "sink", "pan", "oven"), [1, 0, 3, 2])


@pytest.mark.parametrize(
    ("preset", "override", "cause"),
    [
        ("propara", "model.residual=true", "residual is a setting of the paper design"),
        ("propara", "model.graph_for_state=false", "share one graph"),
        ("propara", "model.heads=3", "multiple of heads"),
        ("propara-paper", "model.known_places=true", "of the joint design"),
        ("recipes-paper", "model.decoding=minimum_risk", "needs model.design=joint"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(preset, override, cause):
    with pytest.raises(InputError, match=cause):
        load_config(preset, [override])
