import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.corpus.procedure import Procedure, Track
from real_hpc.drawing.picture import draw
from real_hpc.graph.annotation import Annotation, Argument, Frame, Role, Word
from real_hpc.graph.build import build_graph
from real_hpc.graph.graph import Example, NodeKind


def example(*sentences, entities=("rain",), id="test"):
    """Each sentence is a noun, a verb, and the nouns of a destination."""
    procedure = Procedure(id, sentences, entities)
    words, frames = [], []
    for step, span in enumerate(procedure.sentence_spans):
        first = len(words)
        for n, found in enumerate(re.compile(r"\S+").finditer(procedure.text, *span)):
            words.append(
                Word(found[0], found[0], "VERB" if n == 1 else "NOUN", *found.span(), step)
            )
        if len(words) > first + 1:
            subject, rest = range(first, first + 1), range(first + 2, len(words))
            arguments = [Argument(Role.AGENT, subject), Argument(Role.DESTINATION, rest)]
            frames.append(Frame(first + 1, arguments))
    return Example(procedure, build_graph(procedure, Annotation(words, frames, [])))


def elements(svg, path):
    return ElementTree.fromstring(svg).findall(path, {"": "http://www.w3.org/2000/svg"})


def titled(svg, path):
    return {each[0].text: each.attrib for each in elements(svg, f"{path}[title]")}


RAIN = example("rain fills mountain lakes", "rain evaporates")


def test_every_node_is_marked_and_parallel_edges_share_a_line():
    svg = draw(RAIN)
    assert len(elements(svg, "g[@class='nodes']/rect")) == len(RAIN.graph.node_kinds)
    assert sorted(each[0].text for each in elements(svg, "g[@class='edges']/path")) == [
        "argument: evaporates to rain (agent)",
        "argument: fills to lakes (destination)",
        "argument: fills to mountain (destination)",
        "argument: fills to rain (agent)",
        "co-argument: rain (agent) to lakes (destination)",
        "co-argument: rain (agent) to mountain (destination)",
        "same-entity: rain to rain",
    ]


def test_a_mark_lies_on_its_word_and_nested_places_do_not_hide_each_other():
    svg = draw(RAIN)
    words = {each.text: each.attrib for each in elements(svg, "g[@class='words']/text")}
    marks = titled(svg, "g/rect")
    short, long = marks["location: lakes"], marks["location: mountain lakes"]
    assert (short["x"], long["x"]) == (words["lakes"]["x"], words["mountain"]["x"])
    assert float(words["lakes"]["y"]) < float(short["y"]) < float(long["y"])


def test_attention_sets_a_lines_width_and_is_averaged_over_the_nodes_of_a_word():
    rain, rain_as_place, verb = np.flatnonzero(RAIN.graph.node_steps == 1)
    assert RAIN.graph.node_kinds[verb] == NodeKind.ACTION
    attention = [(rain, verb, 0.5), (rain_as_place, verb, 0.25), (verb, rain, 0.4)]
    lines = titled(draw(RAIN, attention=attention), "g/path")
    strong = lines["argument: evaporates to rain (agent); attention 0.75, and 0.20 back"]
    weak = lines["argument: fills to rain (agent); attention 0.00, and 0.00 back"]
    assert float(strong["stroke-width"]) > 4 * float(weak["stroke-width"]) > 0


@pytest.mark.parametrize(
    ("actions", "shown"),
    [(("MOVE", "DESTROY"), "rain ? move lake destroy -"), (("E", "O"), "rain ? takes part lake -")],
)
def test_a_track_is_a_column_beside_the_sentences(actions, shown):
    svg = draw(RAIN, [Track(actions, ("?", "lake", "-"))])
    assert " ".join(each.text for each in elements(svg, "g[@class='track']/text")) == shown


pieces = st.sampled_from(
    ["rain", " ", " ", "</svg>", "<script>", "&", '"', "水", "\x00", "{{ 1 }}"]
)
texts = st.lists(pieces | st.text(max_size=2), max_size=9).map("".join)


@given(st.lists(texts, min_size=1, max_size=3), texts)
def test_any_text_stays_text_inside_the_picture(sentences, name):
    drawn = example(*sentences, entities=("rain", name), id=name)
    tracks = [Track.from_locations([name] * (len(sentences) + 1))] * 2
    svg = draw(drawn, tracks)
    root = ElementTree.fromstring(svg)
    for word in elements(svg, "g[@class='words']/text"):
        assert 0 < float(word.get("x")) < float(root.get("width"))
        assert 0 < float(word.get("y")) < float(root.get("height"))
    shown = "".join(word.text or "" for word in elements(svg, "g[@class='words']/text"))
    assert list(filter(str.isprintable, shown)) == [
        each for each in "".join(drawn.procedure.text.split()) if each.isprintable()
    ]
    page = draw(drawn, tracks, page=True)
    assert svg in page
    assert (page.count("</svg>"), page.count("<script")) == (1, 0)
