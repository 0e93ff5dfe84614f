"""Files and standard input as a stream of unchecked records: JSON lines, or paragraphs of text."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from real_hpc.corpus.limits import MAX_CHARACTERS, MAX_LINE_CHARACTERS
from real_hpc.errors import InputError

STANDARD_INPUT = Path("-")

_GZIP_MAGIC = b"\x1f\x8b"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
_LOOKS_LIKE_JSON = re.compile(r"""[\s\[]*\{\s*(["']|$)""")
# More than one, so that JSON Lines with a broken first line do not pass for text.
_LINES_THAT_SHOW_THE_FORMAT = 5
_PARTS_PARAGRAPHS = re.compile(r"\s*(?:[-=*_]{3,}\s*)?")

_Lines = Iterable[tuple[int, str]]


class RawRecord(NamedTuple):
    """`content` is cut off soon after it passes the limit on its size."""

    file: str
    line: int
    content: str
    is_json: bool

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"


def source_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def plain_suffix(path: Path) -> str:
    """That of `a.jsonl.gz` is `.jsonl`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def raw_records(path: Path) -> Iterator[RawRecord]:
    name, suffix = source_name(path), plain_suffix(path)
    if suffix in _TABLE_SUFFIXES:
        raise InputError(
            f"{name} is a table. Give JSON Lines, or plain text with a blank line between "
            "procedures."
        )
    lines = enumerate(_lines(path), 1)
    first = next(((number, line) for number, line in lines if line.strip()), None)
    head = [first, *islice(lines, _LINES_THAT_SHOW_THE_FORMAT - 1)] if first else []
    if suffix in _JSON_SUFFIXES or any(_LOOKS_LIKE_JSON.match(line) for _, line in head):
        for number, line in chain(head, lines):
            if line.strip():
                yield RawRecord(name, number, line, is_json=True)
    else:
        yield from _paragraphs(name, chain(head, lines))


def _paragraphs(name: str, lines: _Lines) -> Iterator[RawRecord]:
    for is_gap, group in groupby(lines, lambda each: bool(_PARTS_PARAGRAPHS.fullmatch(each[1]))):
        if is_gap:
            continue
        kept, size = [], -1
        for numbered in group:
            kept.append(numbered)
            if (size := size + len(numbered[1]) + 1) > MAX_CHARACTERS:
                break
        yield RawRecord(name, kept[0][0], "\n".join(line for _, line in kept), is_json=False)


def _lines(path: Path) -> Iterator[str]:
    try:
        with ExitStack() as stack:
            file = _open(path, stack)
            read_line = partial(file.readline, MAX_LINE_CHARACTERS + 1)
            for line in iter(read_line, ""):
                # Files that were joined with `cat` have a byte order mark in the middle.
                yield line.removesuffix("\n").removeprefix("\ufeff")
                while line and not line.endswith("\n"):
                    line = read_line()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{source_name(path)} is a damaged gzip file: {error}. Copy or compress it again."
        ) from error
    except OSError as error:
        raise InputError(f"{source_name(path)}: {error.strerror}. Check the path.") from error


def _open(path: Path, stack: ExitStack) -> io.TextIOWrapper:
    is_stdin = path == STANDARD_INPUT
    file = stack.enter_context(
        open(sys.stdin.fileno(), "rb", closefd=False) if is_stdin else path.open("rb")  # noqa: SIM115
    )
    binary = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
    # Undecodable bytes are kept as surrogates, so that only their own record is bad.
    return stack.enter_context(io.TextIOWrapper(binary, "utf-8", "surrogateescape"))
