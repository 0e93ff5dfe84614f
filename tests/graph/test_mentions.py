import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.terms import terms


@pytest.mark.parametrize(
    ("text", "entity", "mentions"),
    [
        (
            "Water falls. | The water boils.",
            "water",
            [("Water", 0, "exact"), ("water", 1, "exact")],
        ),
        ("The leaves fall.", "leaf", [("leaves", 0, "lemma")]),
        ("A berry ripens.", "the berries", [("berry", 0, "lemma")]),
        ("The creme sets.", "Crème", [("creme", 0, "lemma")]),
        ("Oxygen-rich blood flows.", "oxygen rich blood", [("Oxygen-rich blood", 0, "lemma")]),
        ("Magma rises as lava.", "magma; lava", [("Magma", 0, "exact"), ("lava", 0, "alias")]),
        ("The oil smokes.", "olive oil", [("oil", 0, "partial")]),
        ("She crushes the garlic.", "garlic clove", [("garlic", 0, "partial")]),
        ("They add C++ (a.*) to the mix.", "C++ (a.*)", [("C++ (a.*)", 0, "exact")]),
        ("The kettle boils.", "ket", []),
        ("The kettle boils.", ".*", []),
        ("Add all ingredients.", "salt", [("ingredients", 0, "collective")]),
        ("Add all ingredients. | Add salt.", "salt", [("salt", 1, "exact")]),
    ],
)
def test_an_entity_is_found_however_it_is_named(read, text, entity, mentions):
    assert read(text, entity).mentions(entity) == mentions


def test_a_name_does_not_run_across_sentences(read):
    found = read("Gas holds carbon | Dioxide forms", "carbon dioxide").mentions("carbon dioxide")
    assert {match for _, _, match in found} == {"partial"}


def test_a_name_inside_a_longer_one_counts_only_if_there_is_no_other(read):
    both = ("water", "water vapor")
    assert read("Water boils. | Water vapor rises.", *both).mentions("water") == [
        ("Water", 0, "exact")
    ]
    assert read("Water vapor rises.", *both).mentions("water") == [("Water", 0, "exact")]


@pytest.mark.parametrize(
    ("text", "entities", "named"),
    [
        ("The seeds fall on the soil. | They sprout.", ("seed", "soil"), ["seed"]),
        ("The seeds fall on the soil. | It covers the seeds.", ("seed", "soil"), ["soil"]),
        ("The rock sinks. | The mud covers it.", ("rock", "mud"), ["rock"]),
        ("The river drops sand and clay. | They harden.", ("sand", "clay"), ["sand", "clay"]),
        ("The water turns into steam. | It rises.", ("water", "steam"), ["steam"]),
        ("The spark plug fires. | It cools.", ("spark",), []),
        ("It rains on the soil.", ("soil",), []),
    ],
)
def test_a_pronoun_stands_for_the_salient_phrase_of_its_number(read, text, entities, named):
    found = read(text, *entities)
    assert [e for e in entities if "pronoun" in [m for _, _, m in found.mentions(e)]] == named


def test_pronouns_can_be_switched_off(read, downloads):
    annotator = open_annotator(AnnotatorConfig(coreference="none"), downloads)
    found = read("The seeds fall. | They sprout.", "seed", annotator=annotator)
    assert found.mentions("seed") == [("seeds", 0, "lemma")]


@pytest.mark.parametrize(
    "pair",
    [
        "berry/berries",
        "tomato/tomatoes",
        "glass/glasses",
        "gas/gases",
        "box/boxes",
        "cookie/cookies",
        "pie/pies",
        "house/houses",
        "shoe/shoes",
        "day/days",
        "dish/dishes",
        "knife/knives",
        "fungus/fungi",
    ],
)
def test_singular_and_plural_share_their_terms(pair):
    one, several = pair.split("/")
    assert terms(one) == terms(several.upper())


def test_different_words_do_not():
    words = ["pan", "pane", "plan", "plant", "can", "cane", "bus", "bud", "gas", "glass", "glad"]
    assert len(set(map(terms, words))) == len(words)
