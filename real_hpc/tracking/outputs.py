"""Tracks as the lines of a file, and where those lines go."""

import gzip
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, cast

from real_hpc.corpus.actions import action_rows
from real_hpc.corpus.procedure import Grid, Track
from real_hpc.errors import InputError
from real_hpc.tracking.results import TrackedProcedure
from real_hpc.tracking.sources import STANDARD_INPUT, plain_suffix
from real_hpc.workspace.publish import publishing

Format = Literal["jsonl", "tsv", "table"]

# JSON allows these in a string, but some readers end a line there, or UTF-8 cannot hold them.
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def default_format(output: Path | None) -> Format:
    if output is None:
        return "table" if sys.stdout.isatty() else "jsonl"
    return "tsv" if plain_suffix(output) == ".tsv" else "jsonl"


def grid_of(result: TrackedProcedure) -> Grid:
    return {
        each.name: Track(tuple(each.actions), tuple(each.locations)) for each in result.entities
    }


def encoded(result: TrackedProcedure, format: Format) -> bytes:
    if format == "tsv":
        return "".join(action_rows(str(result.id), grid_of(result))).encode()
    line = json.dumps(result.to_dict(), ensure_ascii=False)
    if not line.isascii():
        line = _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line.encode() + b"\n"


def is_stream(output: Path) -> bool:
    """Such as /dev/null or a named pipe, which must be written to and never replaced."""
    return output.is_char_device() or output.is_fifo()


def rejects_path(output: Path) -> Path:
    name = Path(output.name.removesuffix(".gz")).stem
    return output.with_name(f"{name}.rejects.jsonl")


def check_target(target: Path, inputs: Sequence[Path]) -> None:
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give --output the name of a file.")
    files = (path for path in inputs if path != STANDARD_INPUT and path.is_file())
    if target.exists() and any(map(target.samefile, files)):
        raise InputError(f"{target} is an input, and would be replaced. Choose another --output.")


def check_writable(output: Path) -> None:
    """For a file that a job will write hours from now."""
    output.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(output.parent, os.W_OK):
        raise InputError(f"You may not write into {output.parent}. Choose another --output.")


@contextmanager
def writing(output: Path | None) -> Iterator[BinaryIO]:
    """A file appears, or replaces an older one, only if the block succeeds."""
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(output):
        with output.open("wb") as file:
            yield file
    else:
        with publishing(output.resolve()) as draft, draft.open("wb") as file:
            if output.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as compressed:
                    yield cast(BinaryIO, compressed)
            else:
                yield file
