"""From each entity's view of the text to a vector for each of its steps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from real_hpc.model.joint.batch import JointBatch, averaged, summed
from real_hpc.model.joint.marks import NAMED, OWN_ROLE, PARTNER, VERB
from real_hpc.model.recurrent import BiLSTM


class StepTracker(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.salience = nn.Linear(width, 1)
        self.summary = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.LayerNorm(width))
        self.alone, self.together = BiLSTM(width, width), BiLSTM(width, width)
        self.coupling = EntityAttention(width, heads)

    def forward(self, views: Tensor, batch: JointBatch) -> Tensor:
        """[EL, d] to [E, T, d]."""
        steps = self.summary(self.dropout(self._pooled(views, batch)))
        steps = steps + self.alone(self.dropout(steps), batch.entity_steps)
        steps = steps + self.dropout(self.coupling(steps, batch))
        return self.dropout(steps + self.together(self.dropout(steps), batch.entity_steps))

    def _pooled(self, views: Tensor, batch: JointBatch) -> Tensor:
        """Each sentence's mentions of the entity, their verbs, and what attention picks."""
        row, mark = batch.marks.T
        is_kind = torch.stack(
            [(mark >= NAMED) & (mark < OWN_ROLE), (mark >= VERB) & (mark < PARTNER)], 1
        )
        named, verbs = summed(is_kind.to(views.dtype), row, len(views)).clamp(max=1).split(1, dim=1)
        entities, width = len(batch.entity_steps), batch.most_steps + 1
        firsts = width * torch.arange(entities, device=views.device)[:, None]
        cells = (firsts + batch.token_steps[batch.entity_paragraphs]).flatten()
        weights = (named, verbs, self.salience(views).clamp(-15, 15).exp())
        pooled = torch.cat([averaged(views, cells, entities * width, w) for w in weights], dim=-1)
        return pooled.view(entities, width, -1)[:, :-1]


class EntityAttention(nn.Module):
    """Within a step, since one entity's destruction is usually another's creation."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.project, self.output = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, steps: Tensor, batch: JointBatch) -> Tensor:
        paragraphs, slots = len(batch.token_counts), batch.most_entities
        seats = batch.entity_paragraphs * slots + batch.entity_slots
        seated = summed(self.project(self.norm(steps)).flatten(1), seats, paragraphs * slots)
        seated = seated.view(paragraphs, slots, batch.most_steps, 3, self.heads, -1)
        query, key, value = seated.permute(3, 0, 2, 4, 1, 5).flatten(
            2, 3
        )  # [B, T x heads, slots, h]
        is_taken = summed(steps.new_ones(len(steps), 1), seats, paragraphs * slots) > 0
        mask = is_taken.view(paragraphs, 1, 1, slots)
        mixed = functional.scaled_dot_product_attention(query, key, value, mask)
        return self.output(
            mixed.transpose(1, 2).flatten(0, 1).index_select(0, seats).view(steps.shape)
        )
