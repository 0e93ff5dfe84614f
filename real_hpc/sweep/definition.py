"""A sweep file. docs/sweeps.md describes every key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, field_validator, model_validator

from real_hpc.config.documents import find_document, flattened, read_document, validated
from real_hpc.config.experiment import Settings
from real_hpc.workspace.paths import shipped

MAX_RUNS = 10_000


def _dotted(changes: Any) -> Any:
    return flattened(changes or {}) if isinstance(changes, dict | None) else changes


def _as_values(values: Any) -> Any:
    return values if isinstance(values, list) else [] if values is None else [values]


def _per_dotted_key(space: Any) -> Any:
    """Flatten sections, but not the {low, high} of a range."""
    if not isinstance(space, dict):
        return space
    flat: dict[str, Any] = {}
    for key, value in space.items():
        if value == {}:
            flat[str(key)] = []
        elif not isinstance(value, dict):
            flat[str(key)] = _as_values(value)
        elif value.keys() & Range.model_fields.keys():
            flat[str(key)] = value
        else:
            flat |= {f"{key}.{inner}": item for inner, item in _per_dotted_key(value).items()}
    return flat


class Range(Settings):
    """Whole numbers if both ends are written as such."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _holds_values(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        if self.log and self.low <= 0:
            raise ValueError("a log range must start above 0")
        return self


def _range_or_values(dimension: Any) -> Any:
    # Validating the union would complain twice, once for each of its members.
    return Range.model_validate(dimension) if isinstance(dimension, dict) else dimension


Changes = Annotated[dict[str, Any], BeforeValidator(_dotted)]
Values = Annotated[list[Any], Field(min_length=1)]
Points = Annotated[list[Changes], Field(min_length=1)]
Grid = Annotated[dict[str, Values], BeforeValidator(_per_dotted_key), Field(min_length=1)]
Dimension = Annotated[list[Any] | Range, BeforeValidator(_range_or_values)]


class RandomSearch(Settings):
    trials: int = Field(ge=1, le=MAX_RUNS)
    seed: int = 0
    space: Annotated[dict[str, Dimension], BeforeValidator(_per_dotted_key), Field(min_length=1)]

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        if empty := [key for key, values in self.space.items() if values == []]:
            raise ValueError(f"give {empty[0]} a list of values, or low and high")
        return self


class EarlyStopping(Settings):
    grace_epochs: PositiveInt = 2
    reduction_factor: int = Field(3, ge=2)


class Search(Settings):
    grid: Grid | None = None
    list: Points | None = None
    random: RandomSearch | None = None
    early_stopping: EarlyStopping | None = None
    repeat_winner: bool = True

    @field_validator("early_stopping", mode="before")
    @classmethod
    def _a_switch_takes_the_defaults(cls, settings: Any) -> Any:
        return {} if settings is True else None if settings is False else settings

    @model_validator(mode="after")
    def _has_one_space(self) -> Self:
        if sum(space is not None for space in (self.grid, self.list, self.random)) != 1:
            raise ValueError("fill in exactly one of grid, list and random")
        return self


class Definition(Settings):
    base: str
    set: Changes = Field(default_factory=dict)
    search: Search | None = None
    variants: dict[str, Changes] = Field({}, min_length=1)
    seeds: list[Annotated[int, Field(ge=0, lt=2**32)]] = Field([1], min_length=1)
    folds: int | None = Field(None, ge=2)
    retries: int = Field(1, ge=0, le=10)
    keep_models: Literal["winners", "all", "none"] = "winners"
    layout: Literal["paper"] | None = None

    @field_validator("search", mode="before")
    @classmethod
    def _a_bare_heading_is_an_empty_space(cls, search: Any) -> Any:
        return search or {}

    @field_validator("variants", mode="before")
    @classmethod
    def _names_are_text(cls, variants: Any) -> Any:
        if isinstance(variants, dict):
            return {str(name): changes for name, changes in variants.items()}
        return variants

    @field_validator("seeds", mode="before")
    @classmethod
    def _a_number_counts_seeds(cls, seeds: Any) -> Any:
        if type(seeds) is not int:
            return seeds
        if not 1 <= seeds <= MAX_RUNS:
            raise ValueError(f"give a list of seeds, or a count from 1 to {MAX_RUNS:,}")
        return list(range(1, seeds + 1))

    @field_validator("seeds")
    @classmethod
    def _seeds_differ(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("name each seed once")
        return seeds

    @model_validator(mode="after")
    def _early_stopping_compares_like_with_like(self) -> Self:
        if self.search and self.search.early_stopping:
            several_seeds = len(self.seeds) > 1 and not self.search.repeat_winner
            if self.folds or several_seeds:
                raise ValueError(
                    "search.early_stopping compares single runs. Remove it, or else search "
                    "without folds and on one seed (search.repeat_winner: true)"
                )
        return self


def read_definition(name: str, seeds: int | None = None) -> tuple[Definition, Path]:
    """The sweep that `name` stands for, shipped or a file, and the path of that file."""
    path = find_document(name, shipped("sweeps"), "sweep")
    document = read_document(path) | ({} if seeds is None else {"seeds": seeds})
    return validated(Definition, document, str(path)), path
