"""Text files as numbered lines, tab-separated rows or JSON, with errors that say where."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from real_hpc.corpus.limits import MAX_LINE_CHARACTERS, check_nesting, too_deep
from real_hpc.errors import InputError

_CELL_BREAK = re.compile(r"[\t\r\n]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    # Undecodable bytes are kept as surrogates, so that `check_unicode` can name their line.
    try:
        file = path.open(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    with file:
        yield file


def check_unicode(text: str, where: str) -> None:
    if "\0" in text or (not text.isascii() and _SURROGATE.search(text)):
        raise InputError(f"{where} is not text in UTF-8. Save the file as UTF-8.")


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line without its ending, after a phrase that locates it."""
    with open_text(path) as file:
        bounded_lines = iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), "")
        for number, line in enumerate(bounded_lines, 1):
            where = f"{path}, line {number}"
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{where} is past the limit of {MAX_LINE_CHARACTERS:,} characters. "
                    "Write one record per line."
                )
            check_unicode(line, where)
            yield where, line.removesuffix("\n")


def read_rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The cells of each tab-separated row that is not blank."""
    return ((where, line.split("\t")) for where, line in read_lines(path) if line.strip())


def first_character(path: Path) -> str:
    """The first that is not white space, which tells JSON from a table."""
    with open_text(path) as file:
        while block := file.read(4096):
            if text := block.lstrip():
                return text[0]
    return ""


def parse_json(text: str, where: str, advice: str = "Write one JSON object per line.") -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise too_deep(where) from None
    except ValueError as error:
        problem = str(error).replace("line 1 column", "column")
        raise InputError(f"{where} is not valid JSON: {problem}. {advice}") from error
    check_nesting(value, where)
    return value


def as_cell(text: str) -> str:
    """`text` without what would end a cell or a row of an action file."""
    return _CELL_BREAK.sub(" ", text)
