"""The modules against the paper's equations, written out in plain tensor algebra."""

import itertools

import numpy as np
import pytest
import torch
from torch.nn import functional

from real_hpc.config.experiment import ModelConfig
from real_hpc.graph.graph import EdgeKind, NodeKind
from real_hpc.model.batch import collate_targets
from real_hpc.model.graph_attention import GraphAttention
from real_hpc.model.instance import IGNORED, make_targets


def attention_heads(layer, nodes, neighbours):
    """Equations 1 and 2, and the sum inside equations 3 and 4: one [N, d] per head."""
    sums = []
    for k, weight in enumerate(layer.lin.weight.chunk(layer.heads)):
        a = torch.cat([layer.att_dst[0, k], layer.att_src[0, k]])
        projected, rows = nodes @ weight.T, []
        for i, around in enumerate(neighbours):
            e = torch.tensor([a @ torch.cat([projected[i], projected[j]]) for j in around])
            rows.append(functional.leaky_relu(e, 0.2).softmax(0) @ projected[around])
        sums.append(torch.stack(rows))
    return sums


@pytest.mark.parametrize("self_loops", [True, False])
@pytest.mark.parametrize("links", [[(0, 1), (1, 2), (1, 3), (2, 3)], []])
@torch.no_grad()
def test_the_gat_is_equations_1_to_4(links, self_loops):
    torch.manual_seed(0)
    gat = GraphAttention(ModelConfig(width=6, self_loops=self_loops))
    nodes = torch.randn(5, 6) * 3  # node 4 is always isolated
    directed = [*links, *(link[::-1] for link in links)]
    neighbours = [[j for j, to in directed if to == i] + [i] * self_loops for i in range(5)]

    first = torch.cat([s.sigmoid() for s in attention_heads(gat.first, nodes, neighbours)], dim=1)
    second = torch.stack(attention_heads(gat.second, first, neighbours)).mean(0).sigmoid()

    edges = torch.tensor(directed, dtype=torch.long).reshape(-1, 2).T
    torch.testing.assert_close(gat(nodes, edges), second)


@torch.no_grad()
def test_a_start_near_the_identity_carries_a_node_through_both_sigmoids():
    torch.manual_seed(0)
    nodes, no_edges = torch.randn(200, 256) * 0.2, torch.zeros(2, 0, dtype=torch.long)
    usual, ours = (GraphAttention(ModelConfig(identity_gain=g))(nodes, no_edges) for g in (0, 8))
    assert ours.std(0).mean() > 10 * usual.std(0).mean()
    assert torch.corrcoef(torch.stack([nodes.flatten(), ours.flatten()]))[0, 1] > 0.8
    assert ours.mean(0).sub(0.5).abs().max() < 0.1


@pytest.mark.parametrize("before", [True, False])
def test_dropout_falls_on_one_side_of_the_graph(untrained, examples, before):
    model = untrained(f"model.dropout_before_graph={before}", "model.sentence_input=false")
    heads, seen = model.network.train().heads, {}
    heads.states.lstm.register_forward_pre_hook(lambda _, given: seen.update(steps=given[0]))
    text, batch = model.inputs(model.instances(examples[:4]))
    tokens = heads.contextual_tokens(model.network.encode(text), batch)
    nodes = torch.ones_like(batch.nodes(tokens))
    heads.states(nodes, tokens, batch)
    assert bool((tokens == 0).any()) == before
    assert (seen["steps"].max().item() == 1) == before
    assert heads.locations(nodes, batch).equal(heads.locations(nodes, batch)) == before


def mean_or_zero(nodes, chosen):
    return nodes[sorted(set(chosen))].mean(0) if len(chosen) else torch.zeros(nodes.shape[1])


def mentions(graph, kind, owner, step):
    wanted = (graph.node_kinds == kind) & (graph.node_owners == owner) & (graph.node_steps == step)
    return np.flatnonzero(wanted).tolist()


@torch.no_grad()
def test_the_state_input_is_equation_5(untrained, examples):
    model = untrained()
    for example in examples[:8]:
        _, batch = model.inputs(model.instances([example]))
        graph = example.graph
        nodes = torch.randn(len(graph.node_kinds), 4)
        arguments = graph.edges[graph.edge_kinds == EdgeKind.ARGUMENT].tolist()
        entities, actions = batch.entity_mentions(nodes), batch.entity_actions(nodes)
        for entity, step in np.ndindex(entities.shape[:2]):
            own = mentions(graph, NodeKind.ENTITY, entity, step)
            verbs = [verb for verb, mention in arguments if mention in own]
            torch.testing.assert_close(entities[entity, step], mean_or_zero(nodes, own))
            torch.testing.assert_close(actions[entity, step], mean_or_zero(nodes, verbs))


