"""One optimizer step over one global batch, however many ranks share it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from real_hpc.config.experiment import TrainConfig
from real_hpc.corpus.procedure import Grids
from real_hpc.graph.graph import Example
from real_hpc.model.batch import collate_targets
from real_hpc.model.instance import Instance, make_targets
from real_hpc.model.trained import TrainedModel
from real_hpc.training.engine import Engine
from real_hpc.training.ranks import Ranks
from real_hpc.training.schedule import Schedule


class Learner:
    def __init__(
        self, model: TrainedModel, examples: Sequence[Example], settings: TrainConfig, ranks: Ranks
    ) -> None:
        self._model, self._ranks = model, ranks
        self._instances = model.instances(examples)
        self._targets = [make_targets(instance, model.spec) for instance in self._instances]
        self.schedule = Schedule([len(i.tokens.ids) for i in self._instances], settings)
        self.engine = Engine(model, settings, ranks)

    def loss(self, batch: Sequence[int], step: int) -> Tensor:
        """This rank's part. Its mean over the ranks is the batch's mean loss per entity."""
        torch.manual_seed(self.schedule.dropout_seed(step, self._ranks.rank))
        own = self._ranks.share(batch)
        # A rank that gets nothing must still run every module, or the others would wait for it.
        members = own or batch[:1]
        weight = self._ranks.size / sum(self._instances[i].entities for i in batch) if own else 0
        inputs = self._model.inputs([self._instances[index] for index in members])
        gold = collate_targets([self._targets[index] for index in members], self._ranks.device)
        return self.engine.loss(*inputs, *gold) * weight

    def learn(self, loss: Tensor, step: int) -> None:
        self.engine.step(loss, self.schedule.rate_factor(step))


def predict_together(model: TrainedModel, instances: Sequence[Instance], ranks: Ranks) -> Grids:
    """Each paragraph is predicted by one rank, and all ranks get every track."""
    shares = ranks.gather(model.predict_instances(ranks.share(instances)))
    grids = {}
    for index, instance in enumerate(instances):
        procedure, predictions = instance.example.procedure, shares[index % ranks.size]
        tracks = (prediction.track for prediction in predictions[index // ranks.size])
        grids[procedure.id] = dict(zip(procedure.entities, tracks, strict=True))
    return grids
