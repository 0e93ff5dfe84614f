"""The processes of one training, and the little that they say to each other."""

import atexit
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import distributed

from real_hpc.errors import JobError
from real_hpc.model.hardware import choose_device
from real_hpc.training.placement import Placement
from real_hpc.workspace.fingerprint import fingerprint
from real_hpc.workspace.publish import remove
from real_hpc.workspace.records import read_record, write_record

# Long enough for a slow file system to serve the imports, or to take a checkpoint.
PATIENCE = timedelta(minutes=30)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Ranks:
    rank: int
    size: int
    device: torch.device

    @property
    def is_leader(self) -> bool:
        return self.rank == 0

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.size]

    def gather(self, item: Item) -> list[Item]:
        """Every rank's `item`, on every rank."""
        items: list[Any] = [item] * self.size
        if self.size > 1:
            distributed.all_gather_object(items, item)
        return items

    def gather_numbers(self, *numbers: float) -> list[list[float]]:
        """For each number, its value on every rank. One collective, cheap enough for each step."""
        if self.size == 1:
            return [[number] for number in numbers]
        table = torch.zeros(len(numbers), self.size, dtype=torch.float64)
        table[:, self.rank] = torch.tensor(numbers, dtype=torch.float64)
        table = table.to(self.device)
        distributed.all_reduce(table)
        return table.tolist()


@contextmanager
def joined(placement: Placement, folder: Path, device: str = "auto") -> Iterator[Ranks]:
    """Meet the other ranks through `folder`. The group lasts as long as the process does."""
    ranks = Ranks(placement.rank, placement.world_size, choose_device(device, placement.local_rank))
    if ranks.device.type == "cuda":
        torch.cuda.set_device(ranks.device)
    # DeepSpeed reads these, and keeps hold of the first group that it sees.
    os.environ["LOCAL_RANK"] = str(ranks.device.index or 0)
    os.environ["DS_ACCELERATOR"] = ranks.device.type
    if not distributed.is_initialized():
        distributed.init_process_group(
            "nccl" if ranks.device.type == "cuda" else "gloo",
            store=_meet(placement, folder) if ranks.size > 1 else distributed.HashStore(),
            rank=ranks.rank,
            world_size=ranks.size,
            timeout=PATIENCE,
        )
    yield ranks
    # Only after success: closing a group that has lost a rank can hang.
    atexit.unregister(distributed.destroy_process_group)
    atexit.register(distributed.destroy_process_group)


def _meet(placement: Placement, folder: Path) -> distributed.Store:
    """The system picks rank 0's port, so two runs on a node cannot clash."""
    notice = folder / f".port-{fingerprint(placement.launch_id)}.json"
    if placement.rank == 0:
        store = distributed.TCPStore(
            placement.host, 0, placement.world_size, True, PATIENCE, wait_for_workers=False
        )
        write_record(notice, {"port": store.port})
        store.wait([f"arrived-{rank}" for rank in range(1, placement.world_size)])
        remove(notice)
        return store
    deadline = time.monotonic() + PATIENCE.total_seconds()
    # Listing the folder gets past NFS's memory of a name that was missing.
    while notice not in folder.glob(".port-*.json"):
        if time.monotonic() > deadline:
            raise JobError(f"Rank 0 never wrote {notice}. Do all nodes share that folder?")
        time.sleep(0.2)
    port = read_record(notice)["port"]
    store = distributed.TCPStore(placement.host, port, placement.world_size, False, PATIENCE)
    store.set(f"arrived-{placement.rank}", "")
    return store
