"""How local trials share this machine."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from real_hpc.config.experiment import Config

# What fine-tuning BERT-base takes, and a generous bound for the layers above a frozen encoder.
_MEMORY_FINE_TUNING = 5 * 2**30
_MEMORY_FROZEN = 2 * 2**30


@dataclass(frozen=True)
class Machine:
    cores: int
    memory: int
    gpus: tuple[str, ...]
    # Per trial, if the user has chosen.
    threads: int | None = None

    def slots(self, configs: Sequence[Config]) -> int:
        """One trial for each GPU, or else for each core as far as the memory goes."""
        if self.gpus:
            return len(self.gpus)
        frozen = all(config.encoder.frozen for config in configs)
        by_memory = self.memory // (_MEMORY_FROZEN if frozen else _MEMORY_FINE_TUNING)
        return max(1, min(self.cores // (self.threads or 1), by_memory))

    def threads_each(self, trials: int) -> int:
        return self.threads or max(1, self.cores // trials)


def this_machine(configs: Sequence[Config]) -> Machine:
    on_cpu = all(config.train.device == "cpu" for config in configs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    threads = int(chosen) if chosen.isdecimal() else None
    return Machine(cores or 1, memory, () if on_cpu else _visible_gpus(), threads)


def _visible_gpus() -> tuple[str, ...]:
    """Values for CUDA_VISIBLE_DEVICES, found without loading torch."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = map(str.strip, visible.split(","))
        return tuple(name for name in names if name not in ("", "-1", "NoDevFiles"))
    if not shutil.which("nvidia-smi"):
        return ()
    command = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    listing = subprocess.run(command, capture_output=True, text=True)
    return () if listing.returncode else tuple(listing.stdout.split())
