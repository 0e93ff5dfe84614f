"""Several instances as one disconnected graph.

Shapes: B paragraphs of at most L tokens and T steps, holding N nodes, E entities and C candidate
places in all. P pairs join each entity with each candidate of its own paragraph.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from real_hpc.model.instance import IGNORED, Indices, Instance, Targets, runs


@dataclass(frozen=True)
class Pool:
    """Averages rows of a matrix into cells. A cell without members is the zero vector."""

    cells: Tensor  # [K]
    members: Tensor  # [K]
    shape: tuple[int, ...]

    def __call__(self, rows: Tensor) -> Tensor:
        size = int(np.prod(self.shape))
        sums = rows.new_zeros(size, rows.shape[1])
        sums = sums.index_add(0, self.cells, rows.index_select(0, self.members))
        counts = rows.new_zeros(size).index_add(0, self.cells, rows.new_ones(len(self.cells)))
        return (sums / counts.clamp(min=1)[:, None]).view(*self.shape, rows.shape[1])


@dataclass(frozen=True)
class Batch:
    token_counts: Tensor  # [B]
    nodes: Pool  # tokens to [N]
    sentences: Pool  # tokens to [B, T]
    edges: Tensor  # [2, 2M], both directions
    entity_mentions: Pool  # nodes to [E, T]
    entity_actions: Pool  # nodes to [E, T]
    place_mentions: Pool  # nodes to [C, T]
    entity_paragraphs: Tensor  # [E]
    entity_steps: Tensor  # [E]
    place_steps: Tensor  # [C]
    place_slots: Tensor  # [C] its number within its paragraph; 0 is `?`
    pairs: Tensor  # [P, 2] (entity, place)
    meetings: Tensor  # [K, 2] (pair, step) wherever both are mentioned
    most_places: int


def collate(instances: Sequence[Instance], device: torch.device) -> Batch:
    def tensor(array: Indices) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array, dtype=np.int64)).to(device)

    graphs = [instance.example.graph for instance in instances]
    tokens = np.array([max(1, len(instance.tokens.ids)) for instance in instances])
    steps = np.array([instance.steps for instance in instances])
    nodes = np.array([len(graph.node_kinds) for graph in graphs])
    entities = np.array([instance.entities for instance in instances])
    places = np.array([len(instance.places) for instance in instances])
    paragraphs, zeros = np.arange(len(instances)), np.zeros_like(steps)
    first_tokens, longest = paragraphs * tokens.max(), int(steps.max())

    def by_step(rows: Indices, owners: int) -> Pool:
        cells = rows[:, 0] * longest + rows[:, 1]
        return Pool(tensor(cells), tensor(rows[:, 2]), (int(owners), longest))

    def mentions(rows: list[Indices], owners: Indices) -> Indices:
        return _joined(rows, _starts(owners), zeros, _starts(nodes))

    entity_mentions = mentions([instance.entity_mentions for instance in instances], entities)
    entity_actions = mentions([instance.entity_actions for instance in instances], entities)
    place_mentions = mentions([instance.place_mentions for instance in instances], places)
    node_tokens = _joined([i.node_tokens for i in instances], _starts(nodes), first_tokens)
    sentence_tokens = _joined(
        [_token_rows(instance) for instance in instances], paragraphs, zeros, first_tokens
    )
    edges = _joined([graph.edges for graph in graphs], _starts(nodes), _starts(nodes))
    entity_paragraphs = np.repeat(paragraphs, entities)
    place_slots = runs(zeros, places)[:, 1]
    pairs = runs(_starts(places)[entity_paragraphs], places[entity_paragraphs])
    entity_named = _named(entity_mentions, entities.sum(), longest)
    place_named = _named(place_mentions, places.sum(), longest) | (place_slots == 0)[:, None]
    return Batch(
        token_counts=tensor(tokens),
        nodes=Pool(tensor(node_tokens[:, 0]), tensor(node_tokens[:, 1]), (int(nodes.sum()),)),
        sentences=by_step(sentence_tokens, len(instances)),
        edges=tensor(np.concatenate([edges, edges[:, ::-1]]).T),
        entity_mentions=by_step(entity_mentions, entities.sum()),
        entity_actions=by_step(entity_actions, entities.sum()),
        place_mentions=by_step(place_mentions, places.sum()),
        entity_paragraphs=tensor(entity_paragraphs),
        entity_steps=tensor(steps[entity_paragraphs]),
        place_steps=tensor(np.repeat(steps, places)),
        place_slots=tensor(place_slots),
        pairs=tensor(pairs),
        meetings=tensor(np.argwhere(entity_named[pairs[:, 0]] & place_named[pairs[:, 1]])),
        most_places=int(places.max()),
    )


def collate_targets(targets: Sequence[Targets], device: torch.device) -> tuple[Tensor, Tensor]:
    """States [E, T] and places [E, T + 1]."""

    def stacked(arrays: list[Indices], padding: int) -> Tensor:
        rows = [row for array in arrays for row in torch.from_numpy(array)]
        return torch.nn.utils.rnn.pad_sequence(rows, True, padding).to(device)

    return stacked([t.states for t in targets], 0), stacked([t.places for t in targets], IGNORED)


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices from shortest to longest, in groups whose padded size stays within `budget`."""
    group: list[int] = []
    for index in np.argsort(lengths, kind="stable").tolist():
        if group and (len(group) + 1) * lengths[index] > budget:
            yield group
            group = []
        group.append(index)
    if group:
        yield group


def _starts(sizes: Indices) -> Indices:
    return np.cumsum(sizes) - sizes


def _joined(rows: Sequence[np.ndarray], *column_offsets: Indices) -> Indices:
    """Each paragraph's rows, renumbered for the batch."""
    offsets = np.stack(column_offsets, axis=1)
    return np.concatenate(rows) + np.repeat(offsets, [len(part) for part in rows], axis=0)


def _token_rows(instance: Instance) -> Indices:
    steps = instance.token_steps
    return np.stack([np.zeros_like(steps), steps, np.arange(len(steps))], axis=1)


def _named(mentions: Indices, owners: int, steps: int) -> np.ndarray:
    named = np.zeros((owners, steps), dtype=bool)
    named[mentions[:, 0], mentions[:, 1]] = True
    return named
