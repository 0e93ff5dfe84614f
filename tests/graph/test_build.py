import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.corpus.procedure import Procedure
from real_hpc.corpus.reading import read_procedures
from real_hpc.errors import InputError
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.build import build_graph
from real_hpc.graph.graph import EdgeKind, Example, NodeKind
from real_hpc.graph.terms import terms
from real_hpc.stages.coverage import coverage
from real_hpc.workspace.fingerprint import fingerprint
from real_hpc.workspace.paths import PACKAGE
from tests.graph.reading import contents

PIECES = [
    *[
        "water",
        "Leaves",
        "pour",
        "is",
        "flows",
        "into",
        "the",
        "of",
        "and",
        "it",
        "they",
        "saucepans",
        "ingredients",
        "İpan",
        "ßpot",
    ],
    *("crème", "cre\u0300me", "\U0001f36e", "水", "[SEP]", "</s>", "a.*(", "-lrb-", "'s", "1/2"),
    *(".", ",", "-", ";", "\t", "\n", "\xa0", "\u2028", "\u200b", "\u00ad", "\x00", "\ud800"),
]
piece = st.one_of(st.sampled_from(PIECES), st.sampled_from(PIECES), st.text(max_size=3))
spaced = st.tuples(piece, st.sampled_from([" ", " ", " ", "", "  "])).map("".join)


def phrases(longest, most):
    return st.lists(st.lists(spaced, max_size=longest).map("".join), max_size=most).map(tuple)


def graphs(annotator, procedures):
    annotations = annotator.annotate(procedure.sentences for procedure in procedures)
    return [build_graph(*pair) for pair in zip(procedures, annotations, strict=True)]


@pytest.fixture(scope="module")
def sample():
    return read_procedures(PACKAGE / "corpus" / "sample" / "train.jsonl")


@given(phrases(12, 4), phrases(2, 3))
@example((), ("water",))
@example(("", "Stir", " "), ("", ";"))
@example(("pour\x00water", "pour", "pour \u200b it"), ("water",))
@example(("Fill the İpan and the ßpots.",), ("pan",))
def test_any_text_gives_a_well_formed_graph(default_annotator, sentences, entities):
    procedure = Procedure("awkward", sentences, entities)
    [graph] = graphs(default_annotator, [procedure])
    owners = {
        NodeKind.ACTION: [-1],
        NodeKind.ENTITY: range(len(entities)),
        NodeKind.LOCATION: range(len(graph.candidates)),
    }
    nodes = zip(
        graph.node_spans, graph.node_steps, graph.node_kinds, graph.node_owners, strict=True
    )
    for (start, end), step, kind, owner in nodes:
        first, last = procedure.sentence_spans[step]
        assert first <= start < end <= last
        assert procedure.text[start:end] == procedure.text[start:end].strip()
        assert owner in owners[kind]
    for candidate in graph.candidates:
        assert any(map(str.isalpha, candidate))
        assert candidate.split(" ") == candidate.split()
        assert not {"\x00", "\ud800"} & set(candidate)
    assert len(set(map(terms, graph.candidates))) == len(graph.candidates)
    assert len({frozenset(edge) for edge in graph.edges.tolist()}) == len(graph.edges)
    assert (graph.edges[:, 0] != graph.edges[:, 1]).all()
    is_action = graph.node_kinds[graph.edges] == NodeKind.ACTION
    assert (is_action[:, 0] == (graph.edge_kinds == EdgeKind.ARGUMENT)).all()
    assert not is_action[:, 1].any()
    assert (np.diff(graph.node_steps) >= 0).all()


def test_a_graph_depends_on_neither_labels_nor_neighbours(default_annotator, sample):
    together = graphs(default_annotator, sample[:12])
    for procedure, graph in zip(sample, together, strict=False):
        [alone] = graphs(default_annotator, [replace(procedure, id="other", tracks=None)])
        assert contents(alone) == contents(graph)


def test_the_samples_graphs_are_the_pinned_ones(default_annotator, sample):
    """Published scores rest on the default graph. Measure them again before changing this pin."""
    built = graphs(default_annotator, sample)
    assert coverage(map(Example, sample, built)) == {
        "procedures": 44,
        "sentences": 196,
        "entities": 114,
        "nodes": 846,
        "edges": 1427,
        "candidates": 286,
        "entities_found": 0.9737,
        "mentions_with_action": 0.9958,
        "candidate_recall": 1.0,
        "candidate_recall_near": 1.0,
    }
    assert fingerprint([contents(graph) for graph in built]) == "2b3679852a194d6a"


def lines_run(work):
    """A measure of time that no load on the machine can change."""
    count, folder = 0, str(PACKAGE / "graph")

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(lambda frame, *_: trace if frame.f_code.co_filename.startswith(folder) else None)
    try:
        return work(), count
    finally:
        sys.settrace(previous)


@pytest.mark.parametrize(
    "lengthen",
    [
        lambda n: ("The rain falls into a lake.", "It melts the ice and the other things.") * n,
        lambda n: ("pour the rain into a lake and it melts the ice , " * n,),
        lambda n: ("Mix the ingredients with rain, ice" + ", lake, rain, ice, it" * 2 * n,),
    ],
    ids=["many sentences", "one sentence", "one list"],
)
def test_ten_times_the_text_is_ten_times_the_work(default_annotator, lengthen):
    def size(n):
        procedure = Procedure("long", lengthen(n), ("rain", "ice", "salt"))
        [graph], lines = lines_run(lambda: graphs(default_annotator, [procedure]))
        return np.array([len(graph.node_kinds), len(graph.edges), lines])

    assert (size(200) < 15 * size(20)).all()


def test_a_folder_that_is_no_spacy_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no spaCy model.*data\.annotator\.spacy_model"):
        open_annotator(AnnotatorConfig(spacy_model=str(tmp_path)), tmp_path)
