"""The entity-action-location graph of one procedure, as arrays."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from real_hpc.corpus.procedure import Procedure

Integers = NDArray[np.int32]


# Shards store the numbers of these enums, so only append to them.
class NodeKind(IntEnum):
    ACTION = 0
    ENTITY = 1
    LOCATION = 2


class Match(IntEnum):
    """How an entity's mention was found."""

    NONE = 0
    EXACT = 1
    LEMMA = 2
    ALIAS = 3
    PRONOUN = 4
    PARTIAL = 5
    COLLECTIVE = 6


class EdgeKind(IntEnum):
    ARGUMENT = 0  # from an action to a mention in one of its arguments
    CO_ARGUMENT = 1  # between mentions in two arguments of one verb
    SAME_ENTITY = 2  # between mentions of one entity


@dataclass(frozen=True, eq=False)
class Graph:
    """N nodes and M undirected edges, each listed once. It never depends on labels."""

    node_spans: Integers  # [N, 2] characters of Procedure.text
    node_kinds: Integers  # [N] NodeKind
    node_steps: Integers  # [N] sentence, from 0
    node_owners: Integers  # [N] index of its entity or its candidate; -1 for an action
    node_matches: Integers  # [N] Match
    edges: Integers  # [M, 2] nodes
    edge_kinds: Integers  # [M] EdgeKind
    edge_roles: Integers  # [M, 2] the Role of each end
    candidates: tuple[str, ...]  # each distinct place, as first written but in the singular


@dataclass(frozen=True, eq=False)
class Example:
    """A procedure with its graph: what a shard holds and a model reads."""

    procedure: Procedure
    graph: Graph
