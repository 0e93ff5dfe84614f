"""From a preset or a file, and overrides, to a Config; and back to a file."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from real_hpc.config.documents import (
    MAX_DEPTH,
    Document,
    find_document,
    flattened,
    merged,
    nested,
    parse_overrides,
    read_document,
    validated,
)
from real_hpc.config.experiment import Config
from real_hpc.errors import InputError
from real_hpc.workspace.paths import shipped
from real_hpc.workspace.publish import publish_text

PRESETS = Path(__file__).parent / "presets"

# These say how a run is carried out, not what it learns, so a relaunch may change them.
OPERATIONAL_KEYS = frozenset(
    {
        "score_test",
        "data.shard_size",
        "train.checkpoint_seconds",
        "train.device",
        "train.keep_model",
        "train.zero_stage",
    }
)
_PATH_KEYS = (("data", "train"), ("data", "dev"), ("data", "test"), ("train", "start_from"))


def load_config(name: str, overrides: Iterable[str] = ()) -> Config:
    """`name` is a preset or a YAML file; each override is KEY=VALUE."""
    document = _read_with_ancestors(find_document(name, PRESETS, "preset"))
    for key, value in parse_overrides(overrides):
        document = _apply(document, {key: value}, Path())
    return validated(Config, document, name)


def with_changes(config: Config, changes: Mapping[str, Any], source: str = "config") -> Config:
    """`config` with dotted or nested `changes`; an error names `source`."""
    return validated(Config, _apply(config.model_dump(mode="json"), changes, Path()), source)


def save_config(config: Config, path: Path) -> None:
    publish_text(path, yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False))


def training_settings(config: Config) -> Document:
    """The dotted keys and values that decide what a run learns."""
    settings = flattened(config.model_dump(mode="json"))
    return {key: value for key, value in settings.items() if key not in OPERATIONAL_KEYS}


def differences(old: Config, new: Config) -> list[str]:
    """A phrase for each training setting that differs."""
    before, after = training_settings(old), training_settings(new)
    return [
        f"{key} (was {before.get(key)}, now {after.get(key)})"
        for key in sorted(before | after)
        if before.get(key) != after.get(key)
    ]


def _read_with_ancestors(path: Path, depth: int = 0) -> Document:
    if depth > MAX_DEPTH:
        raise InputError(f"{path}: `extends` goes round in a circle. Remove one of its links.")
    document = read_document(path)
    inherited: Document = {}
    if parent := document.pop("extends", None):
        parent_path = find_document(str(parent), PRESETS, "preset", path.parent)
        inherited = _read_with_ancestors(parent_path, depth + 1)
    return _apply(inherited, document, path.parent)


def _apply(document: Document, changes: Mapping[str, Any], base: Path) -> Document:
    """Merge `changes` in, reading the files that they name relative to `base`."""
    for key, value in changes.items():
        if key == "data" and isinstance(value, str):
            definition = find_document(value, shipped("preprocess_jobs"), "corpus", base)
            data = {"data": read_document(definition)}
            document = _apply({**document, "data": {}}, data, definition.parent)
        else:
            document = merged(document, _with_files_resolved(nested({key: value}), base))
    if isinstance(encoder := nested(changes).get("encoder"), dict) and "name" in encoder:
        # An inherited revision belongs to the encoder that was replaced.
        document = merged(document, {"encoder": {"revision": encoder.get("revision")}})
    return document


def _with_files_resolved(changes: Document, base: Path) -> Document:
    def text_at(section: str, key: str) -> str | None:
        value = changes[section].get(key) if isinstance(changes.get(section), dict) else None
        return value if isinstance(value, str) else None

    for section, key in _PATH_KEYS:
        if path := text_at(section, key):
            changes = merged(changes, {section: {key: str(base / Path(path).expanduser())}})
    if (name := text_at("encoder", "name")) and (base / name / "config.json").is_file():
        changes = merged(changes, {"encoder": {"name": str((base / name).resolve())}})
    if path := text_at("train", "deepspeed"):
        changes = merged(changes, {"train": {"deepspeed": read_document(base / path)}})
    return changes
