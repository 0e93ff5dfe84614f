"""Locks that the system releases when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from real_hpc.errors import InputError


@contextmanager
def exclusive(path: Path, refusal: str, patience: float = 1) -> Iterator[None]:
    """Hold `path`, or raise `refusal` after `patience` seconds; a negative one waits for ever."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def is_held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
