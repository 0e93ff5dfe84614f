"""The joint heads as a whole. docs/model.md draws them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from real_hpc.model.instance import Instance
from real_hpc.model.joint.batch import NODE_TYPES, JointBatch, averaged, collate_views, summed
from real_hpc.model.joint.marks import MARKS
from real_hpc.model.joint.stay_scorer import StayScorer, stay_loss
from real_hpc.model.joint.step_tracker import StepTracker
from real_hpc.model.joint.typed_attention import TypedAttention, small_embedding
from real_hpc.model.recurrent import BiLSTM
from real_hpc.model.scores import Scores
from real_hpc.model.spec import ModelSpec
from real_hpc.model.state_crf import StateCRF

# Brings the loss to the paper's scale, without counting a long paragraph's events for less.
USUAL_STEPS = 7


class JointHeads(nn.Module):
    def __init__(self, spec: ModelSpec, encoder_width: int) -> None:
        super().__init__()
        self.settings = settings = spec.model
        width = settings.width
        self.encoder_dropout = nn.Dropout(settings.feature_dropout)
        self.dropout = nn.Dropout(settings.dropout)
        self.projection = nn.Linear(encoder_width, width)
        self.node_types = small_embedding(NODE_TYPES, width)
        self.graph = TypedAttention(width, settings.heads) if settings.graph_for_state else None
        self.marks = small_embedding(MARKS, width, spread=0.3)
        self.norm = nn.LayerNorm(width)
        self.reader = BiLSTM(width, width)
        self.steps = StepTracker(width, settings.heads, settings.dropout)
        self.crf = StateCRF(spec.scheme)
        self.emission = nn.Linear(width, self.crf.num_tags)
        self.stays = StayScorer(width, settings.dropout, len(spec.known_places))

    def collate(self, instances: Sequence[Instance], device: torch.device) -> JointBatch:
        return collate_views(instances, device, with_edges=self.graph is not None)

    def forward(self, encoded: Tensor, batch: JointBatch, *gold: Tensor) -> Scores | Tensor:
        tokens, plain, nodes = self._tokens_and_nodes(encoded, batch)
        if self.graph:
            nodes = nodes + self.dropout(self.graph(nodes, batch.edges))
        node, token = batch.node_tokens.T
        tokens = tokens + averaged((nodes - plain).index_select(0, node), token, len(tokens))
        views = self._views(tokens.view(*encoded.shape[:2], -1), batch)
        steps = self.steps(views, batch)
        scores = Scores(self.emission(steps), self.stays(views, nodes, steps, batch))
        return self._loss(scores, batch, *gold) if gold else scores

    def attention(self, encoded: Tensor, batch: JointBatch) -> tuple[Tensor, Tensor] | None:
        if not self.graph:
            return None
        nodes = self._tokens_and_nodes(encoded, batch)[-1]
        return batch.edges[:, :2].T, self.graph.weights(nodes, batch.edges)

    def _tokens_and_nodes(self, encoded: Tensor, batch: JointBatch) -> tuple[Tensor, ...]:
        """Tokens [BL, d], and the nodes [N, d] without and with their types."""
        tokens = self.projection(self.encoder_dropout(encoded)).flatten(0, 1)
        node, token = batch.node_tokens.T
        plain = averaged(tokens.index_select(0, token), node, len(batch.node_types))
        return tokens, plain, plain + self.node_types(batch.node_types)

    def _views(self, tokens: Tensor, batch: JointBatch) -> Tensor:
        """[B, L, d] to [EL, d]: each entity reads its paragraph with its own marks on it."""
        views = tokens.index_select(0, batch.entity_paragraphs)
        row, mark = batch.marks.T
        views = self.norm(
            views + summed(self.marks(mark), row, views[..., 0].numel()).view_as(views)
        )
        read = self.reader(self.dropout(views), batch.token_counts[batch.entity_paragraphs])
        return (views + read).flatten(0, 1)

    def _loss(self, scores: Scores, batch: JointBatch, states: Tensor, places: Tensor) -> Tensor:
        state_loss = self.crf.loss(scores.emissions, states, batch.entity_steps)
        place_loss = stay_loss(scores.places, states, places)
        return (state_loss + self.settings.location_weight * place_loss).sum() / USUAL_STEPS
