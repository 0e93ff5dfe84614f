"""Location prediction: equations 7 and 8."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from real_hpc.config.experiment import ModelConfig
from real_hpc.model.batch import Batch
from real_hpc.model.instance import IGNORED
from real_hpc.model.recurrent import reversed_rows


class LocationPredictor(nn.Module):
    """A BiLSTM over [entity ‖ place] for every pair, followed by a linear layer.

    Its input projection is W[e ‖ l] = W_e e + W_l l, so it is computed for E + C rows rather than
    for E x C. That is why the recurrence is written out. Position 0 is the time before step 1.
    """

    def __init__(self, settings: ModelConfig) -> None:
        super().__init__()
        width, hidden = settings.width, settings.width // 2
        self.dropout = nn.Dropout(0 if settings.dropout_before_graph else settings.dropout)
        self.unknown = nn.Parameter(torch.randn(width) * 0.1)
        # Two directions of four gates each.
        self.from_entity = nn.Linear(width, 8 * hidden)
        self.from_place = nn.Linear(width, 8 * hidden, bias=False)
        self.from_product = (
            nn.Linear(width, 8 * hidden, bias=False) if settings.location_product else None
        )
        bound = hidden**-0.5
        self.recurrent = nn.Parameter(torch.empty(2, hidden, 4 * hidden).uniform_(-bound, bound))
        self.output = nn.Parameter(torch.empty(2, hidden, 1).uniform_(-bound, bound))

    def forward(self, nodes: Tensor, batch: Batch) -> Tensor:
        """Log-probabilities [E, T + 1, most places], by the place's slot in its paragraph."""
        # Equation 7. A vector is zero where its entity or its place is not mentioned.
        entities = self.dropout(batch.entity_mentions(nodes))
        is_unknown = (batch.place_slots == 0)[:, None, None]
        places = torch.where(is_unknown, self.unknown, self.dropout(batch.place_mentions(nodes)))
        entities = functional.pad(entities, (0, 0, 1, 0))
        places = torch.cat([is_unknown * self.unknown, places], dim=1)

        pair_scores = self._score_pairs(entities, places, batch)  # [P, T + 1]
        scores = pair_scores.new_full((len(entities), batch.most_places, places.shape[1]), -1e9)
        entity, place = batch.pairs.T
        scores = scores.index_put((entity, batch.place_slots[place]), pair_scores)
        return scores.transpose(1, 2).log_softmax(-1)

    def loss(self, log_probabilities: Tensor, places: Tensor, lengths: Tensor) -> Tensor:
        """Equation 8, for each entity: [E]."""
        losses = functional.nll_loss(
            log_probabilities.flatten(0, 1), places.flatten(), None, None, IGNORED, None, "none"
        )
        return losses.view(places.shape).sum(1) / lengths

    def _score_pairs(self, entities: Tensor, places: Tensor, batch: Batch) -> Tensor:
        entity, place = batch.pairs.T
        lengths = batch.entity_steps[entity] + 1
        entity_gates = _both_ways(self.from_entity(entities), batch.entity_steps + 1)
        place_gates = _both_ways(self.from_place(places), batch.place_steps + 1)
        products = self._product_gates(entities, places, batch, lengths)
        entity_rows = torch.cat([entity, entity + len(entities)])
        place_rows = torch.cat([place, place + len(places)])

        hidden = cell = entities.new_zeros(2, len(entity), self.recurrent.shape[1])
        scores = []
        for position, from_entity in enumerate(entity_gates):
            gates = from_entity.index_select(0, entity_rows)
            gates += place_gates[position].index_select(0, place_rows)
            if products:
                gates.index_add_(0, *products[position])
            gates = torch.baddbmm(gates.view(2, len(entity), -1), hidden, self.recurrent)
            sigmoid_gates, update = gates.split([3 * cell.shape[-1], cell.shape[-1]], dim=-1)
            admit, keep, show = sigmoid_gates.sigmoid().chunk(3, dim=-1)
            cell = torch.addcmul(keep * cell, admit, update.tanh())
            hidden = show * cell.tanh()
            scores.append(torch.bmm(hidden, self.output))
        rightward, leftward = torch.cat(scores, dim=-1)
        return rightward + reversed_rows(leftward, lengths)

    def _product_gates(
        self, entities: Tensor, places: Tensor, batch: Batch, lengths: Tensor
    ) -> list[tuple[Tensor, Tensor]]:
        """For each position, the rows in which entity x place is not zero, and what it adds."""
        if self.from_product is None:
            return []
        pair, position = batch.meetings[:, 0], batch.meetings[:, 1] + 1
        entity, place = batch.pairs[pair].T
        width = entities.shape[1]
        product = entities.flatten(0, 1).index_select(0, entity * width + position)
        product = product * places.flatten(0, 1).index_select(0, place * width + position)
        gates = torch.cat(self.from_product(product).chunk(2, dim=-1))
        rows = torch.cat([pair, pair + len(batch.pairs)])
        positions = torch.cat([position, lengths[pair] - 1 - position])
        order, counts = positions.argsort(stable=True), positions.bincount(minlength=width).tolist()
        sorted_gates = gates.index_select(0, order)
        return list(zip(rows[order].split(counts), sorted_gates.split(counts), strict=True))


def _both_ways(gates: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
    """[R, T + 1, 8h] as one [2R, 4h] for each position, the second R rows running backwards."""
    rightward, leftward = gates.chunk(2, dim=-1)
    return torch.cat([rightward, reversed_rows(leftward, lengths)]).unbind(1)
