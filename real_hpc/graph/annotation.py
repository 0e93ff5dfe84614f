"""What the graph needs to know about a text, whichever tools found it out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol


class Role(IntEnum):
    """An argument's part in its verb's frame. Shards store these numbers, so only append."""

    NONE = 0
    AGENT = 1
    PATIENT = 2
    SOURCE = 3
    DESTINATION = 4
    PLACE = 5
    INSTRUMENT = 6
    OTHER = 7


class Word(NamedTuple):
    """`start` and `end` count characters of the sentences joined by one space."""

    text: str
    lemma: str  # lower case
    pos: str  # a Universal Dependencies tag
    start: int
    end: int
    step: int  # its sentence, from 0


class Argument(NamedTuple):
    role: Role
    words: range


class Frame(NamedTuple):
    verb: int
    arguments: Sequence[Argument]


@dataclass(frozen=True)
class Annotation:
    """Frames and clusters refer to `words` by index."""

    words: Sequence[Word]
    frames: Sequence[Frame]
    clusters: Sequence[Sequence[range]]  # each lists the phrases that name one thing


class Annotator(Protocol):
    def annotate(self, procedures: Iterable[Sequence[str]]) -> Iterator[Annotation]:
        """One annotation for each list of sentences, in order."""

    def close(self) -> None:
        """End any process that it started."""
