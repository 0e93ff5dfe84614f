"""Spelling-blind keys for words, by which names and places are matched to the text."""

import re
import unicodedata
from functools import lru_cache

# Hyphens are left out, so "oxygen-rich" equals "oxygen rich"; other marks still part two words.
_PIECE = re.compile(r"\d+|[^\W\d_]+|[^\w\s-]")
_IRREGULAR_PLURALS = {
    "algae": "alga",
    "alveoli": "alveolus",
    "bacteria": "bacterium",
    "children": "child",
    "feet": "foot",
    "fungi": "fungus",
    "halves": "half",
    "hooves": "hoof",
    "knives": "knife",
    "larvae": "larva",
    "leaves": "leaf",
    "loaves": "loaf",
    "men": "man",
    "mice": "mouse",
    "nuclei": "nucleus",
    "pupae": "pupa",
    "shelves": "shelf",
    "teeth": "tooth",
    "women": "woman",
}
DETERMINERS = frozenset(
    {"a", "an", "the", "your", "his", "their", "my", "another", "other", "this", "that"}
)
FUNCTION_WORDS = DETERMINERS | {"and", "or", "of", "in", "with", "from", "for", "to", "on", "at"}

Terms = tuple[str, ...]


@lru_cache(maxsize=2**16)
def terms(text: str) -> Terms:
    """The words of `text` without case, accents or number."""
    plain = text.casefold().replace("\u2019", "'")
    if not plain.isascii():
        decomposed = unicodedata.normalize("NFKD", plain)
        plain = "".join(each for each in decomposed if not unicodedata.combining(each))
    return tuple(map(_without_number, _PIECE.findall(plain)))


def singular(noun: str, lemma: str) -> str:
    """The tagger's `lemma`, where it differs from the noun in number alone."""
    lower = noun.lower()
    if lower in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[lower]
    return lemma if lemma != lower and terms(lemma) == terms(noun) else noun


def without_determiner(phrase: str) -> str:
    first, _, rest = phrase.strip().partition(" ")
    return rest.strip() if rest and first.lower() in DETERMINERS else phrase.strip()


def _without_number(word: str) -> str:
    """One key for singular and plural. It need not be a word: both "berry" forms give "berri"."""
    word = _IRREGULAR_PLURALS.get(word, word)
    if word.endswith(("sses", "xes", "ches", "shes", "oes", "ies", "gases")) and len(word) > 4:
        word = word[:-2]
    elif word.endswith("s") and not word.endswith(("ss", "us", "gas")) and len(word) > 2:
        word = word[:-1]
    if len(word) <= 3:
        return word
    if word.endswith("y"):
        return word[:-1] + "i"
    return word[:-1] if word.endswith(("ie", "oe", "che", "sse", "use")) else word
