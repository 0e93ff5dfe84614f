"""Inference in the CRF, restricted to legal sequences of states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from torchcrf import CRF

from real_hpc.model.states import StateSpace

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Chain:
    """Methods take the emissions [E, T, S] of one paragraph."""

    start: Floats  # [S]
    transitions: Floats  # [S, S]
    end: Floats  # [S]

    @classmethod
    def of(cls, crfs: Sequence[CRF], space: StateSpace) -> Self:
        """An ensemble's CRFs are averaged, as its emissions are."""
        start, transitions, end = (
            np.mean([getattr(crf, name).detach().cpu().double().numpy() for crf in crfs], axis=0)
            for name in ("start_transitions", "transitions", "end_transitions")
        )
        allowed = np.where(space.legal, np.vstack([transitions, start]), -np.inf)
        return cls(allowed[-1], allowed[:-1], end)

    def softened(self, temperature: float) -> Self:
        return type(self)(
            *(part / temperature for part in (self.start, self.transitions, self.end))
        )

    def best(self, emissions: Floats) -> NDArray[np.int64]:
        """Viterbi's states [E, T]."""
        return self._trace_back(self._forward(emissions, np.maximum), np.zeros_like(emissions))

    def draw(self, emissions: Floats, draws: int, random: np.random.Generator) -> NDArray[np.int64]:
        """States [draws, E, T], each sequence as often as it is probable."""
        noise = random.gumbel(size=(draws, *emissions.shape))
        return self._trace_back(self._forward(emissions, np.logaddexp), noise)

    def marginals(self, emissions: Floats) -> Floats:
        """The probability of each state at each step: [E, T, S]."""
        backwards = Chain(self.end, self.transitions.T, self.start)
        scores = self._forward(emissions, np.logaddexp) - emissions
        scores += backwards._forward(emissions[:, ::-1], np.logaddexp)[:, ::-1]
        return np.exp(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True))

    def _forward(self, emissions: Floats, combine: np.ufunc) -> Floats:
        scores = emissions.copy()
        scores[:, 0] += self.start
        for step in range(1, scores.shape[1]):
            scores[:, step] += combine.reduce(scores[:, step - 1, :, None] + self.transitions, 1)
        return scores

    def _trace_back(self, forward: Floats, noise: Floats) -> NDArray[np.int64]:
        scores = forward + noise
        states = np.empty(scores.shape[:-1], dtype=np.int64)
        onward = self.end
        for step in reversed(range(scores.shape[-2])):
            states[..., step] = (scores[..., step, :] + onward).argmax(-1)
            onward = self.transitions.T[states[..., step]]
        return states
