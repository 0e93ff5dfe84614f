"""Write under a temporary name and publish by rename, so that nothing half-written looks done."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


@contextmanager
def publishing(target: Path) -> Iterator[Path]:
    """Yield a free path for a file or a folder, which replaces `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_beside(target)
    try:
        yield draft
        for written in draft.rglob("*") if draft.is_dir() else [draft]:
            _flush_to_disk(written)
        if draft.is_dir() and target.exists():
            # A folder cannot be renamed over another one.
            replaced = target.rename(_draft_beside(target))
            draft.rename(target)
            remove(replaced)
        else:
            draft.replace(target)
    finally:
        remove(draft)


def publish_text(target: Path, text: str) -> None:
    with publishing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Delete what killed writers left in `folder`. The caller must be its only writer."""
    for draft in folder.glob(f".*{PARTIAL_SUFFIX}"):
        remove(draft)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.{uuid.uuid4().hex[:12]}{PARTIAL_SUFFIX}")


def _flush_to_disk(path: Path) -> None:
    # Without this, a lost node can leave the new name on an empty file.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
