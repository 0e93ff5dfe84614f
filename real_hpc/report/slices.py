"""The multi-verb and implicit slices of the paper's section 4.5. docs/paper.md defines them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from real_hpc.corpus.procedure import Procedure
from real_hpc.graph.graph import Example, NodeKind
from real_hpc.report.boards import Entry, resample, spread
from real_hpc.report.mistakes import is_named
from real_hpc.report.rescoring import Scored
from real_hpc.report.statistics import Tallies, measures_of
from real_hpc.scoring.printing import MEASURES
from real_hpc.workspace.records import Record

# By paragraph: entities, each with the index of a sentence. No paragraph is without one.
Slice = Mapping[str, Sequence[tuple[str, int]]]


class Sliced(NamedTuple):
    entry: Entry
    summary: Record


def multi_verb(examples: Iterable[Example]) -> Slice:
    pairs = {}
    for example in examples:
        graph, procedure = example.graph, example.procedure
        verbs = Counter(graph.node_steps[graph.node_kinds == NodeKind.ACTION].tolist())
        steps = [step for step, count in sorted(verbs.items()) if count > 2]
        pairs[procedure.id] = [(entity, step) for entity in procedure.entities for step in steps]
    return {id: found for id, found in pairs.items() if found}


def implicit(procedures: Iterable[Procedure]) -> Slice:
    pairs = {
        procedure.id: [
            (entity, step)
            for entity, track in procedure.grid.items()
            for step, action in enumerate(track.actions)
            if action != "NONE" and not is_named(entity, procedure.sentences[step])
        ]
        for procedure in procedures
    }
    return {id: found for id, found in pairs.items() if found}


def by_pair(pairs: Slice, scored: Scored) -> Tallies:
    """[paragraphs, 4]. A change is right if its action is gold's, whatever its places."""
    predicted, tallies = scored.predicted(), []
    for id, chosen in pairs.items():
        gold = scored.answers[id].procedure.grid
        said = [predicted[id][entity].actions[step : step + 1] for entity, step in chosen]
        wanted = [gold[entity].actions[step : step + 1] for entity, step in chosen]
        right = sum(one == other != ("NONE",) for one, other in zip(said, wanted, strict=True))
        changes = [len(side) - side.count(("NONE",)) for side in (said, wanted)]
        tallies.append((right, changes[0], right, changes[1]))
    return np.array(tallies, float)


def by_paragraph(pairs: Slice, scored: Scored) -> Tallies:
    """[paragraphs, 4]: the document-level score of the paragraphs that hold such a pair."""
    tallies = dict(zip(scored.ids, scored.tallies(), strict=True))
    return np.array([tallies[id] for id in pairs], float)


def sliced(systems: Mapping[str, Mapping[int, Tallies]]) -> dict[str, Sliced]:
    """From each system's tallies by seed. They are resampled together, and so can be compared."""
    results = {}
    for name, by_seed in systems.items():
        tallies = np.array(list(by_seed.values()))
        measures = [values.tolist() for values in measures_of(tallies.sum(axis=1))]
        entry = Entry(name, dict(zip(by_seed, measures[-1], strict=True)), tallies)
        results[name] = Sliced(entry, dict(zip(MEASURES, map(spread, measures), strict=True)))
    resample([result.entry for result in results.values()])
    return results
