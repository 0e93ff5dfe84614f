"""State tracking: equations 5 and 6."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torchcrf import CRF

from real_hpc.config.experiment import ModelConfig
from real_hpc.model.batch import Batch
from real_hpc.model.recurrent import BiLSTM


class StateTracker(nn.Module):
    def __init__(self, settings: ModelConfig, states: int) -> None:
        super().__init__()
        self.sentence_input = settings.sentence_input
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = BiLSTM((2 + settings.sentence_input) * settings.width, settings.width)
        self.emission = nn.Linear(settings.width, states)
        self.crf = CRF(states, batch_first=True)

    def forward(self, nodes: Tensor, tokens: Tensor, batch: Batch) -> Tensor:
        """The CRF's emissions [E, T, S]."""
        # Equation 5. Both parts are zero where the entity is not mentioned.
        parts = [batch.entity_mentions(nodes), batch.entity_actions(nodes)]
        if self.sentence_input:
            parts.append(batch.sentences(tokens).index_select(0, batch.entity_paragraphs))
        steps = self.lstm(self.dropout(torch.cat(parts, dim=-1)), batch.entity_steps)
        return self.emission(self.dropout(steps))

    def loss(self, emissions: Tensor, states: Tensor, lengths: Tensor) -> Tensor:
        """Equation 6, for each entity: [E]."""
        # One masked step more, or a one-sentence batch would leave the transitions without a
        # gradient, on which ZeRO fails.
        emissions, states = functional.pad(emissions, (0, 0, 0, 1)), functional.pad(states, (0, 1))
        mask = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
        return -self.crf(emissions, states, mask, reduction="none") / lengths

    @torch.no_grad()
    def start_transitions_at(self, scores: NDArray[np.float64]) -> None:
        """`scores` is [S + 1, S], with the start as its last row."""
        self.crf.transitions.copy_(torch.from_numpy(scores[:-1]))
        self.crf.start_transitions.copy_(torch.from_numpy(scores[-1]))
