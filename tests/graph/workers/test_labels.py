import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.graph.annotation import Role, Word
from real_hpc.graph.workers.labels import arguments_from, is_known_tag, universal_tag

# The tag list of flair/pos-english's model card.
ONTONOTES = (
    "ADD AFX CC CD DT EX FW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR "
    "RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX"
)
UNIVERSAL = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"


def words(text):
    return [Word(word, word.lower(), "X", 0, 0, 0) for word in text.split()]


def test_every_published_tag_has_a_universal_one():
    assert all(map(is_known_tag, ONTONOTES.split()))
    assert {universal_tag(tag, "") for tag in ONTONOTES.split()} <= set(UNIVERSAL.split())
    assert [universal_tag(tag, "NOUN") for tag in UNIVERSAL.split()] == UNIVERSAL.split()


@pytest.mark.parametrize(
    ("flair", "spacy", "expected"),
    [("VBZ", "NOUN", "VERB"), ("VBZ", "AUX", "AUX"), ("NNS", "VERB", "NOUN"), ("O", "NOUN", "X")],
)
def test_spacy_settles_only_what_penn_leaves_open(flair, spacy, expected):
    assert universal_tag(flair, spacy) == expected


@pytest.mark.parametrize(
    ("label", "opening", "role"),
    [
        ("ARG0", "by", Role.AGENT),
        ("R-ARG1", "which", Role.PATIENT),
        ("ARG2", "into", Role.DESTINATION),
        ("C-ARG2", "with", Role.INSTRUMENT),
        ("ARG2", "ice", Role.OTHER),
        ("ARGM-DIR", "From", Role.SOURCE),
        ("ARGM-DIR", "home", Role.DESTINATION),
        ("ARGM-LOC", "there", Role.PLACE),
        ("ARGM-MNR", "with", Role.INSTRUMENT),
        ("ARGM-MNR", "in", Role.OTHER),
        ("ARGM-TMP", "in", Role.OTHER),
    ],
)
def test_propbank_labels_become_roles(label, opening, role):
    tags = ["B-V", f"B-{label}", f"I-{label}"]
    assert arguments_from(tags, words(f"Then go {opening} it"), 1) == [(role, range(2, 4))]


@given(st.lists(st.sampled_from(["O", "B-V", "I-V", "B-ARG0", "I-ARG0", "B-ARG1", "I-ARG1"])))
def test_even_ill_formed_tags_put_each_marked_word_in_one_phrase_of_its_label(tags):
    found = arguments_from(tags, words("word " * len(tags)), 0)
    roles = {"ARG0": Role.AGENT, "ARG1": Role.PATIENT}
    expected = [(n, roles[tag[2:]]) for n, tag in enumerate(tags) if tag[2:] in roles]
    assert [(n, role) for role, span in found for n in span] == expected
    assert all(tags[n][0] == "I" for _, span in found for n in span[1:])
