"""From checked procedures to what a model reads, annotating each one once."""

from collections.abc import Sequence
from dataclasses import replace

from real_hpc.corpus.procedure import Procedure
from real_hpc.graph.annotation import Annotator
from real_hpc.graph.build import build_graph
from real_hpc.graph.graph import Example
from real_hpc.tracking.proposal import propose_entities


def make_examples(procedures: Sequence[Procedure], annotator: Annotator) -> list[Example]:
    """A procedure without entities is given proposed ones."""
    annotations = annotator.annotate(procedure.sentences for procedure in procedures)
    examples = []
    for procedure, annotation in zip(procedures, annotations, strict=True):
        if not procedure.entities:
            entities = propose_entities(procedure, annotation)
            procedure = replace(procedure, entities=entities, tracks=None)
        examples.append(Example(procedure, build_graph(procedure, annotation)))
    return examples
