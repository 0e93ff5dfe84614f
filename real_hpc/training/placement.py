"""Which rank of which launch this process is. Launchers build it without importing torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Placement:
    rank: int = 0
    world_size: int = 1
    local_rank: int = 0
    launch_id: str = ""  # the same on every rank, and new for each start
    host: str = "127.0.0.1"  # where the other ranks reach rank 0


ALONE = Placement()
