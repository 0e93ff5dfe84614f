"""One example as the indices that the model gathers by, and its gold tracks as targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from real_hpc.corpus.procedure import ABSENT, UNKNOWN
from real_hpc.graph.graph import EdgeKind, Example, Graph, NodeKind
from real_hpc.graph.places import match_place
from real_hpc.model.known_places import with_known_places
from real_hpc.model.spec import ModelSpec
from real_hpc.model.states import states_of
from real_hpc.model.tokens import Tokens

Indices = NDArray[np.int64]
IGNORED = -100


@dataclass(frozen=True)
class Instance:
    """Rows of (owner, step, node) say which nodes stand for an entity or a place at a step."""

    example: Example
    tokens: Tokens
    places: tuple[str, ...]  # the candidates, with `?` first
    place_names: Indices  # [C] see known_places.py
    token_steps: Indices  # [L]
    node_tokens: Indices  # [K, 2] (node, token)
    entity_mentions: Indices  # [K, 3]
    entity_actions: Indices  # [K, 3]
    place_mentions: Indices  # [K, 3]

    @property
    def steps(self) -> int:
        return len(self.example.procedure.sentences)

    @property
    def entities(self) -> int:
        return len(self.example.procedure.entities)


@dataclass(frozen=True)
class Targets:
    states: Indices  # [E, T]
    places: Indices  # [E, T + 1], IGNORED where there is nothing to learn


def make_instance(example: Example, tokens: Tokens, known_places: Sequence[str] = ()) -> Instance:
    graph = example.graph
    places, place_names = with_known_places(graph.candidates, known_places)
    sentence_ends = [end for _, end in example.procedure.sentence_spans[:-1]]
    return Instance(
        example=example,
        tokens=tokens,
        places=places,
        place_names=place_names,
        token_steps=np.searchsorted(sentence_ends, tokens.spans[:, 1]),
        node_tokens=_node_tokens(graph, tokens),
        entity_mentions=_mentions(graph, NodeKind.ENTITY),
        entity_actions=_entity_actions(graph),
        place_mentions=_mentions(graph, NodeKind.LOCATION) + np.array([1, 0, 0]),
    )


def make_targets(instance: Instance, spec: ModelSpec) -> Targets:
    tracks = instance.example.procedure.tracks or ()
    written = {place for track in tracks for place in track.locations}
    target = {place: _place_target(place, instance.places, spec) for place in written}
    places = np.array([[target[place] for place in track.locations] for track in tracks])
    if spec.model.design == "paper" and not spec.model.initial_place:
        places[:, 0] = IGNORED
    return Targets(np.array([states_of(track, spec.scheme) for track in tracks]), places)


def runs(starts: Indices, lengths: Indices) -> Indices:
    """[K, 2]: (i, j) for each i and each j in starts[i] up to starts[i] + lengths[i]."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    within = np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]
    return np.stack([owners, starts[owners] + within], axis=1)


def _place_target(place: str, places: Sequence[str], spec: ModelSpec) -> int:
    if place in (ABSENT, UNKNOWN):
        return IGNORED if place == ABSENT else 0
    if (match := match_place(place, places[1:])) is not None:
        return match + 1
    return IGNORED if spec.model.unmatched_places == "masked" else 0


def _node_tokens(graph: Graph, tokens: Tokens) -> Indices:
    first = np.searchsorted(tokens.spans[:, 1], graph.node_spans[:, 0], side="right")
    end = np.searchsorted(tokens.spans[:, 0], graph.node_spans[:, 1])
    return runs(first, np.maximum(end - first, 0))


def _mentions(graph: Graph, kind: NodeKind) -> Indices:
    nodes = np.flatnonzero(graph.node_kinds == kind)
    return np.stack([graph.node_owners[nodes], graph.node_steps[nodes], nodes], axis=1)


def _entity_actions(graph: Graph) -> Indices:
    actions, mentions = graph.edges[graph.edge_kinds == EdgeKind.ARGUMENT].astype(np.int64).T
    rows = np.stack([graph.node_owners[mentions], graph.node_steps[mentions], actions], axis=1)
    return np.unique(rows[graph.node_kinds[mentions] == NodeKind.ENTITY], axis=0)
