"""How large a procedure may be. Each limit is far above ProPara's and Recipes' largest."""

from collections.abc import Sequence
from typing import Any

from real_hpc.errors import InputError

MAX_SENTENCES = 500
MAX_WORDS = 10_000
MAX_CHARACTERS = 100_000
MAX_ENTITIES = 200
MAX_NAME_CHARACTERS = 1_000
MAX_LINE_CHARACTERS = 10_000_000
MAX_NESTING = 50
MAX_JSON_LIST_BYTES = 200_000_000


def check_count(count: int, limit: int, what: str, where: str) -> None:
    if count > limit:
        raise InputError(
            f"{where} has {count:,} {what}, and the limit is {limit:,}. "
            "Split it into smaller procedures."
        )


def check_sentences(sentences: Sequence[str], where: str) -> None:
    check_count(len(sentences), MAX_SENTENCES, "sentences", where)
    check_count(sum(map(len, sentences)), MAX_CHARACTERS, "characters", where)
    check_count(sum(len(sentence.split()) for sentence in sentences), MAX_WORDS, "words", where)


def check_nesting(value: Any, where: str) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [x for item in containers for x in (item.values() if type(item) is dict else item)]
        if not level:
            return
    raise too_deep(where)


def too_deep(where: str) -> InputError:
    return InputError(f"{where} is nested past the limit of {MAX_NESTING} levels. Flatten it.")
