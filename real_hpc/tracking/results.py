"""What tracking a procedure gives."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from real_hpc.corpus.procedure import Procedure

if TYPE_CHECKING:
    from real_hpc.model.prediction import Prediction

CONFIDENCE_DIGITS = 4
_WORD = re.compile(r"\S+")

Span = tuple[int, int]


@dataclass(frozen=True)
class TrackedEntity:
    """One action for each sentence; one location before the first, and one after each."""

    name: str
    actions: list[str]
    locations: list[str]
    action_confidence: list[float]
    location_confidence: list[float]
    location_offsets: list[list[int] | None]


@dataclass(frozen=True)
class TrackedProcedure:
    """`text` is what the offsets count characters of."""

    id: str | int
    text: str
    sentences: list[str]
    entities: list[TrackedEntity]
    other_fields: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """The line that `real-hpc predict` writes."""
        entities = [dict(vars(entity)) for entity in self.entities]
        own = {"sentences": self.sentences, "entities": entities}
        return {"id": self.id, **self.other_fields, **own}


def tracked_procedure(
    procedure: Procedure, predictions: Sequence["Prediction"]
) -> TrackedProcedure:
    fields = {"prompt": procedure.prompt} if procedure.prompt else {}
    fields |= procedure.other_fields
    text, offsets = _offsets_in(fields.get("text"), procedure.text)
    entities = [
        TrackedEntity(
            name,
            list(prediction.track.actions),
            list(prediction.track.locations),
            [round(value, CONFIDENCE_DIGITS) for value in prediction.action_confidence],
            [round(value, CONFIDENCE_DIGITS) for value in prediction.location_confidence],
            [offsets(span) if span else None for span in prediction.location_spans],
        )
        for name, prediction in zip(procedure.entities, predictions, strict=True)
    ]
    id = fields.pop("id", procedure.id)
    return TrackedProcedure(id, text, list(procedure.sentences), entities, fields)


def _offsets_in(given: object, joined: str) -> tuple[str, Callable[[Span], list[int]]]:
    """Splitting a text drops list markers and evens out white space, which moves its words."""
    if not isinstance(given, str) or given == joined:
        return joined, list
    starts, shifts = [], []
    originals = _WORD.finditer(given)
    for word in _WORD.finditer(joined):
        original = next((each for each in originals if each[0] == word[0]), None)
        if original is None:
            return joined, list
        starts.append(word.start())
        shifts.append(original.start() - word.start())

    def moved(position: int) -> int:
        return position + shifts[bisect_right(starts, position) - 1]

    return given, lambda span: [moved(span[0]), moved(span[1] - 1) + 1]
