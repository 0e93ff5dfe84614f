"""Location candidates: finding them in the text, and matching a gold place to one."""

from collections.abc import Iterator, Sequence

from real_hpc.corpus.procedure import ABSENT, UNKNOWN
from real_hpc.graph.annotation import Word
from real_hpc.graph.mentions import Mention
from real_hpc.graph.parse import NOUNS
from real_hpc.graph.terms import Terms, terms, without_determiner


def find_places(text: str, words: Sequence[Word]) -> tuple[list[Mention], tuple[str, ...]]:
    """The location mentions, and the distinct candidates that own them."""
    owners: dict[Terms, int] = {}
    mentions, candidates = [], []
    for first, stop in _noun_phrases(words):
        written = " ".join(text[words[first].start : words[stop - 1].end].split())
        owner = owners.setdefault(terms(written), len(owners))
        if owner == len(candidates):
            candidates.append(written)
        mentions.append(Mention(first, stop, owner))
    return mentions, tuple(candidates)


def match_place(place: str, candidates: Sequence[str]) -> int | None:
    """The candidate that is `place`, or else the nearest that shares a word with it."""
    wanted = terms(without_determiner(place))
    if place in (ABSENT, UNKNOWN) or not wanted:
        return None
    offered = [terms(candidate) for candidate in candidates]
    if wanted in offered:
        return offered.index(wanted)
    shares = [len({*wanted} & {*each}) / len({*wanted, *each}) for each in offered]
    return shares.index(max(shares)) if any(shares) else None


def _noun_phrases(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    for index, word in enumerate(words):
        if word.pos not in NOUNS or not any(map(str.isalpha, word.text)):
            continue
        yield index, index + 1
        before = words[index - 1]
        if index and before.step == word.step and before.pos in ("NOUN", "PROPN", "ADJ"):
            yield index - 1, index + 1
