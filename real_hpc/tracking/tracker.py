"""A model with its annotator: text in, tracks out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from real_hpc.corpus.procedure import Procedure
from real_hpc.errors import InputError
from real_hpc.graph.annotation import Annotator
from real_hpc.tracking.examples import make_examples
from real_hpc.tracking.inputs import checked_procedure
from real_hpc.tracking.results import TrackedProcedure, tracked_procedure

if TYPE_CHECKING:
    from real_hpc.model.trained import TrainedModel

# The model sorts a chunk by length, so a larger one has less padding and takes more memory.
CHUNK_PROCEDURES = 512
CHUNK_CHARACTERS = 200_000
# spaCy keeps every word that it has seen, so past this many a new annotator takes over.
MOST_DISTINCT_WORDS = 20_000

# A text, its sentences, or a record as in JSON Lines.
Given = str | Sequence[str] | Mapping[str, Any]


class Tracker:
    """Made by `real_hpc.load`. Use it from one thread at a time."""

    def __init__(self, model: "TrainedModel", open_annotator: Callable[[], Annotator]) -> None:
        self._model, self._open_annotator = model, open_annotator
        self._annotator: Annotator | None = open_annotator()
        self._words_seen: set[int] = set()

    def track(self, procedure: Given, entities: Sequence[str] | None = None) -> TrackedProcedure:
        """Track `entities`, or those that the record names, or else proposed ones."""
        record = _as_record(procedure, "The procedure", 1)
        if entities is not None:
            record["entities"] = entities
        return self._track([checked_procedure(record, "The procedure", self._model.task)])[0]

    def track_all(self, procedures: Iterable[Given | Procedure]) -> Iterator[TrackedProcedure]:
        """One result for each, in order. It reads ahead by some hundreds, which it batches."""
        if isinstance(procedures, str | Mapping | Path):
            raise InputError("track_all takes many procedures. Give it a list, or use track.")
        checked = (self._checked(each, number) for number, each in enumerate(procedures, 1))
        return (result for chunk in _chunks(checked) for result in self._track(chunk))

    def close(self) -> None:
        """End the annotator's processes, if it has any."""
        if self._annotator:
            self._annotator.close()
        self._annotator = None
        self._words_seen.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _checked(self, given: Given | Procedure, number: int) -> Procedure:
        if isinstance(given, Procedure):
            return given
        where = f"Procedure {number}"
        return checked_procedure(_as_record(given, where, number), where, self._model.task)

    def _track(self, procedures: Sequence[Procedure]) -> list[TrackedProcedure]:
        if len(self._words_seen) > MOST_DISTINCT_WORDS:
            self.close()
        self._annotator = self._annotator or self._open_annotator()
        for procedure in procedures:
            self._words_seen.update(map(hash, procedure.text.split()))
        examples = make_examples(procedures, self._annotator)
        predictions = self._model.predict(examples)
        return list(map(tracked_procedure, (each.procedure for each in examples), predictions))


def _as_record(given: object, where: str, number: int) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return {"id": number, **given}
    if isinstance(given, str | list | tuple):
        return {"id": number, "text" if isinstance(given, str) else "sentences": given}
    raise InputError(
        f"{where} is a {type(given).__name__}. Give a text, a list of sentences or a dict."
    )


def _chunks(procedures: Iterable[Procedure]) -> Iterator[list[Procedure]]:
    chunk, size = [], 0
    for procedure in procedures:
        chunk.append(procedure)
        size += sum(map(len, procedure.sentences))
        if len(chunk) == CHUNK_PROCEDURES or size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
