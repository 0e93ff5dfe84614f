"""A user's input as checked procedures, in memory that does not grow with their number."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from real_hpc.corpus.jsonl import procedure_from_record
from real_hpc.corpus.limits import MAX_CHARACTERS, MAX_LINE_CHARACTERS
from real_hpc.corpus.lines import check_unicode, parse_json
from real_hpc.corpus.procedure import Procedure, Task
from real_hpc.errors import InputError
from real_hpc.tracking.sources import RawRecord, raw_records, source_name


@dataclass
class Rejects:
    """Takes bad records, as JSON Lines, so that they do not stop the reading."""

    file: BinaryIO
    count: int = 0

    def add(self, raw: RawRecord, error: InputError) -> None:
        record = {"file": raw.file, "line": raw.line, "reason": str(error), "input": raw.content}
        self.file.write(json.dumps(record).encode() + b"\n")
        self.count += 1


def read_inputs(
    paths: Sequence[Path], task: Task = "propara", rejects: Rejects | None = None
) -> Iterator[Procedure]:
    """JSON Lines or plain text, gzipped or not; `-` is standard input."""
    paragraph_numbers, is_empty = count(1), True
    # A database without a name lies in a temporary file, and holds 2 MB of it in memory.
    with closing(sqlite3.connect("")) as ids:
        ids.execute("CREATE TABLE seen (id TEXT PRIMARY KEY) WITHOUT ROWID")
        for raw in (raw for path in paths for raw in raw_records(path)):
            is_empty = False
            try:
                if raw.is_json:
                    procedure = checked_procedure(_json_record(raw), raw.where, task)
                else:
                    record = _text_record(raw, next(paragraph_numbers))
                    procedure = checked_procedure(record, raw.where, task)
                _claim(ids, procedure.id, raw.where)
            except InputError as error:
                if rejects is None:
                    raise
                rejects.add(raw, error)
            else:
                yield procedure
    if is_empty:
        names = " or ".join(map(source_name, paths))
        raise InputError(f"There is no procedure in {names}. Give JSON Lines or plain text.")


def checked_procedure(record: Any, where: str, task: Task) -> Procedure:
    procedure = procedure_from_record(record, where, task)
    if isinstance(record, Mapping) and isinstance(record.get("id"), int):
        # People join the output to their own tables, so a number must come back as a number.
        return replace(procedure, other_fields={"id": record["id"], **procedure.other_fields})
    return procedure


def _json_record(raw: RawRecord) -> Any:
    if len(raw.content) > MAX_LINE_CHARACTERS:
        raise InputError(
            f"{raw.where} is past the limit of {MAX_LINE_CHARACTERS:,} characters. "
            "Write one record per line."
        )
    check_unicode(raw.content, raw.where)
    return parse_json(raw.content, raw.where)


def _text_record(raw: RawRecord, number: int) -> dict[str, str]:
    for line_number, line in enumerate(raw.content.split("\n"), raw.line):
        check_unicode(line, f"{raw.file}, line {line_number}")
    if len(raw.content) > MAX_CHARACTERS:
        raise InputError(
            f"{raw.where} starts a paragraph past the limit of {MAX_CHARACTERS:,} characters. "
            "Put a blank line between procedures."
        )
    return {"id": f"text-{number}", "text": raw.content}


def _claim(ids: sqlite3.Connection, id: str, where: str) -> None:
    try:
        ids.execute("INSERT INTO seen VALUES (?)", (id,))
    except sqlite3.IntegrityError:
        raise InputError(f"{where} repeats the id {id!r}. Give each its own.") from None
    except sqlite3.OperationalError as error:
        raise OSError(
            f"The ids cannot be kept in a temporary file: {error}. Set TMPDIR."
        ) from error
