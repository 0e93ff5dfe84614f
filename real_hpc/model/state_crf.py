"""The CRF over an entity's states."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torchcrf import CRF

from real_hpc.model.states import STATE_SPACES, Scheme


class StateCRF(CRF):
    def __init__(self, scheme: Scheme) -> None:
        super().__init__(len(STATE_SPACES[scheme]), batch_first=True)

    def loss(self, emissions: Tensor, states: Tensor, lengths: Tensor) -> Tensor:
        """The negative log-likelihood of each entity's states: [E]."""
        # One masked step more, or a one-sentence batch would leave the transitions without a
        # gradient, on which ZeRO fails.
        emissions, states = functional.pad(emissions, (0, 0, 0, 1)), functional.pad(states, (0, 1))
        mask = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
        return -self(emissions, states, mask, reduction="none")

    @torch.no_grad()
    def start_transitions_at(self, scores: NDArray[np.float64]) -> None:
        """`scores` is [S + 1, S], with the start as its last row."""
        self.transitions.copy_(torch.from_numpy(scores[:-1]))
        self.start_transitions.copy_(torch.from_numpy(scores[-1]))
