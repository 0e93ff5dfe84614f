"""A graph's edges as lines between words.

One word can end several nodes: "atrium" and "left atrium", or an entity that is also a place. A
drawing gives them one anchor, and their parallel edges one line.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from real_hpc.graph.annotation import Role
from real_hpc.graph.graph import EdgeKind, Graph, NodeKind

Attention = Iterable[tuple[int, int, float]]  # source node, target node, weight


class Anchor(NamedTuple):
    step: int
    start: int  # characters
    end: int


class Link(NamedTuple):
    kind: EdgeKind
    one: Anchor
    other: Anchor
    roles: tuple[Role, Role]
    # The share of its attention that `one` gives `other`, and the reverse.
    attention: tuple[float, float] | None


def find_links(graph: Graph, attention: Attention) -> list[Link]:
    anchors = _anchors(graph)
    sizes = Counter(anchors)
    shares: dict[tuple[Anchor, Anchor], float] = defaultdict(float)
    for source, target, weight in attention:
        shares[anchors[target], anchors[source]] += weight / sizes[anchors[target]]
    links: dict[tuple[int, frozenset[Anchor]], Link] = {}
    edges = zip(graph.edges.tolist(), graph.edge_kinds, graph.edge_roles, strict=True)
    for (first, second), kind, (role, other_role) in edges:
        one, other = anchors[first], anchors[second]
        if one != other:
            both_ways = (shares[one, other], shares[other, one]) if shares else None
            link = Link(EdgeKind(kind), one, other, (Role(role), Role(other_role)), both_ways)
            links.setdefault((kind, frozenset((one, other))), link)
    return list(links.values())


def _anchors(graph: Graph) -> list[Anchor]:
    """For each node, the shortest of the nodes that end where it does."""
    starts, ends = graph.node_spans.T.tolist()
    keys = list(zip(ends, (graph.node_kinds == NodeKind.ACTION).tolist(), strict=True))
    latest = {key: start for start, key in sorted(zip(starts, keys, strict=True))}
    steps = graph.node_steps.tolist()
    return [Anchor(step, latest[key], key[0]) for step, key in zip(steps, keys, strict=True)]
