import pytest

from real_hpc.graph.graph import EdgeKind


def test_the_three_kinds_of_edge(read):
    found = read("The bags are thrown into a bin. | A truck crushes the bag.", "bag")
    assert found.actions == ["are thrown", "crushes"]
    assert found.edges(EdgeKind.ARGUMENT) == {
        ("are thrown", "bags"),
        ("are thrown", "bin"),
        ("crushes", "truck"),
        ("crushes", "bag"),
    }
    assert found.edges(EdgeKind.CO_ARGUMENT) == {("bags", "bin"), ("truck", "bag")}
    assert found.edges(EdgeKind.SAME_ENTITY) == {("bags", "bag")}


def test_an_action_has_two_verbs_at_most(read):
    assert read("The bones have been buried. | The mud starts drying.").actions == [
        "been buried",
        "starts drying",
    ]


@pytest.mark.parametrize(
    ("text", "action", "roles"),
    [
        (
            "The heart pumps the blood from the lungs into the body.",
            "pumps",
            {"heart": "agent", "blood": "patient", "lungs": "source", "body": "destination"},
        ),
        ("The rock is broken by the ice.", "is broken", {"rock": "patient", "ice": "agent"}),
        ("The seeds swell and grow in the soil.", "grow", {"seeds": "agent", "soil": "place"}),
        (
            "beat eggs with a fork in a bowl .",
            "beat",
            {"eggs": "patient", "fork": "instrument", "bowl": "place"},
        ),
        ("brown meat in skillet .", "brown", {"meat": "patient", "skillet": "place"}),
        ("season with salt .", "season", {"salt": "instrument"}),
        ("Wash and dry the leaves.", "Wash", {"leaves": "patient"}),
        ("add milk -lrb- or cream -rrb- .", "add", {"milk": "patient", "cream": "patient"}),
    ],
)
def test_arguments_keep_their_roles(read, text, action, roles):
    assert read(text).roles(action) == roles


def test_the_rest_of_a_procedure_tells_a_command_from_a_statement(read):
    assert read("water the plants . | add soil . | cover with straw .").actions[0] == "water"
    assert read("Water flows downhill. | The river grows. | The bank erodes.").actions[0] == "flows"


def test_a_sentence_whose_verb_looks_like_a_noun_keeps_its_action(read):
    assert read("The frog eggs hatch.").actions == ["hatch"]


def test_a_sentence_without_a_verb_gives_a_graph_without_edges(read):
    found = read("The lake.", "lake", "fish")
    assert (found.texts, found.graph.edges.shape) == (["lake", "lake"], (0, 2))
