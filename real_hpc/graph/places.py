"""Location candidates: finding them in the text, and matching a gold place to one."""

from collections.abc import Iterator, Sequence

from real_hpc.corpus.procedure import ABSENT, UNKNOWN
from real_hpc.graph.annotation import Word
from real_hpc.graph.mentions import Mention
from real_hpc.graph.parse import NOUNS
from real_hpc.graph.terms import FUNCTION_WORDS, Terms, singular, terms, without_determiner

_LONGEST_COMPOUND = 3
_MODIFIERS = NOUNS | {"ADJ"}
# These name a place even as an adverb or a verb.
_PLACE_WORDS = frozenset(
    {"underground", "underwater", "outside", "outdoors", "indoors", "home"}
    | {"microwave", "grill", "plate", "skewer"}
)
# "Saucepan" names a pan just as "sauce pan" does.
_VESSELS = ("pan", "pot", "bowl", "dish", "plate", "board", "box")
_SHORTEST_PREFIX = 3


def find_places(words: Sequence[Word]) -> tuple[list[Mention], tuple[str, ...]]:
    """The location mentions, and the distinct candidates that own them."""
    owners: dict[Terms, int] = {}
    mentions: list[Mention] = []
    candidates: list[str] = []
    for first, stop, skipped in _phrases(words):
        name = _name(words[first:stop])[skipped:]
        owner = owners.setdefault(terms(name), len(owners))
        if owner == len(candidates):
            candidates.append(name)
        mentions.append(Mention(first, stop, owner, skipped=skipped))
    return mentions, tuple(candidates)


def match_place(place: str, candidates: Sequence[str]) -> int | None:
    """The candidate that is `place`, or else the one that shares most of its words with it."""
    wanted = terms(without_determiner(place))
    if place in (ABSENT, UNKNOWN) or not wanted:
        return None
    offered = [terms(candidate) for candidate in candidates]
    if wanted in offered:
        return offered.index(wanted)
    content = _content(wanted)
    nearness = [
        (len(content & other) / len(content | other), each[-1] == wanted[-1], -index)
        for index, each in enumerate(offered)
        if content & (other := _content(each))
    ]
    return -max(nearness)[2] if nearness else None


def _content(phrase: Terms) -> set[str]:
    return {term for term in phrase if len(term) > 1 and term not in FUNCTION_WORDS}


def _name(phrase: Sequence[Word]) -> str:
    """In the singular, as ProPara and Recipes write places: neither takes "leaves" for "leaf"."""
    name, end = "", phrase[0].start
    for word in phrase:
        written = singular(word.text, word.lemma) if word.pos in NOUNS else word.text
        name += " " * (word.start > end) + written
        end = word.end
    return name


def _phrases(words: Sequence[Word]) -> Iterator[tuple[int, int, int]]:
    """First word, stop, and characters skipped at the start."""
    is_noun = [word.pos in NOUNS and any(map(str.isalpha, word.text)) for word in words]
    for index, word in enumerate(words):
        text = word.text.lower()
        if is_noun[index] or text in _PLACE_WORDS:
            yield index, index + 1, 0
        if not is_noun[index]:
            continue
        if word.lemma.endswith(_VESSELS) and text.startswith(word.lemma) and text.isascii():
            skipped = len(word.lemma) - len(next(filter(word.lemma.endswith, _VESSELS)))
            if skipped >= _SHORTEST_PREFIX:
                yield index, index + 1, skipped
        first = index
        while (
            index - first + 1 < _LONGEST_COMPOUND
            and is_noun[first]
            and _in_sentence(words, first - 1, word.step)
            and _is_modifier(words, first - 1)
        ):
            first -= 1
            yield first, index + 1, 0
        if _follows_a_preposition(words, first) and (stop := _longer_place(words, index, is_noun)):
            yield first, stop, 0


def _is_modifier(words: Sequence[Word], index: int) -> bool:
    word = words[index]
    if word.pos == "VERB":  # "the washing machine"
        return word.text.endswith("ing") and words[index - 1].pos in ("DET", "PRON", "ADJ")
    return word.pos in _MODIFIERS


def _follows_a_preposition(words: Sequence[Word], first: int) -> bool:
    before = first - 2 if words[first - 1].pos in ("DET", "PRON") else first - 1
    if not _in_sentence(words, before, words[first].step):
        return False
    return words[before].pos == "ADP" and words[before].lemma not in ("of", "with", "for", "by")


def _longer_place(words: Sequence[Word], noun: int, is_noun: Sequence[bool]) -> int | None:
    """Where "bottom of the ocean" or "nose or mouth" stops, if `noun` goes on like that."""
    step = words[noun].step
    if not _in_sentence(words, noun + 2, step) or words[noun + 1].lemma not in ("of", "or", "and"):
        return None
    stop = None
    for index in range(noun + 2, noun + 2 + _LONGEST_COMPOUND):
        if not _in_sentence(words, index, step):
            break
        if is_noun[index]:
            stop = index + 1
        elif stop or words[index].pos not in ("DET", "ADJ"):
            break
    return stop


def _in_sentence(words: Sequence[Word], index: int, step: int) -> bool:
    return 0 <= index < len(words) and words[index].step == step
