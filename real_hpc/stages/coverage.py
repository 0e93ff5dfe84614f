"""How much of a corpus its graphs hold: what bounds the accuracy of any model over them."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from real_hpc.corpus.procedure import ABSENT, UNKNOWN
from real_hpc.graph.graph import EdgeKind, Example, NodeKind
from real_hpc.graph.places import match_place
from real_hpc.scoring.document import normal_place


def coverage(examples: Iterable[Example]) -> dict[str, int | float | None]:
    """Counts, then shares. A share of nothing is None."""
    total: Counter[str] = Counter()
    for example in examples:
        total.update(_counts(example))

    def share(part: str, whole: str) -> float | None:
        return round(total[part] / total[whole], 4) if total[whole] else None

    counted = ("procedures", "sentences", "entities", "nodes", "edges", "candidates")
    return {
        **{name: total[name] for name in counted},
        "entities_found": share("found", "entities"),
        "mentions_with_action": share("joined", "mentions"),
        "candidate_recall": share("exact", "places"),
        "candidate_recall_near": share("near", "places"),
    }


def _counts(example: Example) -> dict[str, int]:
    procedure, graph = example.procedure, example.graph
    mentions = np.flatnonzero(graph.node_kinds == NodeKind.ENTITY)
    arguments = graph.edges[graph.edge_kinds == EdgeKind.ARGUMENT, 1]
    # A place counts once for each stay, however many steps that lasts.
    places = [
        place
        for track in procedure.tracks or ()
        for before, place in zip((None, *track.locations), track.locations, strict=False)
        if place not in (before, ABSENT, UNKNOWN)
    ]
    offered = set(map(normal_place, graph.candidates))
    return {
        "procedures": 1,
        "sentences": len(procedure.sentences),
        "entities": len(procedure.entities),
        "nodes": len(graph.node_kinds),
        "edges": len(graph.edges),
        "candidates": len(graph.candidates),
        "found": len(set(graph.node_owners[mentions].tolist())),
        "mentions": len(mentions),
        "joined": int(np.isin(mentions, arguments).sum()),
        "places": len(places),
        "exact": sum(normal_place(place) in offered for place in places),
        "near": sum(match_place(place, graph.candidates) is not None for place in places),
    }
