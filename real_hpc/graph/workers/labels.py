"""From the libraries' label sets to ours: Penn Treebank tags and PropBank roles."""

from collections.abc import Sequence

from real_hpc.graph.annotation import Argument, Role, Word
from real_hpc.graph.frames import ROLE_OF_PREPOSITION

# Where a Penn tag covers several universal ones, the commonest comes first.
_PENN_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "RP",
    "ADP SCONJ": "IN",
    "ADV PART": "RB",
    "ADV SCONJ": "RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET PRON": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN PRON": "NN NNS",
    "NUM": "CD",
    "PART": "POS",
    "PART ADP": "TO",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "SYM $ #",
    "VERB AUX": "VB VBD VBG VBN VBP VBZ",
    "X": "ADD FW LS XX",
}
_READINGS = {
    **{tag: [tag] for readings in _PENN_TAGS for tag in readings.split()},
    **{tag: readings.split() for readings, tags in _PENN_TAGS.items() for tag in tags.split()},
}
_FIXED_ROLES = {"ARG0": Role.AGENT, "ARGA": Role.AGENT, "ARG1": Role.PATIENT}
# What these mean depends on the verb, so a preposition decides where there is one.
_USUAL_ROLES = {
    **dict.fromkeys(("ARG2", "ARG3", "ARG5"), Role.OTHER),
    **dict.fromkeys(("ARG4", "ARGM-DIR", "ARGM-GOL"), Role.DESTINATION),
    "ARGM-LOC": Role.PLACE,
}


def is_known_tag(tag: str) -> bool:
    return tag in _READINGS


def universal_tag(tag: str, spacy_tag: str) -> str:
    """Takes a Penn or a universal tag. spaCy's settles what Penn leaves open, such as AUX."""
    readings = _READINGS.get(tag, ["X"])
    return spacy_tag if spacy_tag in readings else readings[0]


def arguments_from(tags: Sequence[str], words: Sequence[Word], first: int) -> list[Argument]:
    """The phrases that BIO `tags` mark. They begin at `words[first]`."""
    phrases: list[tuple[str, range]] = []
    for index, tag in enumerate(tags, first):
        label = tag[2:]
        if tag[0] == "I" and phrases and (phrases[-1][0], phrases[-1][1].stop) == (label, index):
            phrases[-1] = (label, range(phrases[-1][1].start, index + 1))
        elif "ARG" in label:
            phrases.append((label, range(index, index + 1)))
    return [Argument(_role(label, words[span.start]), span) for label, span in phrases]


def _role(label: str, opening: Word) -> Role:
    # A continued or a relative phrase plays the part of the one that it belongs to.
    label = label.removeprefix("C-").removeprefix("R-")
    by_preposition = ROLE_OF_PREPOSITION.get(opening.lemma)
    if label in _USUAL_ROLES:
        return by_preposition or _USUAL_ROLES[label]
    if label == "ARGM-MNR" and by_preposition is Role.INSTRUMENT:
        return Role.INSTRUMENT
    return _FIXED_ROLES.get(label, Role.OTHER)
