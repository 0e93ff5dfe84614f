"""A workspace's runs, for `status` and `cancel`."""

from real_hpc.cluster.cancel import cancel_run
from real_hpc.cluster.local import is_running_here
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status, run_status
from real_hpc.errors import InputError
from real_hpc.workspace.paths import RunFolder, Workspace


def statuses(workspace: Workspace, queue: Queue) -> list[Status]:
    folders = sorted(path.parent for path in workspace.runs.glob("*/config.yaml"))
    return [run_status(RunFolder(folder), queue) for folder in folders]


def cancel(status: Status, workspace: Workspace) -> None:
    run = RunFolder(status.folder)
    if not cancel_run(run) and is_running_here(run):
        raise InputError(f"{run.name} trains without SLURM. Press Ctrl-C where it was started.")
