"""A graph in the words of its text, for assertions that can be read."""

import numpy as np

from real_hpc.graph.annotation import Role
from real_hpc.graph.graph import EdgeKind, Match, NodeKind


class Reading:
    def __init__(self, procedure, graph):
        self.procedure, self.graph = procedure, graph
        self.texts = [procedure.text[start:end] for start, end in graph.node_spans]

    def nodes(self, kind):
        return np.flatnonzero(self.graph.node_kinds == kind).tolist()

    @property
    def actions(self):
        return [self.texts[node] for node in self.nodes(NodeKind.ACTION)]

    def mentions(self, entity):
        """The text, the step and the match of each."""
        graph, owner = self.graph, self.procedure.entities.index(entity)
        return [
            (self.texts[node], graph.node_steps[node], Match(graph.node_matches[node]).name.lower())
            for node in self.nodes(NodeKind.ENTITY)
            if graph.node_owners[node] == owner
        ]

    def edges(self, kind):
        return {
            (self.texts[one], self.texts[other])
            for one, other in self.graph.edges[self.graph.edge_kinds == kind]
        }

    def roles(self, action):
        graph = self.graph
        chosen = graph.edge_kinds == EdgeKind.ARGUMENT
        return {
            self.texts[mention]: Role(role).name.lower()
            for (verb, mention), (_, role) in zip(
                graph.edges[chosen], graph.edge_roles[chosen], strict=True
            )
            if self.texts[verb] == action
        }


def contents(graph):
    return {name: np.asarray(value).tolist() for name, value in vars(graph).items()}
