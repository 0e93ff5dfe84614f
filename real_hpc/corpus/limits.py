"""How large a procedure may be. Each limit is far above ProPara's and Recipes' largest."""

from collections.abc import Sequence
from typing import Any

from real_hpc.errors import InputError

MAX_SENTENCES = 500
MAX_WORDS = 10_000
MAX_CHARACTERS = 100_000
MAX_ENTITIES = 200
# The model scores each entity at each step in each place, and any word may be a place.
MAX_COMBINATIONS = 30_000_000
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


def room_for_entities(sentences: Sequence[str]) -> int:
    words = sum(len(sentence.split()) for sentence in sentences)
    return min(MAX_ENTITIES, MAX_COMBINATIONS // (len(sentences) * words))


def check_entities(count: int, sentences: Sequence[str], where: str) -> None:
    check_count(count, MAX_ENTITIES, "entities", where)
    if count > (room := room_for_entities(sentences)):
        raise InputError(
            f"{where} has {count} entities, and room for {room}: the limit on entities x sentences "
            f"x words is {MAX_COMBINATIONS:,}. Split it into smaller procedures."
        )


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
