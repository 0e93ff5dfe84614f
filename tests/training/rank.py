"""One rank that takes part in several trainings, since starting a rank costs more than each."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from real_hpc.config.loading import load_config
from real_hpc.errors import Stopped
from real_hpc.stages.train import train
from real_hpc.training.placement import Placement
from real_hpc.workspace.paths import Workspace
from tests.training.interruptions import signal_before_step


def take_part(config, workspace, rank, size, launches):
    for name, overrides, stop_at in launches:
        # Only the last rank gets the signal, and the others must follow it.
        with signal_before_step(stop_at if rank == size - 1 else None), suppress(Stopped):
            placement = Placement(rank, size, rank, launch_id=f"{size} ranks")
            train(load_config(config, overrides), workspace, workspace.run(name), placement)


if __name__ == "__main__":
    config, workspace, rank, size, launches = sys.argv[1:]
    take_part(config, Workspace(Path(workspace)), int(rank), int(size), json.loads(launches))
