import pytest

from real_hpc.graph.graph import NodeKind
from real_hpc.graph.places import match_place


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("Blood enters the left atrium.", {"Blood", "atrium", "left atrium"}),
        ("Sap reaches the leaves.", {"Sap", "leaf"}),
        ("Air fills the alveoli.", {"Air", "alveolus"}),
        ("Pour into glasses.", {"glass"}),
        ("Pour into the saucepans.", {"saucepan", "pan"}),
        ("Bake in a 350 degree oven for an hour.", {"degree", "oven", "degree oven", "hour"}),
        ("The water seeps underground.", {"water", "underground"}),
        (
            "The mud sinks to the bottom of the oceans.",
            {"mud", "bottom", "ocean", "bottom of the ocean"},
        ),
    ],
)
def test_candidates_are_nouns_with_their_modifiers_in_the_singular(read, text, candidates):
    assert set(read(text).graph.candidates) == candidates


def test_a_place_named_twice_is_one_candidate_with_two_mentions(read):
    found = read("The lakes fill. | The lake freezes.")
    nodes = found.nodes(NodeKind.LOCATION)
    assert found.graph.candidates == ("lake",)
    assert [found.texts[node] for node in nodes] == ["lakes", "lake"]
    assert found.graph.node_owners[nodes].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("place", "candidate"),
    [
        ("ocean", "ocean"),
        ("The Oceans", "ocean"),
        ("bottom of ocean", "bottom of the ocean"),
        ("earth 's crust", "crust"),
        ("deep in the earth", "Earth"),
        ("top of the hill", None),
        ("?", None),
        ("-", None),
        (" ", None),
    ],
)
def test_a_gold_place_maps_to_its_nearest_candidate(place, candidate):
    candidates = ["bottom of the ocean", "bottom", "ocean", "Earth", "crust"]
    index = match_place(place, candidates)
    assert (None if index is None else candidates[index]) == candidate
