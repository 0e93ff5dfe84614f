"""The one shape that every corpus is read into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, Literal, Self

ABSENT = "-"
UNKNOWN = "?"

# Which actions a track has, and which official metric scores it.
Task = Literal["propara", "recipes"]


@dataclass(frozen=True)
class Track:
    """One entity through T steps: T actions and T + 1 locations.

    The actions are NONE, CREATE, MOVE and DESTROY, or for Recipes E (takes part) and O (does not).
    """

    actions: tuple[str, ...]
    locations: tuple[str, ...]

    @classmethod
    def from_locations(cls, locations: Sequence[str]) -> Self:
        return cls(tuple(action_between(*pair) for pair in pairwise(locations)), tuple(locations))


# The tracks of one procedure by entity, and those of a corpus by procedure id.
Grid = Mapping[str, Track]
Grids = Mapping[str, Grid]


@dataclass(frozen=True)
class Procedure:
    """Sentences and distinct entities, with a gold track per entity where it is labelled."""

    id: str
    sentences: tuple[str, ...]
    entities: tuple[str, ...]
    tracks: tuple[Track, ...] | None = None
    prompt: str = ""
    other_fields: Mapping[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """What every character span refers to."""
        return " ".join(self.sentences)

    @property
    def sentence_spans(self) -> list[tuple[int, int]]:
        starts = accumulate((len(sentence) + 1 for sentence in self.sentences), initial=0)
        return [(start, following - 1) for start, following in pairwise(starts)]

    @property
    def grid(self) -> Grid:
        return dict(zip(self.entities, self.tracks or (), strict=True))


def action_between(before: str, after: str) -> str:
    if before == after:
        return "NONE"
    if before == ABSENT:
        return "CREATE"
    return "DESTROY" if after == ABSENT else "MOVE"


def aliases(entity: str) -> list[str]:
    return [alias.strip() for alias in entity.split(";") if alias.strip()]
