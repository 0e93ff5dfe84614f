"""Batches, learning rate and randomness as functions of the step, so that none needs saving."""

import math
from collections.abc import Sequence

import numpy as np

from real_hpc.config.experiment import TrainConfig

# Enough to vary a paragraph's companions between epochs, too little to add much padding.
LENGTH_JITTER = 0.05


def total_steps(examples: int, settings: TrainConfig) -> int:
    return math.ceil(examples / settings.batch_size) * settings.epochs


class Schedule:
    """Steps count from 0 here. Nothing but the seed of dropout depends on the ranks."""

    def __init__(self, lengths: Sequence[int], settings: TrainConfig) -> None:
        self._lengths = np.array(lengths)
        self._settings = settings
        self.total_steps = total_steps(len(lengths), settings)
        self.steps_per_epoch = self.total_steps // settings.epochs

    def batches(self, epoch: int) -> list[list[int]]:
        random = np.random.default_rng([self._settings.seed, epoch])
        jitter = random.uniform(1 - LENGTH_JITTER, 1 + LENGTH_JITTER, len(self._lengths))
        order, size = np.argsort(self._lengths * jitter).tolist(), self._settings.batch_size
        return [order[n * size : (n + 1) * size] for n in random.permutation(self.steps_per_epoch)]

    def rate_factor(self, step: int) -> float:
        """A linear warm-up, then a linear decay."""
        warmup = int(self._settings.warmup * self.total_steps)
        return min(
            (step + 1) / (warmup + 1), (self.total_steps - step) / (self.total_steps - warmup)
        )

    def dropout_seed(self, step: int, rank: int) -> int:
        return int(np.random.SeedSequence([self._settings.seed, step, rank]).generate_state(1)[0])
