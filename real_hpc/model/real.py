"""REAL as a whole: an encoder, and one or several sets of heads over it."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor, nn

from real_hpc.model.encoder import Encoder
from real_hpc.model.instance import Instance
from real_hpc.model.joint.heads import JointHeads
from real_hpc.model.paper_heads import PaperHeads
from real_hpc.model.scores import Scores
from real_hpc.model.spec import ModelSpec
from real_hpc.model.tokens import Windows

DESIGNS: dict[str, type[PaperHeads | JointHeads]] = {"paper": PaperHeads, "joint": JointHeads}


class Ensemble(nn.Module):
    """Heads that learn side by side, each by its own loss, and predict by their mean scores."""

    def __init__(self, members: Sequence[nn.Module]) -> None:
        super().__init__()
        self.members: Any = nn.ModuleList(members)

    def collate(self, instances: Sequence[Instance], device: torch.device) -> Any:
        return self.members[0].collate(instances, device)

    def forward(self, encoded: Tensor, batch: Any, *gold: Tensor) -> Scores | Tensor:
        results = [member(encoded, batch, *gold) for member in self.members]
        if gold:
            return torch.stack(results).mean()
        return Scores(*(torch.stack(parts).mean(0) for parts in zip(*results, strict=True)))

    def attention(self, encoded: Tensor, batch: Any) -> tuple[Tensor, Tensor] | None:
        return self.members[0].attention(encoded, batch)


Heads = PaperHeads | JointHeads | Ensemble


def new_heads(spec: ModelSpec, encoder_width: int) -> Heads:
    members = [DESIGNS[spec.model.design](spec, encoder_width) for _ in range(spec.model.members)]
    return Ensemble(members) if len(members) > 1 else members[0]


class Real(nn.Module):
    """Without an encoder, it is given that encoder's cached vectors in place of token windows."""

    def __init__(self, encoder: Encoder | None, heads: Heads) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = heads

    def forward(self, text: Windows | Tensor, batch: Any, *gold: Tensor) -> Scores | Tensor:
        """Scores; or, given gold states and places, the loss, which ZeRO 3 needs computed here."""
        encoded = self.encode(text)
        # Mixed precision is for the encoder: the CRF needs fp32, and the rest is too small to gain.
        with torch.autocast(encoded.device.type, enabled=False):
            return self.heads(encoded, batch, *gold)

    def encode(self, text: Windows | Tensor) -> Tensor:
        return self.encoder(text) if self.encoder else cast(Tensor, text)
