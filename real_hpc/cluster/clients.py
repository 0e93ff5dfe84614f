"""SLURM's command-line clients, and the environment in which they are started."""

import os
import subprocess
from collections.abc import Mapping

from real_hpc.errors import JobError

TIMEOUT_SECONDS = 120
# Names the variables that a job set for itself, which the jobs that it starts must not inherit.
JOB_DEFAULTS = "REAL_HPC_JOB_DEFAULTS"
_FINDING_THE_CLUSTER = {"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"}


def ask(*command: str, env: Mapping[str, str] | None = None) -> str:
    """What a client prints. JobError carries its complaint."""
    try:
        result = subprocess.run(
            command,
            env=client_environment() if env is None else env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise JobError(f"{command[0]} is not installed here. Use a SLURM login node.") from None
    except subprocess.TimeoutExpired:
        raise JobError(f"{command[0]} gave no answer. Try again when SLURM is back.") from None
    if result.returncode:
        raise JobError(f"{command[0]} failed: {one_line(result.stderr or result.stdout)}")
    return result.stdout


def one_line(complaint: str) -> str:
    lines = (line.rpartition("error: ")[2].strip() for line in complaint.splitlines())
    return "; ".join(dict.fromkeys(filter(None, lines)))


def without_job_defaults() -> dict[str, str]:
    ours = {JOB_DEFAULTS, *os.environ.get(JOB_DEFAULTS, "").split()}
    return {name: value for name, value in os.environ.items() if name not in ours}


def client_environment() -> dict[str, str]:
    """Ours, without what would filter a listing, or leak from this job into another."""
    leaking: tuple[str, ...] = ("SQUEUE_", "SINFO_", "SCANCEL_", "SLURM_TIME_FORMAT")
    if "SLURM_JOB_ID" in os.environ:
        leaking += ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_", "CUDA_VISIBLE_DEVICES")
    return {
        name: value
        for name, value in without_job_defaults().items()
        if name in _FINDING_THE_CLUSTER or not name.startswith(leaking)
    }
