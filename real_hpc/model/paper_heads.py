"""All that follows the pretrained encoder in the paper, and its loss: equation 9."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from real_hpc.model.batch import Batch, collate
from real_hpc.model.graph_attention import GraphAttention
from real_hpc.model.instance import Instance
from real_hpc.model.location_predictor import LocationPredictor
from real_hpc.model.recurrent import BiLSTM
from real_hpc.model.scores import Scores
from real_hpc.model.spec import ModelSpec
from real_hpc.model.state_tracker import StateTracker


class PaperHeads(nn.Module):
    def __init__(self, spec: ModelSpec, encoder_width: int) -> None:
        super().__init__()
        self.settings = settings = spec.model
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = BiLSTM(encoder_width, settings.width)
        self.token_dropout = nn.Dropout(settings.dropout * settings.dropout_before_graph)
        uses_graph = settings.graph_for_state or settings.graph_for_location
        self.graph = GraphAttention(settings) if uses_graph else None
        self.states = StateTracker(settings, spec.scheme)
        self.locations = LocationPredictor(settings)

    def collate(self, instances: Sequence[Instance], device: torch.device) -> Batch:
        return collate(instances, device)

    def forward(self, encoded: Tensor, batch: Batch, *gold: Tensor) -> Scores | Tensor:
        tokens = self.contextual_tokens(encoded, batch)
        nodes = batch.nodes(tokens)  # [N, d]
        reasoned = self.graph(nodes, batch.edges) if self.graph else nodes
        scores = Scores(
            self.states(reasoned if self.settings.graph_for_state else nodes, tokens, batch),
            self.locations(reasoned if self.settings.graph_for_location else nodes, batch),
        )
        return self.loss(scores, batch, *gold) if gold else scores

    def attention(self, encoded: Tensor, batch: Batch) -> tuple[Tensor, Tensor] | None:
        if not self.graph:
            return None
        return self.graph.weights(batch.nodes(self.contextual_tokens(encoded, batch)), batch.edges)

    def contextual_tokens(self, encoded: Tensor, batch: Batch) -> Tensor:
        """[B, L, H] to [BL, d]."""
        tokens = self.lstm(self.dropout(encoded), batch.token_counts)
        return self.token_dropout(tokens.flatten(0, 1))

    def loss(self, scores: Scores, batch: Batch, states: Tensor, places: Tensor) -> Tensor:
        """Equation 9, summed over the entities."""
        state_loss = self.states.loss(scores.emissions, states, batch.entity_steps)
        location_loss = self.locations.loss(scores.places, places, batch.entity_steps)
        return (state_loss + self.settings.location_weight * location_loss).sum()
