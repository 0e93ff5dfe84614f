"""What to run. docs/configuration.md describes every key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from real_hpc.config.documents import flattened
from real_hpc.corpus.procedure import Task

Precision = Literal["auto", "fp32", "bf16", "fp16"]
Share = Annotated[float, Field(ge=0, lt=1)]
# Jobs start in other folders than the command that submitted them.
AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]

_DEEPSPEED_KEYS_THAT_WE_SET = {
    "train_batch_size": "train.batch_size",
    "train_micro_batch_size_per_gpu": "train.batch_size",
    "gradient_accumulation_steps": "train.batch_size",
    "gradient_clipping": "train.max_gradient_norm",
    "optimizer": "train.learning_rate",
    "scheduler": "train.warmup",
    "fp16.enabled": "train.precision",
    "bf16.enabled": "train.precision",
    "torch_autocast": "train.precision",
    "zero_optimization.stage": "train.zero_stage",
}
_KEYS_OF_ONE_DESIGN = {
    "paper": ("residual", "sentence_input", "location_product", "initial_place"),
    "joint": ("feature_dropout", "known_places"),
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class AnnotatorConfig(Settings):
    """Each model is a published name or a local path."""

    tagger: Literal["spacy", "flair"] = "spacy"
    frames: Literal["dependency", "allennlp"] = "dependency"
    coreference: Literal["rules", "allennlp", "none"] = "rules"
    spacy_model: str = "en_core_web_sm"
    flair_model: str | None = None
    frames_model: str | None = None
    coreference_model: str | None = None


class DataConfig(Settings):
    corpus: Literal["sample", "propara", "recipes"] | None = None
    train: AbsolutePath | None = None
    dev: AbsolutePath | None = None
    test: AbsolutePath | None = None
    task: Task = "propara"
    shard_size: PositiveInt = 256
    annotator: AnnotatorConfig = AnnotatorConfig()

    @model_validator(mode="before")
    @classmethod
    def _own_files_replace_the_corpus(cls, values: Any) -> Any:
        if isinstance(values, dict) and any(values.get(s) for s in ("train", "dev", "test")):
            return {**values, "corpus": None}
        return values

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not self.corpus and not (self.train and self.dev):
            raise ValueError("name a corpus, or your own files as both data.train and data.dev")
        return self


class EncoderConfig(Settings):
    name: str = "google-bert/bert-base-uncased"
    revision: str | None = None
    frozen: bool = False
    layers: tuple[int, ...] = Field(default=(-1,), min_length=1)
    window: int = Field(default=512, ge=16)
    adapter_rank: int = Field(default=0, ge=0, le=1024)

    @model_validator(mode="after")
    def _adapters_can_learn(self) -> Self:
        if self.frozen and self.adapter_rank:
            raise ValueError("adapters train the encoder, so set encoder.frozen=false too")
        return self


class ModelConfig(Settings):
    """The defaults are the equations as printed."""

    design: Literal["paper", "joint"] = "paper"
    members: int = Field(default=1, ge=1, le=64)
    decoding: Literal["pipeline", "minimum_risk"] = "pipeline"
    temperature: float = Field(default=1.0, ge=0.01, le=100)
    width: int = Field(default=256, ge=2, le=4096, multiple_of=2)
    heads: int = Field(default=3, ge=1, le=64)
    dropout: Share = 0.4
    location_weight: NonNegativeFloat = 0.3
    # The joint heads ignore the next four, so a config may switch design on top of a paper preset.
    self_loops: bool = True
    dropout_before_graph: bool = False
    identity_gain: float = Field(default=0.0, ge=0, le=100)
    keep_last_place: bool = False
    unmatched_places: Literal["unknown", "masked"] = "unknown"
    graph_for_state: bool = True
    graph_for_location: bool = True
    residual: bool = False
    sentence_input: bool = False
    transitions_from_counts: bool = False
    location_product: bool = False
    initial_place: bool = False
    feature_dropout: Share = 0.0
    known_places: bool = False

    @model_validator(mode="after")
    def _suits_its_design(self) -> Self:
        other = "joint" if self.design == "paper" else "paper"
        for key in _KEYS_OF_ONE_DESIGN[other]:
            if getattr(self, key) != ModelConfig.model_fields[key].default:
                raise ValueError(
                    f"{key} is a setting of the {other} design. Leave it at its default"
                )
        if self.design == "joint" and self.graph_for_state != self.graph_for_location:
            raise ValueError("the joint heads share one graph, so set both graph_for_ keys alike")
        if self.design == "joint" and self.width % self.heads:
            raise ValueError("the joint heads need a width that is a multiple of heads")
        return self


class TrainConfig(Settings):
    seed: int = Field(default=1, ge=0, lt=2**32)
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 4
    learning_rate: PositiveFloat = 3e-5
    head_learning_rate: PositiveFloat = 1e-3
    warmup: Share = 0.05
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: NonNegativeFloat = 0.0
    encoder_dropout: bool = True
    select: Literal["best", "last"] = "best"
    start_from: AbsolutePath | None = None
    precision: Precision = "auto"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    zero_stage: Literal[0, 1, 2, 3] = 0
    deepspeed: dict[str, Any] = {}
    checkpoint_seconds: NonNegativeFloat = 180
    keep_model: bool = True

    @field_validator("deepspeed")
    @classmethod
    def _leaves_our_settings_alone(cls, given: dict[str, Any]) -> dict[str, Any]:
        for key, value in flattened(given).items():
            for theirs, ours in _DEEPSPEED_KEYS_THAT_WE_SET.items():
                if f"{key}.".startswith(f"{theirs}.") and value not in ("auto", False):
                    raise ValueError(f"remove {key}, and set {ours} instead")
        return given


class FoldConfig(Settings):
    """Pool train and dev, and hold out part `index` of `count` as dev."""

    index: NonNegativeInt
    count: int = Field(ge=2)

    @model_validator(mode="after")
    def _is_one_of_the_folds(self) -> Self:
        if self.index >= self.count:
            raise ValueError(f"index counts from 0, so it must be below {self.count}")
        return self


class Config(Settings):
    data: DataConfig
    encoder: EncoderConfig = EncoderConfig()
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    fold: FoldConfig | None = None
    score_test: bool = True

    @model_validator(mode="after")
    def _can_decode(self) -> Self:
        if (self.data.task, self.model.design, self.model.decoding) == (
            "recipes",
            "paper",
            "minimum_risk",
        ):
            raise ValueError("on Recipes, model.decoding=minimum_risk needs model.design=joint")
        return self

    @property
    def scored_splits(self) -> tuple[str, ...]:
        has_test = self.data.corpus or self.data.test
        return ("dev", "test") if has_test and self.score_test and not self.fold else ("dev",)
