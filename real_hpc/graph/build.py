"""From a procedure and its annotation to the graph of section 3.1."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from real_hpc.corpus.procedure import Procedure
from real_hpc.graph.annotation import Annotation, Frame, Role
from real_hpc.graph.graph import EdgeKind, Graph, Integers, NodeKind
from real_hpc.graph.mentions import Mention, find_mentions
from real_hpc.graph.places import find_places

# Ordinary paragraphs lie within both, and a very long one then grows linearly.
ARGUMENT_REACH = 64  # words from the verb
SAME_ENTITY_REACH = 16  # later mentions

_Edges = dict[tuple[int, int], tuple[int, int, int]]  # the ends, to the kind and their roles


def build_graph(procedure: Procedure, annotation: Annotation) -> Graph:
    words = annotation.words
    places, candidates = find_places(words)
    by_kind = {
        NodeKind.ACTION: _actions(annotation),
        NodeKind.ENTITY: find_mentions(procedure.entities, annotation),
        NodeKind.LOCATION: places,
    }
    # In the order of the text: first word, stop, kind, owner, match, skipped characters.
    nodes = sorted(
        (first, stop, kind, owner, match, skipped)
        for kind, mentions in by_kind.items()
        for first, stop, owner, match, skipped in mentions
    )
    edges = _same_entity_edges(nodes)
    _add_frame_edges(edges, nodes, annotation.frames)
    rows = [
        (words[first].start + skipped, words[stop - 1].end, words[first].step, kind, owner, match)
        for first, stop, kind, owner, match, skipped in nodes
    ]
    table = _table(rows, 6)
    labels = _table(list(edges.values()), 3)
    return Graph(
        node_spans=table[:, :2].copy(),
        node_steps=table[:, 2].copy(),
        node_kinds=table[:, 3].copy(),
        node_owners=table[:, 4].copy(),
        node_matches=table[:, 5].copy(),
        edges=_table(list(edges), 2),
        edge_kinds=labels[:, 0].copy(),
        edge_roles=labels[:, 1:].copy(),
        candidates=candidates,
    )


def _actions(annotation: Annotation) -> list[Mention]:
    """Each verb, with the verb or auxiliary just before it: "is buried"."""
    words = annotation.words
    verbs = {index for index, word in enumerate(words) if word.pos == "VERB"}
    verbs.update(frame.verb for frame in annotation.frames)
    actions: list[Mention] = []
    for verb in sorted(verbs, reverse=True):
        if actions and actions[-1].first == verb:
            continue
        before = words[verb - 1]
        is_pair = verb > 0 and before.step == words[verb].step and before.pos in ("VERB", "AUX")
        actions.append(Mention(verb - is_pair, verb + 1, -1))
    return actions


def _same_entity_edges(nodes: Sequence[Sequence[int]]) -> _Edges:
    mentions = defaultdict(list)
    for node, (_, _, kind, owner, _, _) in enumerate(nodes):
        if kind == NodeKind.ENTITY:
            mentions[owner].append(node)
    label = (EdgeKind.SAME_ENTITY, Role.NONE, Role.NONE)
    return {
        (node, later): label
        for group in mentions.values()
        for place, node in enumerate(group, 1)
        for later in group[place : place + SAME_ENTITY_REACH]
    }


def _add_frame_edges(
    edges: _Edges, nodes: Sequence[Sequence[int]], frames: Sequence[Frame]
) -> None:
    # A mention lies where its last word does, so "melted butter" is where "butter" is.
    lasts = sorted((each[1] - 1, n) for n, each in enumerate(nodes) if each[2] != NodeKind.ACTION)
    last_words, mention_nodes = [last for last, _ in lasts], [node for _, node in lasts]
    action_of = {
        word: node
        for node, (first, stop, kind, _, _, _) in enumerate(nodes)
        if kind == NodeKind.ACTION
        for word in range(first, stop)
    }

    for verb, arguments in frames:
        action = action_of[verb]
        earlier: dict[int, Role] = {}
        for role, span in arguments:
            start = bisect_left(last_words, max(span.start, verb - ARGUMENT_REACH))
            stop = bisect_left(last_words, min(span.stop, verb + ARGUMENT_REACH))
            mentions = [node for node in mention_nodes[start:stop] if node not in earlier]
            for node in mentions:
                edges.setdefault((action, node), (EdgeKind.ARGUMENT, Role.NONE, role))
                for other, other_role in earlier.items():
                    if other < node:
                        edges.setdefault((other, node), (EdgeKind.CO_ARGUMENT, other_role, role))
                    else:
                        edges.setdefault((node, other), (EdgeKind.CO_ARGUMENT, role, other_role))
            earlier.update(dict.fromkeys(mentions, role))


def _table(rows: Sequence[Sequence[int]], width: int) -> Integers:
    return np.fromiter(chain.from_iterable(rows), np.int32, len(rows) * width).reshape(-1, width)
