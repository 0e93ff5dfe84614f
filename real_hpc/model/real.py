"""REAL as a whole, and its loss: equation 9."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from real_hpc.model.batch import Batch
from real_hpc.model.encoder import Encoder
from real_hpc.model.graph_attention import GraphAttention
from real_hpc.model.location_predictor import LocationPredictor
from real_hpc.model.recurrent import BiLSTM
from real_hpc.model.spec import ModelSpec
from real_hpc.model.state_tracker import StateTracker
from real_hpc.model.states import STATE_SPACES
from real_hpc.model.tokens import Windows


class Scores(NamedTuple):
    emissions: Tensor  # [E, T, S]
    places: Tensor  # [E, T + 1, most places] log-probabilities


class Heads(nn.Module):
    """All that follows the pretrained encoder."""

    def __init__(self, spec: ModelSpec, encoder_width: int) -> None:
        super().__init__()
        self.settings = settings = spec.model
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = BiLSTM(encoder_width, settings.width)
        uses_graph = settings.graph_for_state or settings.graph_for_location
        self.graph = GraphAttention(settings) if uses_graph else None
        self.states = StateTracker(settings, len(STATE_SPACES[spec.task]))
        self.locations = LocationPredictor(settings)

    def forward(self, encoded: Tensor, batch: Batch) -> Scores:
        tokens = self.contextual_tokens(encoded, batch)
        nodes = batch.nodes(tokens)  # [N, d]
        reasoned = self.graph(nodes, batch.edges) if self.graph else nodes
        return Scores(
            self.states(reasoned if self.settings.graph_for_state else nodes, tokens, batch),
            self.locations(reasoned if self.settings.graph_for_location else nodes, batch),
        )

    def contextual_tokens(self, encoded: Tensor, batch: Batch) -> Tensor:
        """[B, L, H] to [BL, d]."""
        return self.lstm(self.dropout(encoded), batch.token_counts).flatten(0, 1)

    def loss(self, scores: Scores, batch: Batch, states: Tensor, places: Tensor) -> Tensor:
        """Equation 9, summed over the entities."""
        state_loss = self.states.loss(scores.emissions, states, batch.entity_steps)
        location_loss = self.locations.loss(scores.places, places, batch.entity_steps)
        return (state_loss + self.settings.location_weight * location_loss).sum()


class Real(nn.Module):
    """Without an encoder, it is given that encoder's cached vectors in place of token windows."""

    def __init__(self, encoder: Encoder | None, heads: Heads) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = heads

    def forward(self, text: Windows | Tensor, batch: Batch, *gold: Tensor) -> Scores | Tensor:
        """Scores; or, given gold states and places, the loss, which ZeRO 3 needs computed here."""
        encoded = self.encode(text)
        # Mixed precision is for the encoder: the CRF needs fp32, and the rest is too small to gain.
        with torch.autocast(encoded.device.type, enabled=False):
            scores = self.heads(encoded, batch)
            return self.heads.loss(scores, batch, *gold) if gold else scores

    def encode(self, text: Windows | Tensor) -> Tensor:
        return self.encoder(text) if self.encoder else text
