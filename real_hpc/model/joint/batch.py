"""Several instances as the indices that the joint heads gather by.

Shapes: B paragraphs of at most L tokens, T steps and C places, holding N nodes and E entities in
all. A view is one entity's own copy of its paragraph's tokens, so the views have E x L rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from real_hpc.graph.graph import EdgeKind, NodeKind
from real_hpc.model.instance import Instance
from real_hpc.model.joint.marks import ROLES, both_ways, entity_marks, token_ranges

NODE_LENGTHS = 6  # words; longer nodes share the last type
NODE_TYPES = len(NodeKind) * NODE_LENGTHS
EDGE_TYPES = len(EdgeKind) * ROLES * ROLES
NO_PLACE = -1


@dataclass(frozen=True)
class JointBatch:
    token_counts: Tensor  # [B]
    token_steps: Tensor  # [B, L], T for padding
    node_tokens: Tensor  # [K, 2] (node, token)
    node_types: Tensor  # [N]
    edges: Tensor  # [2M, 3] (source, target, type)
    marks: Tensor  # [K, 2] (row of the views, mark)
    entity_paragraphs: Tensor  # [E]
    entity_slots: Tensor  # [E] its number within its paragraph
    entity_steps: Tensor  # [E]
    place_names: Tensor  # [B, C] as in Instance, or NO_PLACE for padding
    place_nodes: Tensor  # [K, 2] (row of [B, C], node)
    # Each entity with each mention of a place: [K, 6]
    # (entity, step, place, node, the rows of the views at which the mention starts and ends)
    sightings: Tensor
    most_steps: int
    most_entities: int


def collate_views(
    instances: Sequence[Instance], device: torch.device, with_edges: bool
) -> JointBatch:
    length = max(1, *(len(instance.tokens.ids) for instance in instances))
    steps = max(instance.steps for instance in instances)
    places = max(len(instance.places) for instance in instances)
    parts: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    first_entity = first_node = 0
    for paragraph, instance in enumerate(instances):
        graph, text = instance.example.graph, instance.example.procedure.text
        words = np.array([len(text[a:b].split()) for a, b in graph.node_spans.tolist()], dtype=int)
        roles = both_ways(graph.edge_roles)
        edge_types = (np.tile(graph.edge_kinds, 2) * ROLES + roles[:, 0]) * ROLES + roles[:, 1]
        entity, token, mark = entity_marks(instance, with_edges).T
        place, _, node = instance.place_mentions.T
        own = {
            "token_counts": np.array([max(1, len(instance.tokens.ids))]),
            "token_steps": _padded(instance.token_steps, length, steps),
            "node_tokens": instance.node_tokens + np.array([first_node, paragraph * length]),
            "node_types": graph.node_kinds * NODE_LENGTHS + np.minimum(words, NODE_LENGTHS - 1),
            "edges": np.column_stack([both_ways(graph.edges) + first_node, edge_types]),
            "marks": np.column_stack([(first_entity + entity) * length + token, mark]),
            "entity_paragraphs": np.full(instance.entities, paragraph),
            "entity_slots": np.arange(instance.entities),
            "entity_steps": np.full(instance.entities, instance.steps),
            "place_names": _padded(instance.place_names, places, NO_PLACE),
            "place_nodes": np.column_stack([paragraph * places + place, first_node + node]),
            "sightings": _sightings(instance, first_entity, first_node, length),
        }
        for name, part in own.items():
            parts[name].append(part)
        first_entity += instance.entities
        first_node += len(graph.node_kinds)
    tensors = {
        name: torch.from_numpy(np.concatenate(part).astype(np.int64)).to(device)
        for name, part in parts.items()
    }
    most_entities = max(instance.entities for instance in instances)
    return JointBatch(**tensors, most_steps=steps, most_entities=most_entities)


def summed(rows: Tensor, cells: Tensor, count: int) -> Tensor:
    """[K, d] into [count, d]."""
    return rows.new_zeros(count, rows.shape[1]).index_add(0, cells, rows)


def averaged(rows: Tensor, cells: Tensor, count: int, weights: Tensor | None = None) -> Tensor:
    """[K, d] into [count, d]. A cell without members is the zero vector."""
    weights = rows.new_ones(len(rows), 1) if weights is None else weights
    return summed(rows * weights, cells, count) / summed(weights, cells, count).clamp(min=1e-6)


def _padded(row: np.ndarray, length: int, padding: int) -> np.ndarray:
    return np.concatenate([row, np.full(length - len(row), padding)])[None]


def _sightings(instance: Instance, first_entity: int, first_node: int, length: int) -> np.ndarray:
    place, step, node = np.tile(instance.place_mentions, (instance.entities, 1)).T
    entity = first_entity + np.arange(instance.entities).repeat(len(instance.place_mentions))
    first, count = token_ranges(instance)[node].T
    start = entity * length + first
    end = start + np.maximum(count - 1, 0)
    return np.column_stack([entity, step, place, first_node + node, start, end])
