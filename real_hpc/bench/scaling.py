"""The same optimizer steps on one rank and on two, each rank with half of this machine."""

import os
from collections.abc import Sequence

import torch
from torch import multiprocessing

from real_hpc.bench.epoch import Epoch
from real_hpc.bench.timing import Work, spread, timed
from real_hpc.model.hardware import choose_device
from real_hpc.training.placement import Placement
from real_hpc.workspace.records import read_record, write_record

TIMED_STEPS = 3
_SECONDS_FILE = "two-ranks.json"


def has_room_for_two(epoch: Epoch) -> bool:
    is_cpu = choose_device(epoch.config.train.device).type == "cpu"
    return (torch.get_num_threads() if is_cpu else torch.cuda.device_count()) > 1


def time_one_rank(steps: Sequence[Work]) -> list[float]:
    threads = torch.get_num_threads()
    torch.set_num_threads(_threads_of_a_rank())
    try:
        return _time_steps(steps)
    finally:
        torch.set_num_threads(threads)


def speedup_of_two(epoch: Epoch, alone: Sequence[float]) -> dict[str, float]:
    multiprocessing.spawn(_take_part, (epoch, _threads_of_a_rank()), nprocs=2)
    together = read_record(epoch.scratch / _SECONDS_FILE)["seconds"]
    return spread([one / two for one, two in zip(alone, together, strict=True)])


def _take_part(rank: int, epoch: Epoch, threads: int) -> None:
    torch.set_num_threads(threads)
    # Standard output is the parent's, and may be JSON.
    os.dup2(2, 1)
    with epoch.steps(Placement(rank, world_size=2, local_rank=rank)) as steps:
        seconds = _time_steps(steps)
    if rank == 0:
        write_record(epoch.scratch / _SECONDS_FILE, {"seconds": seconds})


def _time_steps(steps: Sequence[Work]) -> list[float]:
    return [timed(step) for step in steps[:TIMED_STEPS]]


def _threads_of_a_rank() -> int:
    return max(1, torch.get_num_threads() // 2)
