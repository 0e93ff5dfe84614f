"""What the graph says of each token, seen from one entity."""

import numpy as np

from real_hpc.graph.annotation import Role
from real_hpc.graph.graph import EdgeKind, Match, NodeKind
from real_hpc.model.instance import Indices, Instance, runs

ROLES = len(Role)
# Where each kind of mark starts. Trained models hold one vector for each, in this order.
NAMED = 0  # it names the entity, + how the mention was found
OWN_ROLE = NAMED + len(Match)  # it names the entity, + the mention's role
VERB = OWN_ROLE + ROLES  # it is a verb, + the role that it gives the entity
PARTNER = VERB + ROLES  # it shares a verb with the entity, + its own role
PAIR = PARTNER + ROLES  # the same, + both roles
MARKS = PAIR + ROLES * ROLES


def entity_marks(instance: Instance, with_edges: bool) -> Indices:
    """[K, 3]: (entity, token, mark)."""
    graph = instance.example.graph
    nodes = np.arange(len(graph.node_kinds))
    # Each is: the mentions that see something, the nodes that they see, and the marks.
    sights = [(nodes, nodes, NAMED + graph.node_matches)]
    if with_edges:
        is_argument = graph.edge_kinds == EdgeKind.ARGUMENT
        (action, mention), role = graph.edges[is_argument].T, graph.edge_roles[is_argument, 1]
        sights += [(mention, mention, OWN_ROLE + role), (mention, action, VERB + role)]
        is_shared = graph.edge_kinds == EdgeKind.CO_ARGUMENT
        (own, other), (role, other_role) = (
            both_ways(table[is_shared]).T for table in (graph.edges, graph.edge_roles)
        )
        sights += [
            (own, other, PARTNER + other_role),
            (own, other, PAIR + ROLES * role + other_role),
        ]
    seer, seen, mark = np.concatenate(sights, axis=1)
    kept = graph.node_kinds[seer] == NodeKind.ENTITY
    first, count = token_ranges(instance)[seen[kept]].T
    row, token = runs(first, count).T
    marks = np.stack([graph.node_owners[seer[kept]][row], token, mark[kept][row]], axis=1)
    return np.unique(marks, axis=0)


def token_ranges(instance: Instance) -> Indices:
    """[N, 2]: each node's first token and its number of tokens."""
    node, token = instance.node_tokens.T
    ranges = np.zeros((len(instance.example.graph.node_kinds), 2), dtype=np.int64)
    found, first, count = np.unique(node, return_index=True, return_counts=True)
    ranges[found] = np.stack([token[first], count], axis=1)
    return ranges


def both_ways(pairs: np.ndarray) -> np.ndarray:
    return np.concatenate([pairs, pairs[:, ::-1]])
