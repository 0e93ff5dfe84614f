"""Where to run: a SLURM site's profile. docs/cluster.md describes every key."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt, field_validator

from real_hpc.config.documents import find_document, read_document, validated
from real_hpc.config.experiment import Settings
from real_hpc.workspace.paths import shipped

Stage = Literal["preprocess", "train", "report", "predict", "driver"]

_STAGE_DEFAULTS: dict[Stage, dict[str, Any]] = {
    "preprocess": {"cpus_per_task": 1, "memory": "4G"},
    "train": {"cpus_per_task": 4, "memory": "8G"},
    "report": {"cpus_per_task": 1, "memory": "2G"},
    "predict": {"cpus_per_task": 4, "memory": "8G"},
    "driver": {"cpus_per_task": 1, "memory": "4G"},
}
# Each GPU has a process, and each process a copy of the model.
_GIGABYTES_PER_GPU = 6
_MANAGED_OPTIONS = {"array", "dependency", "error", "job-name", "output", "signal", "wrap"}
_OPTIONS_WITH_KEYS = {
    "account": "account",
    "cpus-per-task": "cpus_per_task",
    "gpus-per-node": "gpus_per_node",
    "mail-user": "mail",
    "mem": "memory",
    "nodes": "nodes",
    "partition": "partition",
    "qos": "qos",
    "time": "time",
}


def _matching(pattern: str, advice: str) -> BeforeValidator:
    def check(value: object) -> str:
        text = str(value).strip()
        if not isinstance(value, str | int) or not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(advice)
        return text

    return BeforeValidator(check)


def _memory(value: object) -> str:
    size = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([MGT])(?:I?B)?", str(value).upper())
    if not size:
        raise ValueError("give a size with its unit, such as 32G or 500M")
    if size[1].isdigit():
        return size[1] + size[2]
    return f"{round(float(size[1]) * 1024 ** 'MGT'.index(size[2]))}M"


Word = Annotated[str, _matching(r"[^\s\\\x00-\x1f]+", "give a name without spaces")]
Gpus = Annotated[str, _matching(r"([\w.-]+:)?\d{1,3}", "give a count, such as 4 or a100:4")]
Memory = Annotated[str, BeforeValidator(_memory)]
# SLURM reads 12:00 as twelve minutes, and people as twelve hours.
Duration = Annotated[
    str,
    _matching(
        r"\d+|\d+:\d\d:\d\d|\d+-\d+(:\d\d){0,2}",
        "give minutes, HOURS:MM:SS or DAYS-HOURS, such as 90, 12:00:00 or 2-00",
    ),
]


class Resources(Settings):
    """What one stage's jobs ask for. None leaves the choice to SLURM."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    partition: Word | None = None
    account: Word | None = None
    qos: Word | None = None
    nodes: PositiveInt = 1
    gpus_per_node: Gpus = "0"
    cpus_per_task: PositiveInt = 1
    memory: Memory | None = None
    time: Duration | None = None
    setup: tuple[str, ...] = ()
    sbatch: dict[str, str | bool] = Field(default_factory=dict)

    @property
    def gpu_count(self) -> int:
        return int(self.gpus_per_node.rpartition(":")[2])

    @field_validator("setup", mode="before")
    @classmethod
    def _block_of_lines(cls, lines: Any) -> Any:
        return lines.splitlines() if isinstance(lines, str) else lines or ()

    @field_validator("sbatch", mode="before")
    @classmethod
    def _options_as_typed_for_sbatch(cls, options: Any) -> Any:
        if not isinstance(options, list):
            return options or {}
        pairs = (re.split("[= ]", str(option), maxsplit=1) for option in options)
        return {name: value[0] if value else True for name, *value in pairs}

    @field_validator("sbatch")
    @classmethod
    def _options_are_free(cls, options: dict[str, str | bool]) -> dict[str, str | bool]:
        options = {name.lstrip("-").replace("_", "-"): value for name, value in options.items()}
        for name, value in options.items():
            if not re.fullmatch(r"[a-z][a-z-]+", name):
                raise ValueError(f"{name!r} is no long option. Write as in `constraint: a100`")
            if name in _OPTIONS_WITH_KEYS:
                raise ValueError(f"give {name} as the profile's own key {_OPTIONS_WITH_KEYS[name]}")
            if name in _MANAGED_OPTIONS:
                raise ValueError(f"real-hpc sets {name} itself. Remove it")
            if not str(value).isprintable() or "\\" in str(value):
                raise ValueError(f"{name} must be one line without a backslash")
        return options


class Site(Resources):
    mail: Word | None = None
    warning_seconds: int = Field(120, ge=1, le=65535)
    max_array_size: PositiveInt = 1000
    max_parallel_tasks: PositiveInt = 64
    max_queued_jobs: int | None = Field(None, ge=3)
    preprocess: Resources | None = None
    train: Resources | None = None
    report: Resources | None = None
    predict: Resources | None = None
    driver: Resources | None = None

    def resources(self, stage: Stage) -> Resources:
        """The stage's own section, over the top level, over the stage's defaults."""
        common = self.model_dump(include=set(Resources.model_fields), exclude_unset=True)
        if stage != "train":
            common.pop("gpus_per_node", None)
        if stage == "predict" and (training := self.resources("train")).gpu_count:
            common["gpus_per_node"] = re.sub(r"\d+$", "1", training.gpus_per_node)
        own = (getattr(self, stage) or Resources()).model_dump(exclude_unset=True)
        values = _STAGE_DEFAULTS[stage] | common | own
        options = self.sbatch | own.get("sbatch", {})
        values["sbatch"] = {name: value for name, value in options.items() if value is not False}
        values["setup"] = (*self.setup, *own.get("setup", ()))
        if stage != "train":
            values["nodes"] = 1
        gpus = Resources.model_validate(values).gpu_count
        if values["sbatch"].keys() & {"mem-per-cpu", "mem-per-gpu"}:
            values["memory"] = None
        elif gpus > 1 and "memory" not in common | own:
            values["memory"] = f"{_GIGABYTES_PER_GPU * gpus}G"
        return Resources.model_validate(values)


def load_site(name: str) -> Site:
    """`name` is a YAML file, or one of the profiles in slurm/."""
    path = find_document(name, shipped("slurm"), "site profile")
    return validated(Site, read_document(path), str(path))
