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
from real_hpc.config.experiment import Config, EncoderConfig, ModelConfig
from real_hpc.errors import InputError
from real_hpc.workspace.paths import MODEL_RECORD, shipped
from real_hpc.workspace.publish import publish_text
from real_hpc.workspace.records import read_record

PRESETS = Path(__file__).parent / "presets"

# These say how a run is carried out, not what it learns, so a relaunch may change them.
OPERATIONAL_KEYS = frozenset(
    {
        "score_test",
        "train.checkpoint_seconds",
        "train.device",
        "train.keep_model",
        "train.zero_stage",
    }
)
_PATH_KEYS = ("data.train", "data.dev", "data.test", "train.start_from")
_NAME_OR_PATH_KEYS = (
    "encoder.name",
    *(f"data.annotator.{tool}_model" for tool in ("spacy", "flair", "frames", "coreference")),
)


def load_config(name: str, overrides: Iterable[str] = ()) -> Config:
    """`name` is a preset or a YAML file; each override is KEY=VALUE."""
    document = _read_with_ancestors(find_document(name, PRESETS, "preset"))
    for key, value in parse_overrides(overrides):
        document = _apply(document, {key: value}, Path())
    return validated(Config, document, name)


def with_changes(
    config: Config, changes: Mapping[str, Any], source: str = "config", base: Path = Path()
) -> Config:
    """`config` with dotted or nested `changes`; an error names `source`."""
    return validated(Config, _apply(config.model_dump(mode="json"), changes, base), source)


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
    changes = dict(changes)
    if isinstance(changes.get("data"), str):
        definition = find_document(changes.pop("data"), shipped("preprocess_jobs"), "corpus", base)
        data = {"data": read_document(definition)}
        document = _apply({**document, "data": {}}, data, definition.parent)
    given = flattened(nested(changes))
    resolved = {key: _resolved(key, value, base) for key, value in given.items()}
    if "encoder.name" in given:
        # An inherited revision belongs to the encoder that was replaced.
        resolved.setdefault("encoder.revision", None)
    if isinstance(start := resolved.get("train.start_from"), str):
        document = merged(document, _settings_of_model(Path(start)))
    return merged(merged(document, nested(changes)), nested(resolved))


def _resolved(key: str, value: Any, base: Path) -> Any:
    if not isinstance(value, str):
        return value
    path = base / Path(value).expanduser()
    if key == "train.deepspeed":
        return read_document(path)
    if key in _PATH_KEYS or (key in _NAME_OR_PATH_KEYS and path.exists()):
        return str(path.resolve())
    return value


def _settings_of_model(folder: Path) -> Document:
    """A model that training starts from brings its own architecture."""
    if not (folder / MODEL_RECORD).is_file():
        return {}
    record = read_record(folder / MODEL_RECORD)
    # A model that is older than a setting was trained with its default, not with a preset's value.
    defaults = {"encoder": EncoderConfig().model_dump(), "model": ModelConfig().model_dump()}
    return merged(defaults, {section: record.get(section, {}) for section in defaults})
