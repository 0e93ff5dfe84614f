"""Checkpoints: safetensors files that depend on neither the ranks nor the ZeRO stage.

`latest.safetensors` holds the weights, Adam's state and the progress. It names the epoch whose
weights were best on dev, which lie beside it as `epoch-N.safetensors`.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from real_hpc.errors import InputError, JobError
from real_hpc.workspace.publish import publishing, remove, remove_drafts
from real_hpc.workspace.records import check_version

FORMAT_VERSION = 1


@dataclass
class Progress:
    step: int = 0  # steps taken
    epoch_loss: float = 0.0  # summed over this epoch's steps so far
    best_epoch: int = 0
    best_f1: float = -1.0
    metrics_bytes: int = 0


class Checkpoints:
    """Only one process may save."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._latest = folder / "latest.safetensors"

    def progress(self) -> Progress:
        return _read(self._latest, tensors=False)[0] if self._latest.exists() else Progress()

    def load_latest(self) -> dict[str, Tensor]:
        return _read(self._latest)[1]

    def load_best(self, progress: Progress) -> dict[str, Tensor]:
        return _read(self._epoch(progress.best_epoch))[1]

    def save_latest(self, progress: Progress, tensors: dict[str, Tensor]) -> None:
        if not all(tensor.sum().isfinite() for tensor in tensors.values()):
            raise diverged("weights are", progress.step)
        self._save(self._latest, progress, tensors)

    def save_best(self, progress: Progress, weights: dict[str, Tensor]) -> None:
        self._save(self._epoch(progress.best_epoch), progress, weights)

    def _save(self, path: Path, progress: Progress, tensors: dict[str, Tensor]) -> None:
        remove_drafts(self._folder)
        header = {"format_version": str(FORMAT_VERSION), "progress": json.dumps(asdict(progress))}
        try:
            with publishing(path) as draft:
                save_file(tensors, draft, header)
        except (OSError, SafetensorError) as error:
            raise JobError(
                f"Could not write {path} ({error}). The previous checkpoint is intact: "
                "free some space and run the same command."
            ) from error
        # A resumed run needs the best epoch as the latest checkpoint knew it.
        needed = {self._epoch(known.best_epoch) for known in (progress, self.progress())}
        for beaten in set(self._folder.glob("epoch-*.safetensors")) - needed:
            remove(beaten)

    def _epoch(self, epoch: int) -> Path:
        return self._folder / f"epoch-{epoch}.safetensors"


def diverged(subject: str, step: int) -> JobError:
    return JobError(
        f"The {subject} not finite at step {step}. The last good checkpoint is kept. "
        "Try a lower learning rate or train.max_gradient_norm=1, under another name."
    )


def _read(path: Path, tensors: bool = True) -> tuple[Progress, dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata()
            check_version(path, int(header["format_version"]), FORMAT_VERSION)
            names = file.keys() if tensors else []
            return Progress(**json.loads(header["progress"])), {
                n: file.get_tensor(n) for n in names
            }
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is missing or damaged ({error}). Delete {path.parent} to train from the start."
        ) from error
