"""One rank: `python -m real_hpc.cluster.rank shards|train|probe WORKSPACE FOLDER`.

It listens for signals before it imports anything that takes time.
"""

import os
import signal
import socket
import sys
from pathlib import Path

from real_hpc.errors import Stopped
from real_hpc.training.stopping import STOP_SIGNALS


def main(body: str, workspace: str, folder: str) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, _stop_at_once)
    from real_hpc.cluster import rank_bodies
    from real_hpc.cluster.task import job_defaults, log_failure

    code = 0
    with job_defaults():
        try:
            getattr(rank_bodies, body)(Path(workspace), Path(folder))
        except Stopped as stop:
            # Exit 0, or srun would kill the ranks that are still saving.
            _say("stopped", signal.Signals(stop.signal_number).name)
        except Exception as error:
            _say("failed", log_failure(error))
            code = 1
    # An orderly exit can hang in the process group of a rank that has died.
    os._exit(code)


def _stop_at_once(number: int, _frame: object) -> None:
    """Training has handlers of its own, so there is nothing to save here."""
    _say("stopped", f"{signal.Signals(number).name} came outside of training")
    os._exit(os.EX_TEMPFAIL)


def _say(ending: str, cause: str) -> None:
    rank = f"rank {os.environ['SLURM_PROCID']} on {socket.gethostname()}"
    os.write(sys.stderr.fileno(), f"real-hpc: {rank} {ending}: {cause}\n".encode(errors="replace"))


if __name__ == "__main__":
    main(*sys.argv[1:])
