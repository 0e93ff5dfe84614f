"""YAML documents, dotted overrides, and validation with errors that name the key."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from real_hpc.errors import InputError

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000

Document = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would silently drop a whole section."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value} appears twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_decimal(self, node: Any) -> int | str:
        """YAML 1.1 reads the time 12:00:00 in base 60, and the account 0123 in base 8."""
        return node.value if re.search(r":|^0\d", node.value) else self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_decimal)


def find_document(name: str, folder: Path, what: str, base: Path = Path()) -> Path:
    """The file `name` under `base`, or else the one shipped in `folder` under that name."""
    for path in (base / Path(name).expanduser(), folder / f"{name}.yaml"):
        if path.is_file():
            return path
    known = ", ".join(sorted(path.stem for path in folder.glob("*.yaml")))
    raise InputError(f"{name} is neither a file nor a shipped {what}. Those are: {known}.")


def read_document(path: Path) -> Document:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Is it really a settings file?")
        document = _parse(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    if not isinstance(document, dict | None):
        raise InputError(f"{path} must hold lines of `key: value`.")
    return document or {}


def parse_overrides(overrides: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals or not key:
            raise InputError(f"{override!r} is no override. Write KEY=VALUE, as in train.seed=3.")
        yield key, _parse(value, override)


def nested(dotted: Mapping[str, Any]) -> Document:
    """{"a.b": 1} as {"a": {"b": 1}}."""
    document: Document = {}
    for key, value in dotted.items():
        for part in reversed(str(key).split(".", MAX_DEPTH)):
            value = {part: value}
        document = merged(document, value)
    return document


def flattened(document: Mapping[str, Any], prefix: str = "") -> Document:
    """{"a": {"b": 1}} as {"a.b": 1}."""
    flat: Document = {}
    for key, value in document.items():
        is_section = isinstance(value, Mapping)
        flat |= flattened(value, f"{prefix}{key}.") if is_section else {f"{prefix}{key}": value}
    return flat


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Document:
    result = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_sections else value
    return result


def validated(model: type[Model], document: Mapping[str, Any], source: str) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as failure:
        # A misspelt key is the likely cause of any other complaint.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        raise InputError(f"{source}: unknown key {key}. Did you mean {_nearest_key(key, model)}?")
    problem = error["msg"].removeprefix("Value error, ")
    if not isinstance(error["input"], Mapping):
        problem += f", not {error['input']!r:.80}"
    raise InputError(": ".join(filter(None, (source, key, problem))) + ".")


def _parse(text: str | bytes, source: str) -> Any:
    try:
        parsed = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: {error.problem}. Correct the YAML.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{source} is not YAML in UTF-8: {error}") from error
    _check_size(parsed, source)
    return parsed


def _check_size(parsed: Any, source: str) -> None:
    # Anchors let a small file stand for a huge or an endless one.
    pending = [(parsed, 0)]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        value, depth = pending.pop()
        if depth > MAX_DEPTH:
            break
        if isinstance(value, dict | list):
            children = value.values() if isinstance(value, dict) else value
            pending += [(child, depth + 1) for child in children]
    raise InputError(f"{source} is past the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values.")


def _nearest_key(key: str, model: type[BaseModel]) -> str:
    def likeness(known: str) -> float:
        pairs = ((key, known), (key.rpartition(".")[2], known.rpartition(".")[2]))
        return sum(difflib.SequenceMatcher(None, a.lower(), b).ratio() for a, b in pairs)

    return max(_known_keys(model), key=likeness)


def _known_keys(annotation: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from _known_keys(field.annotation, f"{prefix}{name}.")
    for argument in get_args(annotation):
        yield from _known_keys(argument, prefix)
