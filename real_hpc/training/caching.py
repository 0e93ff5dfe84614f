"""Fill the feature cache: a frozen encoder's only pass over the corpus."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from real_hpc.config.experiment import Config
from real_hpc.model.batch import batches_by_length
from real_hpc.model.encoder import Encoder, open_tokenizer
from real_hpc.model.hardware import autocast, choose_device
from real_hpc.model.trained import TOKEN_BUDGETS
from real_hpc.shards.features import FeaturePlan, write_features
from real_hpc.training.journal import progress_bar
from real_hpc.workspace.lock import exclusive


def build_features(
    config: Config,
    encoder_folder: Path,
    plan: FeaturePlan,
    should_stop: Callable[[], object] = lambda: False,
    local_rank: int = 0,
) -> None:
    """Write the files that are missing, unless asked to stop."""
    missing = {path: texts for path, texts in plan.items() if not path.exists()}
    writer = _Writer(config, encoder_folder, choose_device(config.train.device, local_rank))
    with progress_bar() as bar:
        task = bar.add_task("Caching features", total=sum(map(len, missing.values())))

        def advance(done: int) -> None:
            if should_stop():
                raise InterruptedError
            bar.advance(task, done)

        for path, texts in missing.items():
            # Runs that start together wait for the first, and find the file written.
            with exclusive(path.with_suffix(".lock"), "", patience=-1):
                try:
                    if not path.exists():
                        writer.write(path, texts, advance)
                except InterruptedError:
                    return


class _Writer:
    def __init__(self, config: Config, folder: Path, device: torch.device) -> None:
        self._config, self._folder, self._device = config, folder, device

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._folder, self._config.encoder).to(self._device).eval()

    def write(self, path: Path, texts: Sequence[str], advance: Callable[[int], None]) -> None:
        tokenizer = open_tokenizer(self._folder, self._config.encoder)
        tokens = tokenizer.tokenize(texts)
        lengths = [max(1, len(text.ids)) for text in tokens]

        def encoded() -> Iterator[tuple[int, np.ndarray]]:
            for group in batches_by_length(lengths, TOKEN_BUDGETS[self._device.type]):
                with torch.no_grad(), autocast(self._config.train.precision, self._device):
                    vectors = self._encoder(tokenizer.windows([tokens[index] for index in group]))
                for index, padded in zip(group, vectors.cpu().numpy(), strict=True):
                    yield index, padded[: lengths[index]]
                advance(len(group))

        write_features(path, lengths, self._encoder.transformer.config.hidden_size, encoded())
