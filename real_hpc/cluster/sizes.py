"""Estimates, in bytes, of the disk that a run takes."""

import json

from real_hpc.config.experiment import Config
from real_hpc.corpus.reading import read_procedures
from real_hpc.model.spec import ENCODER_FOLDER
from real_hpc.stages.staging import data_is_staged, encoder_folder, encoder_is_staged, split_files
from real_hpc.workspace.paths import Workspace

_BERT_BASE = (440_000_000, 768)
_PUBLISHED_WORDS = {"propara": 35_000, "recipes": 100_000}
_TOKENS_PER_WORD = 1.2
_SHARD_BYTES_PER_WORD = 100
# Weights and Adam's two moments, twice while a checkpoint replaces another, and the best epoch.
_COPIES_WHILE_TRAINING = 7


class Sizes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._words: dict[object, int] = {}
        self._encoders: dict[object, tuple[int, int]] = {}
        self.assumptions: set[str] = set()

    def run_at_its_largest(self, config: Config) -> int:
        kept = self.model(config) if config.train.keep_model else 0
        return kept + self.while_training(config) + self.shards_and_features(config)

    def model(self, config: Config) -> int:
        return self._encoder(config)[0] + self._heads(config)

    def while_training(self, config: Config) -> int:
        trained = self._heads(config) if config.encoder.frozen else self.model(config)
        return _COPIES_WHILE_TRAINING * trained

    def shards_and_features(self, config: Config) -> int:
        half_floats = _TOKENS_PER_WORD * self._encoder(config)[1] * len(config.encoder.layers)
        per_word = _SHARD_BYTES_PER_WORD + (2 * half_floats if config.encoder.frozen else 0)
        return round(per_word * self.words(config))

    def words(self, config: Config) -> int:
        if not data_is_staged(config, self._workspace):
            return _PUBLISHED_WORDS[str(config.data.corpus)]
        if config.data not in self._words:
            self._words[config.data] = sum(
                len(procedure.text.split())
                for path in split_files(config, self._workspace).values()
                for procedure in read_procedures(path, config.data.task)
            )
        return self._words[config.data]

    def _heads(self, config: Config) -> int:
        width, features = config.model.width, self._encoder(config)[1] * len(config.encoder.layers)
        return 4 * (4 * features * width + 35 * width**2)

    def _encoder(self, config: Config) -> tuple[int, int]:
        """The bytes of its weights, and the width of its vectors."""
        encoder = config.encoder
        if start := config.train.start_from:
            encoder = encoder.model_copy(update={"name": str(start / ENCODER_FOLDER)})
        if not encoder_is_staged(encoder, self._workspace):
            self.assumptions.add(f"{encoder.name} is not staged, and is counted as BERT-base.")
            return _BERT_BASE
        if encoder not in self._encoders:
            folder = encoder_folder(encoder, self._workspace)
            weights = [*folder.glob("*.safetensors")] or [*folder.glob("*.bin")]
            shape = json.loads((folder / "config.json").read_bytes())
            width = shape.get("hidden_size") or shape.get("d_model") or _BERT_BASE[1]
            self._encoders[encoder] = sum(path.stat().st_size for path in weights), width
        return self._encoders[encoder]