def as_torch_lstm(predictor, width):
    """The same weights in torch's own BiLSTM, whose gates come in another order."""
    inputs = [predictor.from_entity, predictor.from_place, predictor.from_product]
    joined = torch.cat([layer.weight for layer in inputs if layer], dim=1)
    lstm = torch.nn.LSTM(joined.shape[1], width // 2, bidirectional=True)
    for way, suffix in enumerate(["_l0", "_l0_reverse"]):
        ours = {
            "weight_ih": joined.chunk(2)[way],
            "weight_hh": predictor.recurrent[way].T,
            "bias_ih": predictor.from_entity.bias.chunk(2)[way],
            "bias_hh": torch.zeros(2 * width),
        }
        for name, value in ours.items():
            admit, keep, show, update = value.chunk(4)
            getattr(lstm, name + suffix).copy_(torch.cat([admit, keep, update, show]))
    return lstm


@pytest.mark.parametrize("product", [False, True])
@torch.no_grad()
def test_the_factored_predictor_is_a_bilstm_over_equation_7(untrained, examples, product):
    model = untrained(f"model.location_product={product}")
    predictor, graph = model.network.eval().heads.locations, examples[0].graph
    _, batch = model.inputs(model.instances(examples[:1]))
    nodes = torch.randn(len(graph.node_kinds), 16)
    lstm, steps = as_torch_lstm(predictor, 16), range(-1, len(examples[0].procedure.sentences))

    def sequence(kind, owner):
        return torch.stack([mean_or_zero(nodes, mentions(graph, kind, owner, t)) for t in steps])

    places = [predictor.unknown.expand(len(steps), -1)]
    places += [sequence(NodeKind.LOCATION, place) for place in range(len(graph.candidates))]
    for entity, got in enumerate(predictor(nodes, batch)):
        own = sequence(NodeKind.ENTITY, entity)
        inputs = [torch.cat([own, place, *[own * place] * product], dim=1) for place in places]
        scores = torch.stack([lstm(x)[0] @ predictor.output.flatten() for x in inputs], dim=1)
        torch.testing.assert_close(got, scores.log_softmax(1))


@torch.no_grad()
def test_the_loss_is_equations_6_8_and_9(untrained, examples):
    model = untrained("model.location_weight=0.25")
    heads = model.network.eval().heads
    crf = heads.states.crf
    (instance,) = model.instances([min(examples, key=lambda e: len(e.procedure.sentences))])
    states, places = collate_targets([make_targets(instance, model.spec)], model.device)
    scores = model.network(*model.inputs([instance]))

    def path_score(emissions, path):
        total = crf.start_transitions[path[0]] + crf.end_transitions[path[-1]]
        total = total + sum(emissions[t, state] for t, state in enumerate(path))
        return total + sum(crf.transitions[a, b] for a, b in itertools.pairwise(path))

    expected, paths = 0, list(itertools.product(range(6), repeat=instance.steps))
    for entity, emissions in enumerate(scores.emissions):
        normaliser = torch.stack([path_score(emissions, path) for path in paths]).logsumexp(0)
        state_loss = normaliser - path_score(emissions, states[entity])
        gold = [(t, place) for t, place in enumerate(places[entity]) if place != IGNORED]
        location_loss = -sum(scores.places[entity, t, place] for t, place in gold)
        expected += (state_loss + 0.25 * location_loss) / instance.steps
    torch.testing.assert_close(model.network(*model.inputs([instance]), states, places), expected)


@pytest.mark.parametrize(("state", "location"), [(False, True), (True, False), (False, False)])
def test_an_ablated_head_does_not_depend_on_the_gat(untrained, examples, state, location):
    model = untrained(f"model.graph_for_state={state}", f"model.graph_for_location={location}")
    scores = model.network(*model.inputs(model.instances(examples[:2])))
    gat = model.network.heads.graph
    assert (gat is None) == (not state and not location)
    for output, uses_graph in zip(scores, (state, location), strict=True) if gat else ():
        (gradient,) = torch.autograd.grad(
            output.exp()[..., 0].sum(), gat.first.lin.weight, retain_graph=True, allow_unused=True
        )
        assert (gradient is not None) == uses_graph
