"""Short digests that say what an output was made from."""

import hashlib
import json
from functools import cache
from pathlib import Path

from real_hpc.workspace.paths import PACKAGE


def fingerprint(*parts: object) -> str:
    """A digest of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def source_digest(subpackage: str = "") -> str:
    """A digest of our own source as it is on disk, so uncommitted edits count."""
    root = PACKAGE / subpackage
    # An installed package holds the job folders too, and must hash like a checkout.
    sources = sorted(path for path in root.rglob("*.py") if (path.parent / "__init__.py").exists())
    return fingerprint([(path.relative_to(root).as_posix(), file_digest(path)) for path in sources])
