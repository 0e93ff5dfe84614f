"""A BiLSTM over padded rows, whose results do not depend on the padding."""

import torch
from torch import Tensor, nn


class BiLSTM(nn.Module):
    """Two one-way LSTMs, because packed sequences miss the fused CPU kernel."""

    def __init__(self, input_width: int, output_width: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_width, output_width // 2, batch_first=True)
        self.leftward = nn.LSTM(input_width, output_width // 2, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        rightward, _ = self.rightward(inputs)
        leftward, _ = self.leftward(reversed_rows(inputs, lengths))
        return torch.cat([rightward, reversed_rows(leftward, lengths)], dim=-1)


def reversed_rows(rows: Tensor, lengths: Tensor) -> Tensor:
    """Reverse the first `lengths` positions of each row of [R, T, ...]; padding stays behind."""
    count, width = rows.shape[:2]
    positions = torch.arange(width, device=rows.device)
    last = lengths[:, None] - 1
    mirrored = torch.where(positions <= last, last - positions, positions)
    flat = mirrored + width * torch.arange(count, device=rows.device)[:, None]
    return rows.flatten(0, 1).index_select(0, flat.flatten()).view(rows.shape)
