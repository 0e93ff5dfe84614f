"""Which words can be verbs or nouns, by the WordNet lists that a spaCy model carries."""

from collections.abc import Iterable, Mapping


class Lexicon:
    def __init__(self, lemmas: Mapping[str, Iterable[str]]) -> None:
        """`lemmas` lists base forms under "noun", "verb", "adj" and "adv"."""
        self.nouns = frozenset(lemmas.get("noun", ()))
        self.verbs = frozenset(lemmas.get("verb", ()))
        self.only_nouns = self.nouns.difference(
            self.verbs, lemmas.get("adj", ()), lemmas.get("adv", ())
        )

    def verb_of(self, word: str) -> str | None:
        """The verb whose third person the lower-case `word` can be: "dry" for "dries"."""
        if not word.endswith("s") or word.endswith("ss"):
            return None
        bases = (word[:-1], word.removesuffix("es"), word.removesuffix("ies") + "y")
        return next((base for base in bases if base in self.verbs), None)
