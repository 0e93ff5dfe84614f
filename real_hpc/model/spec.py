"""All that is needed to rebuild a model around its weights. It is read without torch."""

from pathlib import Path
from typing import Self

from real_hpc.config.documents import validated
from real_hpc.config.experiment import (
    AnnotatorConfig,
    Config,
    EncoderConfig,
    ModelConfig,
    Precision,
    Settings,
)
from real_hpc.corpus.procedure import Task
from real_hpc.errors import InputError
from real_hpc.model.states import Scheme
from real_hpc.workspace.paths import MODEL_RECORD
from real_hpc.workspace.records import read_record, write_record

HEADS_FILE = "heads.safetensors"
ENCODER_FOLDER = "encoder"


class ModelSpec(Settings):
    task: Task
    annotator: AnnotatorConfig
    encoder: EncoderConfig
    model: ModelConfig
    precision: Precision
    known_places: tuple[str, ...] = ()

    @property
    def scheme(self) -> Scheme:
        is_joint = self.model.design == "joint"
        return "recipe_moves" if is_joint and self.task == "recipes" else self.task

    @classmethod
    def of(cls, config: Config, known_places: tuple[str, ...] = ()) -> Self:
        return cls(
            task=config.data.task,
            annotator=config.data.annotator,
            encoder=config.encoder,
            model=config.model,
            precision=config.train.precision,
            known_places=known_places,
        )


def write_spec(folder: Path, spec: ModelSpec) -> None:
    write_record(folder / MODEL_RECORD, spec.model_dump(mode="json"))


def read_spec(folder: Path) -> ModelSpec:
    path = folder / MODEL_RECORD
    if not path.is_file():
        raise InputError(
            f"{folder} is no model folder: it has no {MODEL_RECORD}. "
            "Name the model/ folder of a finished run."
        )
    return validated(ModelSpec, read_record(path), str(path))
