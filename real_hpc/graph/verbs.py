"""Finds the verbs that the tagger took for nouns: "Water flows." and "chop onions"."""

from collections.abc import Iterable

from real_hpc.graph.parse import NOUNS, Parse

_FINITE_TAGS = frozenset({"VB", "VBP", "VBZ", "VBD", "MD"})


class VerbRepair:
    def __init__(self, verbs: Iterable[str]) -> None:
        """`verbs` lists the base form of every word that can be one."""
        self._verbs = frozenset(verbs)

    def __call__(self, parse: Parse) -> None:
        for sentence in parse.sentences:
            if _FINITE_TAGS.isdisjoint(parse.tags[sentence.start : sentence.stop]):
                self._find_the_verb(parse, sentence)

    def _find_the_verb(self, parse: Parse, sentence: range) -> None:
        words = parse.words
        for index in sentence[1:]:
            word, before = words[index], words[index - 1]
            agrees = word.text.endswith("s") != before.text.endswith("s")
            if word.pos in NOUNS and before.pos in NOUNS and agrees and word.lemma in self._verbs:
                words[index] = word._replace(pos="VERB")
                return
        if sentence and words[sentence.start].text.lower() in self._verbs:
            words[sentence.start] = words[sentence.start]._replace(pos="VERB")
