"""Examples as flat arrays with offsets, which is how a shard stores them."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from real_hpc.corpus.procedure import Procedure, Track
from real_hpc.graph.graph import Example, Graph

Arrays = Mapping[str, NDArray[Any]]

# Each array of a graph: the offsets that divide it, and the shape of one row.
_GRAPH_ARRAYS = {
    "node_spans": ("node_offsets", (2,)),
    "node_kinds": ("node_offsets", ()),
    "node_steps": ("node_offsets", ()),
    "node_owners": ("node_offsets", ()),
    "node_matches": ("node_offsets", ()),
    "edges": ("edge_offsets", (2,)),
    "edge_kinds": ("edge_offsets", ()),
    "edge_roles": ("edge_offsets", (2,)),
}
ARRAY_NAMES = (
    *_GRAPH_ARRAYS,
    "node_offsets",
    "edge_offsets",
    "procedures",
    "procedure_offsets",
    "candidates",
    "candidate_offsets",
)


def pack(examples: Sequence[Example]) -> Arrays:
    graphs = [example.graph for example in examples]
    procedures = [encode_procedure(example.procedure) for example in examples]
    candidates = [json.dumps(graph.candidates).encode() for graph in graphs]
    arrays: dict[str, NDArray[Any]] = {
        "procedures": np.frombuffer(b"".join(procedures), np.uint8),
        "procedure_offsets": _offsets(procedures),
        "candidates": np.frombuffer(b"".join(candidates), np.uint8),
        "candidate_offsets": _offsets(candidates),
        "node_offsets": _offsets([graph.node_kinds for graph in graphs]),
        "edge_offsets": _offsets([graph.edge_kinds for graph in graphs]),
    }
    for name, (_, row) in _GRAPH_ARRAYS.items():
        parts = [getattr(graph, name) for graph in graphs]
        arrays[name] = np.concatenate([np.empty((0, *row), np.int32), *parts], dtype=np.int32)
    return arrays


def unpack(arrays: Arrays, index: int) -> Example:
    def part(name: str, offsets: str) -> NDArray[Any]:
        return arrays[name][arrays[offsets][index] : arrays[offsets][index + 1]].copy()

    graph = Graph(
        **{name: part(name, offsets) for name, (offsets, _) in _GRAPH_ARRAYS.items()},
        candidates=tuple(json.loads(part("candidates", "candidate_offsets").tobytes())),
    )
    return Example(decode_procedure(part("procedures", "procedure_offsets").tobytes()), graph)


def encode_procedure(procedure: Procedure) -> bytes:
    """One line of JSON. HDF5's own strings cannot hold a NUL."""
    record = {**vars(procedure), "other_fields": dict(procedure.other_fields)}
    return json.dumps(record, default=vars, separators=(",", ":")).encode() + b"\n"


def decode_procedure(line: bytes) -> Procedure:
    record = json.loads(line)
    if record["tracks"] is not None:
        record["tracks"] = tuple(
            Track(tuple(track["actions"]), tuple(track["locations"])) for track in record["tracks"]
        )
    return Procedure(**record | {key: tuple(record[key]) for key in ("sentences", "entities")})


def _offsets(parts: Sequence[Any]) -> NDArray[np.int64]:
    return np.fromiter(accumulate(map(len, parts), initial=0), np.int64)
