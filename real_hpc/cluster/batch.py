"""The Python half of slurm/train.sh, which has no login-node step to prepare its run."""

import argparse
import os
import shlex
import sys
from functools import partial
from pathlib import Path

from real_hpc.cluster.chain import live_training, prepare_run
from real_hpc.cluster.frozen import PYTHON, freeze_code, use_code_line
from real_hpc.cluster.jobs import Job, job_config_file, log_file, record_jobs, submitting
from real_hpc.cluster.supervisor import supervise
from real_hpc.cluster.task import Task, log_failure
from real_hpc.config.loading import load_config, save_config
from real_hpc.errors import InputError, RealHpcError
from real_hpc.stages.fetch import require_staged
from real_hpc.stages.train import default_name, open_run
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.publish import publish_text

DEFAULT_CONFIG = "propara"


def first_start(arguments: list[str]) -> None:
    """Open the run, freeze code and config, and become the script that every restart runs."""
    parser = argparse.ArgumentParser(prog="sbatch slurm/train.sh", allow_abbrev=False)
    parser.add_argument("words", nargs="*", metavar="[CONFIG] [KEY=VALUE]")
    parser.add_argument("--name")
    parser.add_argument("--workspace", default=os.environ.get("REAL_HPC_WORKSPACE") or "workspace")
    options = parser.parse_intermixed_args(arguments)
    words = options.words
    names_config = words and ("=" not in words[0] or Path(words[0]).is_file())
    argument, *overrides = words if names_config else [DEFAULT_CONFIG, *words]

    config, workspace = load_config(argument, overrides), Workspace(Path(options.workspace))
    run = workspace.run(default_name(argument, overrides) if options.name is None else options.name)
    require_staged(config, workspace)
    job_id = os.environ["SLURM_JOB_ID"]
    with submitting(run.path):
        live = live_training(run)
        if live and live.id != job_id:
            raise InputError(f"Job {live.id} already trains {run.name}. Choose another --name.")
        open_run(config, workspace, run)
        if not live:
            prepare_run(run)
            _record(run, job_id)
    save_config(config, job_config_file(run.path, job_id))

    command = [*PYTHON, "-u", "-m", __spec__.name, "any", str(workspace.root), str(run.path)]
    script = workspace.root / "jobs" / f"{job_id}.sh"
    publish_text(script, f"{use_code_line(freeze_code(workspace))}\nexec {shlex.join(command)}\n")
    os.execvp("bash", ["bash", str(script)])


def any_start(root: str, folder: str) -> None:
    run = RunFolder(Path(folder))
    config = load_config(str(job_config_file(run.path, os.environ["SLURM_JOB_ID"])))
    Task.of(run.path, {"train": partial(supervise, config, Workspace(Path(root)), run)})()
    print(f"Scores: {run.scores}")


def _record(run: RunFolder, job_id: str) -> None:
    record_jobs(run.path, [Job(job_id, os.environ["SLURM_JOB_NAME"], "train", {job_id: ["train"]})])
    log = log_file(run.path, "train", job_id)
    log.parent.mkdir(exist_ok=True)
    log.unlink(missing_ok=True)
    # sbatch's own options have decided where the output goes.
    log.symlink_to(Path("/proc/self/fd/2").readlink())


if __name__ == "__main__":
    try:
        first_start(sys.argv[2:]) if sys.argv[1] == "first" else any_start(*sys.argv[2:])
    except (RealHpcError, OSError) as error:
        log_failure(error)
        sys.exit(getattr(error, "exit_code", 1))
