"""A network with its tokenizer: examples in, predictions out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.corpus.procedure import Task
from real_hpc.graph.graph import Example
from real_hpc.model.batch import batches_by_length
from real_hpc.model.chain import Chain
from real_hpc.model.hardware import autocast
from real_hpc.model.instance import Instance, make_instance
from real_hpc.model.prediction import Prediction, predictions_for
from real_hpc.model.real import Real
from real_hpc.model.spec import ModelSpec
from real_hpc.model.state_crf import StateCRF
from real_hpc.model.states import STATE_SPACES
from real_hpc.model.tokens import Tokenizer, Windows
from real_hpc.shards.features import Features

# Padded tokens per batch. A CPU gains nothing from more than fits its cache.
TOKEN_BUDGETS = {"cpu": 1024, "cuda": 16384}


@dataclass
class TrainedModel:
    spec: ModelSpec
    tokenizer: Tokenizer
    network: Real
    cached_features: Features | None = None  # for a network built without its encoder

    @property
    def annotator(self) -> AnnotatorConfig:
        return self.spec.annotator

    @property
    def task(self) -> Task:
        return self.spec.task

    @property
    def device(self) -> torch.device:
        return next(self.network.heads.parameters()).device

    @property
    def crfs(self) -> list[StateCRF]:
        return [module for module in self.network.heads.modules() if isinstance(module, StateCRF)]

    def instances(self, examples: Sequence[Example]) -> list[Instance]:
        examples = list(examples)
        tokens = self.tokenizer.tokenize([example.procedure.text for example in examples])
        return [
            make_instance(*pair, self.spec.known_places)
            for pair in zip(examples, tokens, strict=True)
        ]

    def inputs(self, instances: Sequence[Instance]) -> tuple[Windows | Tensor, Any]:
        batch = self.network.heads.collate(instances, self.device)
        if self.cached_features is None:
            return self.tokenizer.windows([instance.tokens for instance in instances]), batch
        texts = (instance.example.procedure.text for instance in instances)
        vectors = [torch.from_numpy(self.cached_features(text)) for text in texts]
        return pad_sequence(vectors, batch_first=True).to(self.device).float(), batch

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        """For each example, in order, one prediction per entity."""
        return self.predict_instances(self.instances(examples))

    @torch.no_grad()
    def predict_instances(self, instances: Sequence[Instance]) -> list[list[Prediction]]:
        self.network.eval()
        chain = Chain.of(self.crfs, STATE_SPACES[self.spec.scheme])
        predictions: list[list[Prediction]] = [[] for _ in instances]
        tracked = [index for index, instance in enumerate(instances) if instance.entities]
        lengths = [len(instances[index].tokens.ids) for index in tracked]
        for group in batches_by_length(lengths, TOKEN_BUDGETS[self.device.type]):
            indices = [tracked[member] for member in group]
            with autocast(self.spec.precision, self.device):
                scores = self.network(*self.inputs([instances[index] for index in indices]))
            counts = [instances[index].entities for index in indices]
            emissions, places = (part.cpu().double().split(counts) for part in scores)
            for index, own_emissions, own_places in zip(indices, emissions, places, strict=True):
                instance = instances[index]
                predictions[index] = predictions_for(
                    instance,
                    own_emissions[:, : instance.steps].numpy(),
                    own_places[:, : instance.steps + 1, ..., : len(instance.places)].numpy(),
                    chain,
                    self.spec,
                )
        return predictions

    @torch.no_grad()
    def attention(self, example: Example) -> list[tuple[int, int, float]]:
        """(source node, target node, weight) in the last GAT layer; empty without a graph."""
        text, batch = self.inputs(self.instances([example]))
        if not (attended := self.network.eval().heads.attention(self.network.encode(text), batch)):
            return []
        edges, weights = attended
        return list(zip(*edges.tolist(), weights.tolist(), strict=True))
