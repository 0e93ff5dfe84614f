"""What training tells the user: metrics.jsonl, a progress bar, and a line for each epoch."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def progress_bar(shown: bool = True) -> Progress:
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        speed_estimate_period=300,
        disable=not (shown and console.is_terminal),
    )


class Journal:
    def __init__(self, file: BinaryIO, bar: Progress, step: int, total_steps: int) -> None:
        self._file, self._bar = file, bar
        self._task = bar.add_task("Training", total=total_steps, completed=step)

    def step(self, step: int, epoch: int, loss: float, learning_rate: float) -> None:
        self._append(kind="step", step=step, epoch=epoch, loss=loss, learning_rate=learning_rate)
        self._bar.update(self._task, completed=step, description=f"Epoch {epoch}")

    def epoch(self, step: int, epoch: int, loss: float, dev_f1: float) -> None:
        self._append(kind="epoch", step=step, epoch=epoch, loss=loss, dev_f1=dev_f1)
        console.print(f"Epoch {epoch}: loss {loss:.4f}, dev F1 {dev_f1:.3f}")

    def durable_size(self) -> int:
        os.fsync(self._file.fileno())
        return self._file.tell()

    def _append(self, **line: object) -> None:
        self._file.write(json.dumps(line).encode() + b"\n")
        self._file.flush()


@contextmanager
def open_journal(path: Path, kept_bytes: int, step: int, total_steps: int) -> Iterator[Journal]:
    """Lines past `kept_bytes` were written after the checkpoint, and will be written again."""
    with path.open("ab") as file, progress_bar() as bar:
        file.seek(file.truncate(min(kept_bytes, file.tell())))
        yield Journal(file, bar, step, total_steps)
