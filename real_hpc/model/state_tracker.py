"""State tracking: equations 5 and 6."""

import torch
from torch import Tensor, nn

from real_hpc.config.experiment import ModelConfig
from real_hpc.model.batch import Batch
from real_hpc.model.recurrent import BiLSTM
from real_hpc.model.state_crf import StateCRF
from real_hpc.model.states import STATE_SPACES, Scheme


class StateTracker(nn.Module):
    def __init__(self, settings: ModelConfig, scheme: Scheme) -> None:
        super().__init__()
        self.sentence_input = settings.sentence_input
        self.dropout = nn.Dropout(settings.dropout)
        self.node_dropout = nn.Dropout(0 if settings.dropout_before_graph else settings.dropout)
        self.lstm = BiLSTM((2 + settings.sentence_input) * settings.width, settings.width)
        self.emission = nn.Linear(settings.width, len(STATE_SPACES[scheme]))
        self.crf = StateCRF(scheme)

    def forward(self, nodes: Tensor, tokens: Tensor, batch: Batch) -> Tensor:
        """The CRF's emissions [E, T, S]."""
        # Equation 5. Both parts are zero where the entity is not mentioned.
        parts = [batch.entity_mentions(nodes), batch.entity_actions(nodes)]
        if self.sentence_input:
            parts.append(batch.sentences(tokens).index_select(0, batch.entity_paragraphs))
        steps = self.lstm(self.node_dropout(torch.cat(parts, dim=-1)), batch.entity_steps)
        return self.emission(self.dropout(steps))

    def loss(self, emissions: Tensor, states: Tensor, lengths: Tensor) -> Tensor:
        """Equation 6, for each entity: [E]."""
        return self.crf.loss(emissions, states, lengths) / lengths
