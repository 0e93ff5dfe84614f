"""Start the ranks with srun, and tell from their output how they ended."""

import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

from real_hpc.cluster.clients import without_job_defaults
from real_hpc.cluster.frozen import PYTHON
from real_hpc.errors import InputError

# What rank.py prints, and what srun prints for a task that could say nothing.
_RANK_ENDED = re.compile(r"real-hpc: (rank \d+ on \S+ (stopped|failed): .*)")
_TASK_DIED = re.compile(r"srun: error: (\S+): tasks? ([\d,-]+): (.*)")
# The other ranks fail on a lost node minutes before SLURM gives it up and requeues the job.
_NODE_LOST = re.compile(r"srun: error: (Node failure on|Timed out waiting for job step)")
_STOPPING_SIGNALS = ("Terminated", "User defined signal", "Interrupt")
# Once a rank has ended badly, srun ends the rest within KillWait, 30 s by default. But it can wait
# for ever for a node whose slurmstepd is gone.
SECONDS_TO_END = 90


@dataclass(frozen=True)
class Ending:
    # Through no fault of the run's, so that another start can carry on.
    stopped: bool
    cause: str


class Launch:
    """One rank for each GPU, or for each task where there are none, running rank.py."""

    def __init__(self, *arguments: object) -> None:
        environment = without_job_defaults()
        for name in ("SLURM_NTASKS", "SLURM_NPROCS", "SLURM_NTASKS_PER_NODE"):
            environment.pop(name, None)
        rank = (*PYTHON, "-u", "-m", "real_hpc.cluster.rank", *map(str, arguments))
        self.srun = subprocess.Popen(
            ["srun", "--kill-on-bad-exit=1", "--export=ALL", *srun_layout(), *rank],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._said: list[Ending] = []
        self._deaths: list[Ending | None] = []
        self._lost_a_node = False
        self._deadline = threading.Timer(SECONDS_TO_END, self._give_up)
        self._deadline.daemon = True
        self._reader = threading.Thread(target=self._relay_output, daemon=True)
        self._reader.start()

    def wait(self) -> Ending | None:
        """None for success."""
        code = self.srun.wait()
        self._deadline.cancel()
        self._reader.join()
        ending = self._first_mishap(code)
        if ending and self._lost_a_node:
            return Ending(True, f"a node gave no answer, after {ending.cause}")
        return ending

    def _give_up(self) -> None:
        self._lost_a_node = True
        self.srun.kill()

    def _first_mishap(self, code: int) -> Ending | None:
        """The other ranks fall because of it."""
        if self._deaths and self._deaths[0]:
            return self._deaths[0]
        if self._said:
            return self._said[0]
        return Ending(code < 0, f"srun ended with exit code {code}") if code else None

    def _relay_output(self) -> None:
        for line in self.srun.stdout or ():
            if said := _RANK_ENDED.search(line):
                self._said.append(Ending(said[2] == "stopped", said[1]))
            elif died := _TASK_DIED.search(line):
                node, rank, how = died.groups()
                death = Ending(how.startswith(_STOPPING_SIGNALS), f"rank {rank} on {node}: {how}")
                if not self._deaths:
                    self._deadline.start()
                self._deaths.append(None if how.startswith("Exited") else death)
            elif _NODE_LOST.search(line):
                self._lost_a_node = True
            # On a full disk the log is lost, but the ranks must not block on their output.
            with suppress(OSError):
                print(line, end="", file=sys.stderr, flush=True)


def srun_layout() -> list[str]:
    nodes = int(os.environ["SLURM_JOB_NUM_NODES"])
    gpus = int(os.environ.get("SLURM_GPUS_ON_NODE", 0))
    if int(os.environ.get("SLURM_GPUS", str(gpus * nodes)).rpartition(":")[2]) != gpus * nodes:
        raise InputError("The nodes hold unequal numbers of GPUs. Ask with --gpus-per-node.")
    per_node = gpus or max(1, int(os.environ.get("SLURM_NTASKS", nodes)) // nodes)
    cpus = min(map(int, re.findall(r"(?:^|,)(\d+)", os.environ["SLURM_JOB_CPUS_PER_NODE"])))
    return [
        f"--nodes={nodes}",
        f"--ntasks={nodes * per_node}",
        f"--ntasks-per-node={per_node}",
        f"--cpus-per-task={max(1, cpus // per_node)}",
        *(["--overcommit"] if cpus < per_node else []),
    ]
