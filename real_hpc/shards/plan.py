"""How a corpus is cut into shards, written down so that no task reads more than its own part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from real_hpc.corpus.procedure import Procedure
from real_hpc.errors import InputError
from real_hpc.shards.packing import decode_procedure, encode_procedure
from real_hpc.shards.shard import Shard
from real_hpc.workspace.publish import publishing
from real_hpc.workspace.records import read_record, write_record

_PLAN = "plan.json"
_PROCEDURES = "procedures.jsonl"


class _Part(NamedTuple):
    name: str
    split: str
    start: int  # bytes of procedures.jsonl
    stop: int


@dataclass(frozen=True)
class ShardPlan:
    folder: Path
    parts: Sequence[_Part]

    @classmethod
    def write(
        cls, folder: Path, splits: Iterable[tuple[str, Sequence[Procedure]]], shard_size: int
    ) -> Self:
        parts = []
        with publishing(folder / _PROCEDURES) as draft, draft.open("wb") as file:
            for split, procedures in splits:
                for number, first in enumerate(range(0, len(procedures), shard_size)):
                    start = file.tell()
                    file.writelines(map(encode_procedure, procedures[first : first + shard_size]))
                    parts.append(_Part(f"{split}-{number:05}", split, start, file.tell()))
        write_record(folder / _PLAN, {"parts": [part._asdict() for part in parts]})
        return cls(folder, parts)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None until it has been written."""
        if not ((folder / _PLAN).exists() and (folder / _PROCEDURES).exists()):
            return None
        try:
            return cls(folder, [_Part(**part) for part in read_record(folder / _PLAN)["parts"]])
        except (KeyError, TypeError) as error:
            raise InputError(f"{folder / _PLAN} is damaged. Delete it, and run again.") from error

    @property
    def fingerprint(self) -> str:
        return self.folder.name

    @property
    def count(self) -> int:
        return len(self.parts)

    def name(self, index: int) -> str:
        return self.parts[index].name

    def shard(self, index: int) -> Shard:
        return Shard(self.folder / f"{self.name(index)}.h5", self.parts[index].split)

    def missing(self) -> list[int]:
        return [index for index in range(self.count) if not self.shard(index).path.exists()]

    def procedures(self, index: int) -> list[Procedure]:
        part, path = self.parts[index], self.folder / _PROCEDURES
        with path.open("rb") as file:
            file.seek(part.start)
            content = file.read(part.stop - part.start)
        try:
            if len(content) < part.stop - part.start:
                raise ValueError("cut short")
            return [decode_procedure(line) for line in content.splitlines()]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. Delete it, and run again.") from error
