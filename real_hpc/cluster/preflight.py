"""What `check` tries. Each function says what it found, or raises what would go wrong later."""

import fcntl
import shutil
import tempfile
from collections import Counter
from typing import get_args

from real_hpc.cluster.options import stage_options, verify_request
from real_hpc.cluster.sizes import Sizes
from real_hpc.cluster.submit import check_workspace_path
from real_hpc.config.experiment import Config
from real_hpc.config.site import Site, Stage
from real_hpc.errors import InputError
from real_hpc.model.spec import read_spec
from real_hpc.stages.fetch import require_staged
from real_hpc.stages.preprocess import plan_shards
from real_hpc.workspace.paths import Workspace


def writable(workspace: Workspace, for_jobs: bool) -> str:
    if for_jobs:
        check_workspace_path(workspace)
    try:
        workspace.root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=workspace.root, buffering=0) as file:
            file.write(b"check")
            # Some parallel file systems are mounted without locks.
            fcntl.flock(file, fcntl.LOCK_EX)
    except OSError as error:
        raise InputError(
            f"A file cannot be written and locked in {workspace.root}: {error.strerror}. "
            "Choose another --workspace."
        ) from error
    return f"{workspace.root} can be written"


def staged(config: Config, workspace: Workspace) -> str:
    require_staged(config, workspace)
    if config.train.start_from:
        read_spec(config.train.start_from)
    return "data, encoder and annotators are here"


def corpus(config: Config, workspace: Workspace) -> str:
    plan = plan_shards(config, workspace)
    counts: Counter[str] = Counter()
    for index, part in enumerate(plan.parts):
        counts[part.split] += len(plan.procedures(index))
    splits = ", ".join(f"{count:,} {split}" for split, count in counts.items())
    return f"{splits}; {len(plan.missing())} of {plan.count} shards to build"


def room(config: Config, workspace: Workspace) -> str:
    needed = Sizes(workspace).run_at_its_largest(config)
    free = shutil.disk_usage(workspace.root).free
    found = f"a run takes up to about {needed / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB are free"
    if needed > free:
        raise InputError(f"In {workspace.root} {found}. Make room, or choose another --workspace.")
    return found


def local_device(config: Config) -> str:
    from real_hpc.model.hardware import choose_device, choose_precision, describe

    device = choose_device(config.train.device)
    return f"{describe(device)}, in {choose_precision(config.train.precision, device)}"


def job_devices(config: Config | None, site: Site) -> str:
    resources = site.resources("train")
    device = config.train.device if config else "auto"
    asked_of_sbatch = any("gpu" in f"{name}={value}" for name, value in resources.sbatch.items())
    if not (resources.gpu_count or asked_of_sbatch):
        if device == "cuda":
            raise InputError("train.device is cuda. Give the site profile `gpus_per_node`.")
        return "training runs on CPUs"
    if device == "cpu":
        raise InputError("train.device is cpu, so the GPUs would be idle. Set train.device=auto.")
    import torch

    if not (torch.version.cuda or torch.version.hip):
        raise InputError(
            f"The profile asks for GPUs, but torch {torch.__version__} was built without CUDA. "
            "Install a CUDA build, as docs/cluster.md describes."
        )
    ranks = resources.nodes * resources.gpu_count
    if config and ranks > config.train.batch_size:
        return f"{ranks} GPUs, of which train.batch_size keeps only {config.train.batch_size} busy"
    return f"training runs on GPUs, with torch {torch.__version__}"


def stages_to_try(site: Site) -> list[Stage]:
    """Those of a run, and any other that the profile has a section for."""
    of_a_run = ("preprocess", "train", "report")
    return [stage for stage in get_args(Stage) if stage in of_a_run or getattr(site, stage)]


def request(site: Site, stage: Stage) -> str:
    verify_request(stage, stage_options(site, stage))
    return "SLURM can run it"
