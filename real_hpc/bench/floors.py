"""What the libraries take by themselves."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from real_hpc.config.experiment import Config
from real_hpc.graph.spacy_annotator import BATCH_SIZE, SpacyAnnotator
from real_hpc.model.encoder import Encoder
from real_hpc.model.hardware import autocast, choose_device
from real_hpc.model.tokens import Windows
from real_hpc.stages.features import starting_encoder
from real_hpc.workspace.paths import Workspace


def tag(annotator: SpacyAnnotator, texts: Sequence[str]) -> None:
    deque(annotator.nlp.pipe(texts, batch_size=BATCH_SIZE), maxlen=0)


class BareEncoder:
    """The transformer alone, with our device, precision, dropout and optimizer."""

    def __init__(self, config: Config, workspace: Workspace) -> None:
        self._settings, self._is_frozen = config.train, config.encoder.frozen
        self._device = choose_device(config.train.device)
        encoder = Encoder(starting_encoder(config, workspace)[0], config.encoder)
        if config.encoder.adapter_rank:
            encoder.add_adapters()
        self.transformer = encoder.transformer.to(self._device)
        self._direction = torch.randn(self.transformer.config.hidden_size, device=self._device)

    @torch.no_grad()
    def read(self, windows: Windows) -> None:
        self.transformer.eval()
        self._forward(windows)

    def find_gradients(self, windows: Windows) -> None:
        """A frozen encoder has none, so its part in training is the forward pass."""
        if self._is_frozen:
            self.read(windows)
        else:
            self.transformer.train(self._settings.encoder_dropout)
            (self._forward(windows).float() @ self._direction).mean().backward()

    def learn(self, windows: Windows) -> None:
        self.find_gradients(windows)
        self.update()

    def update(self) -> None:
        if not self._is_frozen:
            self._optimizer.step()
            self._optimizer.zero_grad()

    @cached_property
    def _optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.transformer.parameters(),
            self._settings.learning_rate,
            weight_decay=self._settings.weight_decay,
            fused=True,
        )

    def _forward(self, windows: Windows) -> Tensor:
        ids, mask = windows.ids.to(self._device), windows.mask.to(self._device)
        with autocast(self._settings.precision, self._device):
            return self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state
