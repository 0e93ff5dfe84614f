"""Scores for each place, as where an entity arrives or as what it leaves."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from real_hpc.model.instance import IGNORED
from real_hpc.model.joint.batch import NO_PLACE, JointBatch, averaged, summed
from real_hpc.model.joint.typed_attention import small_embedding
from real_hpc.model.known_places import KNOWN_PLACE
from real_hpc.model.stays import ENDS, stay_ends

# A mention speaks for its own step, the next, the previous, all later and all earlier ones.
REACHES = 5


class StayScorer(nn.Module):
    def __init__(self, width: int, dropout: float, known_places: int) -> None:
        super().__init__()
        hidden = width // 2
        self.dropout = nn.Dropout(dropout)
        self.from_view = nn.Linear(width, 2 * hidden)
        self.from_node, self.from_step = nn.Linear(width, hidden), nn.Linear(width, hidden)
        self.votes = nn.Linear(hidden, ENDS * REACHES)
        self.names = small_embedding(KNOWN_PLACE + known_places, width)
        self.key = nn.Linear(width, hidden)
        self.query = nn.Linear(width, ENDS * hidden)
        self.opening_query = nn.Linear(width, ENDS * hidden)

    def forward(self, views: Tensor, nodes: Tensor, steps: Tensor, batch: JointBatch) -> Tensor:
        """[E, T + 1, ENDS, C], from views [EL, d], nodes [N, d] and steps [E, T, d]."""
        nodes = self.dropout(nodes)
        scores = self._by_mentions(views, nodes, steps, batch) + self._by_fit(nodes, steps, batch)
        is_padding = (batch.place_names == NO_PLACE)[batch.entity_paragraphs, None, None]
        return scores.masked_fill(is_padding, -1e9)

    def _by_mentions(
        self, views: Tensor, nodes: Tensor, steps: Tensor, batch: JointBatch
    ) -> Tensor:
        entity, step, place, node, start, end = batch.sightings.T
        at_start, at_end = self.from_view(self.dropout(views)).chunk(2, dim=-1)
        hidden = (
            at_start.index_select(0, start)
            + at_end.index_select(0, end)
            + self.from_node(nodes).index_select(0, node)
            + self.from_step(steps).flatten(0, 1).index_select(0, entity * batch.most_steps + step)
        )
        votes = self.votes(self.dropout(functional.gelu(hidden)))
        shape = torch.Size((len(steps), batch.most_steps + 1, batch.place_names.shape[1]))
        cells = (entity * shape[1] + step + 1) * shape[2] + place
        counts = summed(votes.new_ones(len(votes), 1), cells, shape.numel())
        votes = summed(votes / counts.index_select(0, cells), cells, shape.numel())
        own, for_next, for_previous, for_later, for_earlier = votes.view(*shape, ENDS, -1).unbind(
            -1
        )
        is_named = counts.clamp(max=1).view(*shape, 1)
        so_far, named_so_far = for_earlier.cumsum(1), is_named.cumsum(1)
        named_later = named_so_far[:, -1:] - named_so_far
        from_before = for_next + for_later.cumsum(1) / named_so_far.clamp(min=1).sqrt()
        from_after = (so_far[:, -1:] - so_far) / named_later.clamp(min=1).sqrt()
        scores = own + _shifted(from_before, 1) + _shifted(for_previous, -1) + from_after
        return scores.transpose(2, 3)

    def _by_fit(self, nodes: Tensor, steps: Tensor, batch: JointBatch) -> Tensor:
        """What needs no mention nearby: `?`, and the oven that "bake" implies."""
        place, node = batch.place_nodes.T
        names = self.names(batch.place_names.clamp(min=0))
        mentions = averaged(nodes.index_select(0, node), place, batch.place_names.numel())
        keys = self.key(names + mentions.view(names.shape)).index_select(0, batch.entity_paragraphs)
        queries = torch.cat([self.opening_query(steps[:, :1]), self.query(steps)], dim=1)
        fits = queries.view(len(steps), -1, keys.shape[-1]) @ keys.mT / keys.shape[-1] ** 0.5
        return fits.unflatten(1, (-1, ENDS))


def stay_loss(scores: Tensor, states: Tensor, places: Tensor) -> Tensor:
    """The cross-entropy of each gold stay's place, summed for each entity: [E]."""
    ends = torch.from_numpy(stay_ends(states.cpu().numpy())).to(states.device)
    rows = ends.flatten(1)[..., None].expand(-1, -1, scores.shape[-1])
    stays = scores.flatten(1, 2).gather(1, rows).unflatten(1, (-1, 2)).sum(2)
    arrives = ends[..., 0] // ENDS == torch.arange(places.shape[1], device=states.device)
    targets = places.where(arrives, IGNORED)
    return functional.cross_entropy(stays.mT, targets, ignore_index=IGNORED, reduction="none").sum(
        1
    )


def _shifted(scores: Tensor, steps: int) -> Tensor:
    return functional.pad(scores, (0, 0, 0, 0, steps, -steps))
