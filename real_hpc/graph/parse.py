"""A dependency parse in plain lists, which are far quicker to walk than spaCy's tokens."""

from dataclasses import dataclass

from real_hpc.graph.annotation import Word

NOUNS = frozenset({"NOUN", "PROPN"})


@dataclass(frozen=True)
class Parse:
    words: list[Word]
    tags: list[str]  # Penn Treebank
    heads: list[int]  # a root is its own head
    relations: list[str]
    sentences: list[range]
