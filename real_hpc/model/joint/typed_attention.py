"""Graph attention whose weights and messages know each edge's kind and roles."""

from torch import Tensor, nn
from torch.nn import functional

from real_hpc.model.joint.batch import EDGE_TYPES, summed


class TypedAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.message = nn.Linear(width, width)
        self.message_of_type = small_embedding(EDGE_TYPES, width)
        self.source, self.target = nn.Linear(width, heads), nn.Linear(width, heads)
        self.score_of_type = small_embedding(EDGE_TYPES, heads, spread=0)
        self.output = nn.Linear(width, width)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """What to add to the nodes: [N, d]."""
        source, target, edge_type = edges.T
        nodes = self.norm(nodes)
        messages = self.message(nodes).index_select(0, source) + self.message_of_type(edge_type)
        weighted = messages.unflatten(1, (self.heads, -1)) * self._alpha(nodes, edges)[..., None]
        return self.output(functional.gelu(summed(weighted.flatten(1), target, len(nodes))))

    def weights(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """Each edge's attention, averaged over the heads."""
        return self._alpha(self.norm(nodes), edges).mean(1)

    def _alpha(self, nodes: Tensor, edges: Tensor) -> Tensor:
        source, target, edge_type = edges.T
        scores = self.source(nodes).index_select(0, source) + self.score_of_type(edge_type)
        scores = scores + self.target(nodes).index_select(0, target)
        shares = functional.leaky_relu(scores, 0.2).clamp(max=20).exp()
        # The 1 is the share of listening to no neighbour.
        return shares / (1 + summed(shares, target, len(nodes))).index_select(0, target)


def small_embedding(count: int, width: int, spread: float = 0.1) -> nn.Embedding:
    embedding = nn.Embedding(count, width)
    nn.init.normal_(embedding.weight, std=spread)
    return embedding
