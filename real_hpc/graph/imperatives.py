"""Tells commands from statements before tagging.

A tagger trained on news reads "brown meat" as a noun phrase, but gets "You brown meat" right.
"""

from collections.abc import Sequence

from real_hpc.graph.lexicon import Lexicon

_AFTER_A_SUBJECT = frozenset({"is", "are", "was", "were", "has", "have", "will", "can", "may"})
_LEAST_SHARE_OF_COMMANDS = 0.4


def find_imperatives(sentences: Sequence[str], lexicon: Lexicon) -> list[bool]:
    """Whether each sentence is a command.

    "Beat eggs" and "Water flows" look alike, so the rest of the procedure decides.
    """
    openings = [sentence.lower().replace(".", " ").split(maxsplit=5)[:5] for sentence in sentences]
    possible = [
        bool(words)
        and words[0] in lexicon.verbs
        and words[1:2] != ["of"]
        and _AFTER_A_SUBJECT.isdisjoint(words[1:4])
        for words in openings
    ]
    plain = sum(
        is_possible and not any(map(lexicon.verb_of, words[1:]))
        for is_possible, words in zip(possible, openings, strict=True)
    )
    is_instructions = plain >= _LEAST_SHARE_OF_COMMANDS * len(sentences)
    return possible if is_instructions else [False] * len(sentences)
