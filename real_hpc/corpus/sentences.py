"""Split running text into sentences by rule, in linear time and without a model."""

import re
import unicodedata

_LIST_MARKER = re.compile(r"(?:[-*\u2022]|\(?\d{1,3}[.)]|step \d{1,3}[.:)])(?:\s+|$)", re.I)
_CLOSERS = "\"')]\u201d\u2019"
_OPENERS = "\"'([\u201c\u2018"
# These lead into what follows, so they never end a sentence.
_LEADING = {"approx", "ca", "cf", "dr", "e.g", "fig", "i.e", "mr", "mrs", "ms", "prof", "st", "vs"}
# These end one only before a capital: "2 tbsp. butter", but "Bake for 10 min. Serve."
_SHORTENED = {
    *("c", "cm", "deg", "doz", "etc", "f", "fl", "ft", "g", "gal", "hr", "hrs", "in", "kg", "l"),
    *("lb", "lbs", "lg", "med", "mg", "min", "mins", "ml", "mm", "no", "oz", "pkg", "pt", "qt"),
    *("sec", "sm", "sq", "t", "tbs", "tbsp", "temp", "tsp"),
}


def split_sentences(text: str) -> list[str]:
    """Sentences end at `.`, `!` or `?`, at a blank line and before an item of a list."""
    return [sentence for block in _blocks(text) for sentence in _sentences(block)]


def _blocks(text: str) -> list[list[str]]:
    """The words of each paragraph or list item, with wrapped lines joined again."""
    lines = [line.strip() for line in text.splitlines()]
    # Steps typed one to a line often have no full stops at all.
    is_one_per_line = not any(_has_end_mark(line) for line in lines)
    blocks: list[list[str]] = [[]]
    for line in lines:
        marker = _LIST_MARKER.match(line)
        if marker or not line or is_one_per_line:
            blocks.append([])
        blocks[-1] += line[marker.end() if marker else 0 :].split()
    return blocks


def _sentences(words: list[str]) -> list[str]:
    sentences, start = [], 0
    for end, word in enumerate(words, 1):
        if end == start + 1 and end < len(words) and _LIST_MARKER.fullmatch(word):
            start = end
        elif end == len(words) or _ends_sentence(word, words[end]):
            sentences.append(" ".join(words[start:end]))
            start = end
    return [sentence for sentence in sentences if any(map(_says_something, sentence))]


def _says_something(character: str) -> bool:
    return character.isalnum() or unicodedata.category(character) == "So"


def _has_end_mark(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith((".", "!", "?"))


def _ends_sentence(word: str, following: str) -> bool:
    if not _has_end_mark(word):
        return False
    bare = word.strip(_OPENERS + _CLOSERS).lower().removesuffix(".")
    if bare in _LEADING:
        return False
    unit = bare.lstrip("0123456789/\u00b0")
    is_doubtful = unit in _SHORTENED or "." in unit or word[-1] in _CLOSERS
    is_initial = len(bare) == 1 and bare.isalpha()
    return following.lstrip(_OPENERS)[:1].isupper() or not (is_doubtful or is_initial)
