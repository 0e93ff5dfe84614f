"""Graph reasoning: equations 1 to 4."""

from torch import Tensor, nn
from torch_geometric.nn import GATConv

from real_hpc.config.experiment import ModelConfig


class GraphAttention(nn.Module):
    """Each GATConv holds W and a, and computes equations 1 and 2."""

    def __init__(self, settings: ModelConfig) -> None:
        super().__init__()
        width, heads = settings.width, settings.heads
        shared = {"heads": heads, "add_self_loops": settings.self_loops, "bias": False}
        self.first = GATConv(width, width, concat=True, **shared)
        self.second = GATConv(heads * width, width, concat=False, **shared)
        self.residual = settings.residual

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """[N, d] to [N, d]."""
        hidden = self.first(nodes, edges).sigmoid()  # equation 3: [N, Kd]
        reasoned = self.second(hidden, edges).sigmoid()  # equation 4: [N, d]
        return nodes + reasoned if self.residual else reasoned

    def weights(self, nodes: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """The second layer's edges [2, M], and their attention [M] averaged over the heads."""
        hidden = self.first(nodes, edges).sigmoid()
        _, (attended, alpha) = self.second(hidden, edges, return_attention_weights=True)
        return attended, alpha.mean(1)
