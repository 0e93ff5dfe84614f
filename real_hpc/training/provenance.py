"""provenance.json: what a run was made from, and each attempt at it."""

import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata

from real_hpc import __version__
from real_hpc.training.journal import console
from real_hpc.workspace.fingerprint import source_digest
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import Record, read_record, write_record
from real_hpc.workspace.runs import now

PACKAGES = ("torch", "transformers", "deepspeed", "torch-geometric", "pytorch-crf", "spacy", "nltk")


@contextmanager
def recorded_attempt(run: RunFolder, facts: Record, attempt: Record) -> Iterator[None]:
    """Add `attempt` to the run's provenance, and time it."""
    earlier = read_record(run.provenance)["attempts"] if run.provenance.exists() else []
    if earlier and not earlier[-1]["seconds"] and run.metrics.exists():
        # It was killed, so its last line of metrics is the best sign of how long it lived.
        earlier[-1]["seconds"] = max(0, round(run.metrics.stat().st_mtime - _written(run), 1))
    attempt = {"started": now(), "seconds": 0, "code": source_digest(), **attempt}
    if earlier and earlier[-1]["code"] != attempt["code"]:
        console.print(f"Note: the code of real-hpc has changed since {run.name} last ran.")
    record = {**facts, "packages": _versions(), "attempts": [*earlier, attempt]}
    write_record(run.provenance, record)
    start = time.monotonic()
    try:
        yield
    finally:
        attempt["seconds"] = round(time.monotonic() - start, 1)
        # A full disk must not hide the error that it caused.
        with suppress(OSError):
            write_record(run.provenance, record)


def _written(run: RunFolder) -> float:
    return run.provenance.stat().st_mtime


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "real-hpc": __version__}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
