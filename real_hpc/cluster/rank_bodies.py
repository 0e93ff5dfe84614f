"""What a rank can be asked to do."""

import os
import socket
import sys
from pathlib import Path

from submitit.slurm.slurm import SlurmJobEnvironment

from real_hpc.cluster.allocation import restart_count
from real_hpc.cluster.jobs import job_config_file, job_files
from real_hpc.config.experiment import Config
from real_hpc.config.loading import load_config
from real_hpc.stages import preprocess as preprocessing
from real_hpc.stages import train as training
from real_hpc.training.placement import Placement
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.records import write_record


def shards(root: Path, folder: Path) -> None:
    config, workspace, placement = _config(folder), Workspace(root), _placement()
    plan = preprocessing.plan_shards(config, workspace)
    for index in range(placement.rank, plan.count, placement.world_size):
        preprocessing.build_shard(config, workspace, index, plan)


def train(root: Path, folder: Path) -> None:
    placement = _placement()
    if placement.local_rank == 0 and os.environ.get("SLURM_GPUS_ON_NODE"):
        import torch

        if not torch.cuda.is_available():
            print(f"Warning: torch can use no GPU of {socket.gethostname()}.", file=sys.stderr)
    training.train(_config(folder), Workspace(root), RunFolder(folder), placement)


def probe(_root: Path, folder: Path) -> None:
    """Compute on each rank's device, and bring the results together."""
    import torch

    from real_hpc.training.ranks import joined

    placement = _placement()
    with joined(placement, folder) as ranks:
        on_gpu = ranks.device.type == "cuda"
        ones = torch.ones(8, 8, device=ranks.device)
        total = (ones @ ones).mean()
        torch.distributed.all_reduce(total)
        seen = ranks.gather(
            {
                "host": socket.gethostname(),
                "device": torch.cuda.get_device_name(ranks.device) if on_gpu else "cpu",
                "sum_is_right": total.item() == 8 * placement.world_size,
            }
        )
    if placement.rank == 0:
        write_record(probe_file(folder, os.environ["SLURM_JOB_ID"]), {"ranks": seen})


def probe_file(folder: Path, job_id: str) -> Path:
    return job_files(folder) / f"{job_id}.probe.json"


def _config(folder: Path) -> Config:
    return load_config(str(job_config_file(folder, os.environ["SLURM_JOB_ID"])))


def _placement() -> Placement:
    job = SlurmJobEnvironment()
    return Placement(
        rank=job.global_rank,
        world_size=job.num_tasks,
        local_rank=job.local_rank,
        launch_id=f"{job.raw_job_id}.{restart_count()}.{os.environ['SLURM_STEP_ID']}",
        host=job.hostnames[0],
    )
