"""Small JSON files, each carrying the version of its format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from real_hpc.errors import InputError
from real_hpc.workspace.publish import publish_text

Record = dict[str, Any]


def write_record(path: Path, record: Mapping[str, Any], version: int = 1) -> None:
    publish_text(path, json.dumps({"format_version": version, **record}, indent=2) + "\n")


def read_record(path: Path, version: int = 1) -> Record:
    """The record without its version, which must be `version`."""
    try:
        record = json.loads(path.read_bytes())
        found = record.pop("format_version")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged. Restore it, or delete it and run again.") from error
    check_version(path, found, version)
    return record


def check_version(path: Path, found: object, supported: int) -> None:
    if found != supported:
        raise InputError(
            f"{path} has format version {found}, and this real-hpc reads version {supported}. "
            "Upgrade real-hpc."
        )
