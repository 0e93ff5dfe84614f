"""Text as the encoder's tokens, in overlapping windows where it is longer than one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoTokenizer

from real_hpc.errors import InputError


@dataclass(frozen=True)
class Tokens:
    ids: list[int]  # [L], without special tokens
    spans: NDArray[np.int64]  # [L, 2] characters


@dataclass(frozen=True)
class Windows:
    """W windows that cover B texts."""

    ids: Tensor  # [W, window]
    mask: Tensor  # [W, window]
    sources: Tensor  # [B, L] where each token's vector lies in the flattened windows


class Tokenizer:
    def __init__(self, folder: Path, window: int) -> None:
        # A user's "[SEP]" or "</s>" is text.
        self._tokenizer = AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, trust_remote_code=False
        )
        if not self._tokenizer.is_fast:
            raise InputError(f"The tokenizer in {folder} gives no offsets. Choose another encoder.")
        framed = self._tokenizer("a", return_special_tokens_mask=True)
        inner = np.flatnonzero(np.equal(framed["special_tokens_mask"], 0))
        self._opening = framed["input_ids"][: inner[0]]
        self._closing = framed["input_ids"][inner[-1] + 1 :]
        window = min(window, self._tokenizer.model_max_length)
        self._room = window - len(self._opening) - len(self._closing)

    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        if not texts:
            return []
        encoded = self._tokenizer(
            list(texts), add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        return [
            Tokens(ids, np.array(spans, dtype=np.int64).reshape(-1, 2))
            for ids, spans in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
        ]

    def windows(self, texts: Sequence[Tokens]) -> Windows:
        longest = max(1, *(len(text.ids) for text in texts))
        width = len(self._opening) + min(longest, self._room) + len(self._closing)
        rows: list[list[int]] = []
        sources = np.zeros((len(texts), longest), dtype=np.int64)
        for text, text_sources in zip(texts, sources, strict=True):
            starts, chosen = cover(len(text.ids), self._room)
            within = np.arange(len(text.ids)) - starts[chosen] + len(self._opening)
            text_sources[: len(text.ids)] = (len(rows) + chosen) * width + within
            rows += [self._opening + text.ids[s : s + self._room] + self._closing for s in starts]
        padding = self._tokenizer.pad_token_id or 0
        return Windows(
            ids=torch.tensor([row + [padding] * (width - len(row)) for row in rows]),
            mask=torch.arange(width) < torch.tensor([[len(row)] for row in rows]),
            sources=torch.from_numpy(sources),
        )


def cover(length: int, room: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The start of each window, and for each token the window in which it is most central."""
    last_start = max(0, length - room)
    starts = np.array([*range(0, last_start, room - room // 4), last_start])
    handovers = (starts[:-1] + room + starts[1:]) // 2
    return starts, np.searchsorted(handovers, np.arange(length), side="right")
