"""Graph reasoning: equations 1 to 4."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv

from real_hpc.config.experiment import ModelConfig

# How much of the random start is kept beside the identity, so that the heads differ.
_RANDOM_SHARE = 0.3


class GraphAttention(nn.Module):
    """Each GATConv holds W and a, and computes equations 1 and 2."""

    def __init__(self, settings: ModelConfig) -> None:
        super().__init__()
        width, heads = settings.width, settings.heads
        shared = {"heads": heads, "add_self_loops": settings.self_loops, "bias": False}
        self.first = GATConv(width, width, concat=True, **shared)
        self.second = GATConv(heads * width, width, concat=False, **shared)
        self.residual = settings.residual
        if settings.identity_gain:
            self._start_near_identity(settings)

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

    @torch.no_grad()
    def _start_near_identity(self, settings: ModelConfig) -> None:
        """From the usual small weights, two sigmoids leave every node at nearly the same vector."""
        gain, heads, identity = settings.identity_gain, settings.heads, torch.eye(settings.width)
        first, second = self.first.lin.weight, self.second.lin.weight
        first.mul_(_RANDOM_SHARE).add_(identity.repeat(heads, 1))
        second.mul_(_RANDOM_SHARE).add_(identity.repeat(heads, heads) / heads)
        # There is no bias, so rows that sum to zero cancel the first sigmoid's offset of a half.
        second.sub_(second.mean(1, keepdim=True))
        for layer in (self.first, self.second):
            layer.lin.weight.mul_(gain)
            layer.att_src.div_(gain)
            layer.att_dst.div_(gain)
