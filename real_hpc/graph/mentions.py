"""Where the text names each entity: in full, in part, by a pronoun or among others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from real_hpc.corpus.procedure import aliases
from real_hpc.graph.annotation import Annotation, Word
from real_hpc.graph.graph import Match
from real_hpc.graph.parse import NOUNS
from real_hpc.graph.terms import FUNCTION_WORDS, Terms, terms, without_determiner

_AFTER_THE_HEAD = frozenset({"in", "with", "from", "for", "to", "on", "at"})
_COLLECTIVES = frozenset(map(terms, ("ingredients", "everything", "seasonings", "spices")))
_MOST_COLLECTIVES = 4  # each stands for every unnamed entity, so the graph would grow as a product


class Mention(NamedTuple):
    first: int  # words
    stop: int
    owner: int  # its entity or candidate
    match: Match = Match.NONE
    skipped: int = 0  # characters of its first word that are no part of it


def find_mentions(entities: Sequence[str], annotation: Annotation) -> list[Mention]:
    """The mentions of `entities`, in the order of the text."""
    words = annotation.words
    names = [[without_determiner(alias) for alias in aliases(entity)] for entity in entities]
    text = _Text(words)
    mentions = _longest(list(_full_mentions(names, text)))
    mentions += _partial_mentions(names, text, mentions)
    mentions += _pronoun_mentions(annotation, mentions)
    mentions += _collective_mentions(len(entities), words, mentions)
    return sorted(mentions)


class _Text:
    """The words' terms in a row, searchable for a phrase."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self._terms: list[str] = []
        self._word_of: list[int] = []
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(words):
            for term in terms(word.text):
                self._places[term].append(len(self._terms))
                self._terms.append(term)
                self._word_of.append(index)

    def find(self, phrase: Terms) -> Iterator[tuple[int, int]]:
        """The first word and the stop of each occurrence that lies within one sentence."""
        for start in self._places.get(phrase[0], ()) if phrase else ():
            stop = start + len(phrase)
            if tuple(self._terms[start:stop]) == phrase:
                first, last = self._word_of[start], self._word_of[stop - 1]
                if self.words[first].step == self.words[last].step:
                    yield first, last + 1


def _full_mentions(names: Sequence[Sequence[str]], text: _Text) -> Iterator[Mention]:
    for entity, its_names in enumerate(names):
        for rank, name in enumerate(its_names):
            letters = "".join(name.casefold().split())
            for first, stop in text.find(terms(name)):
                written = "".join(word.text for word in text.words[first:stop]).casefold()
                match = Match.ALIAS if rank else Match.EXACT if written == letters else Match.LEMMA
                yield Mention(first, stop, entity, match)


def _longest(mentions: list[Mention]) -> list[Mention]:
    """Drop the "water" in "water vapor", unless that is all the text has of the water."""
    outer: dict[tuple[int, int, int], Mention] = {}
    inner = []
    widest = (0, 0)
    for mention in sorted(mentions, key=lambda each: (each.first, -each.stop, each.match)):
        if mention.stop > widest[1] or mention[:2] == widest:
            widest = mention[:2]
            outer.setdefault(mention[:3], mention)
        else:
            inner.append(mention)
    named = {mention.owner for mention in outer.values()}
    return [
        *outer.values(),
        *{each[:3]: each for each in inner if each.owner not in named}.values(),
    ]


def _partial_mentions(
    names: Sequence[Sequence[str]], text: _Text, full: list[Mention]
) -> list[Mention]:
    """The "oil" of "olive oil"; and the "garlic" of "garlic clove", if it is never named whole."""
    taken = {index for mention in full for index in range(mention.first, mention.stop)}
    named = {mention.owner for mention in full}
    mentions = []
    for entity, its_names in enumerate(names):
        parts = {
            part
            for name in its_names
            for part in (_head(terms(name)) if entity in named else terms(name))
            if part.isalpha() and len(part) > 1 and part not in FUNCTION_WORDS
        }
        found = {first for part in parts for first, _ in text.find((part,))}
        for index in sorted(found - taken if entity in named else (found - taken) or found):
            if text.words[index].pos in NOUNS:
                mentions.append(Mention(index, index + 1, entity, Match.PARTIAL))
    return mentions


def _head(name: Terms) -> Terms:
    """The "energy" of "light energy" and of "energy from the sun"."""
    return tuple(takewhile(lambda term: term not in _AFTER_THE_HEAD, name))[-1:]


def _pronoun_mentions(annotation: Annotation, mentions: list[Mention]) -> list[Mention]:
    words = annotation.words
    ending_at = defaultdict(set)
    for mention in mentions:
        ending_at[mention.stop - 1].add(mention.owner)
    found = set()
    for cluster in annotation.clusters:
        pronouns = [
            each.start for each in cluster if len(each) == 1 and words[each.start].pos == "PRON"
        ]
        entities = {
            entity
            for phrase in cluster
            for index in _core(phrase, words)
            for entity in ending_at.get(index, ())
        }
        found |= {
            Mention(pronoun, pronoun + 1, entity, Match.PRONOUN)
            for pronoun in pronouns
            for entity in entities - ending_at.get(pronoun, set())
        }
    return list(found)


def _collective_mentions(count: int, words: Sequence[Word], named: list[Mention]) -> list[Mention]:
    """What the text never names is among the "ingredients" of "Mix all ingredients"."""
    unnamed = set(range(count)).difference(mention.owner for mention in named)
    if not unnamed:
        return []
    collectives = [index for index, word in enumerate(words) if terms(word.text) in _COLLECTIVES]
    return [
        Mention(index, index + 1, entity, Match.COLLECTIVE)
        for index in collectives[:_MOST_COLLECTIVES]
        for entity in unnamed
    ]


def _core(phrase: range, words: Sequence[Word]) -> Iterator[int]:
    """The words of a phrase that say what it is: "the water in the lake" is not the lake.

    Nor is "the spark plug" the spark.
    """
    for index in phrase:
        if words[index].pos == "ADP" and words[index].lemma != "of":
            return
        if index + 1 not in phrase or words[index + 1].pos not in NOUNS:
            yield index
