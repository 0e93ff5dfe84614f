"""The kinds of work that `status` lists and `cancel` ends."""

from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status
from real_hpc.errors import InputError
from real_hpc.workspace.paths import Workspace

# Each module has `statuses(workspace, queue)` and `cancel(status, workspace)`.
KINDS = {
    "run": "real_hpc.cluster.runs",
    "shards": "real_hpc.cluster.shard_jobs",
    "prediction": "real_hpc.cluster.predict",
    "sweep": "real_hpc.sweep.status",
    "trial": "real_hpc.sweep.trial_status",
    "schedule": "real_hpc.cluster.nightly_status",
}


def all_statuses(workspace: Workspace) -> list[Status]:
    queue = Queue()
    modules = map(import_module, KINDS.values())
    return [status for module in modules for status in module.statuses(workspace, queue)]


def named(name: str, statuses: list[Status]) -> list[Status]:
    """Those that `name` can mean: it is a name, KIND/NAME, or a folder."""
    folder = Path(name).resolve()
    found = [s for s in statuses if name in (s.name, f"{s.kind}/{s.name}")]
    found = found or [s for s in statuses if s.folder.resolve() == folder]
    if not found:
        close = get_close_matches(name, [status.name for status in statuses], n=1)
        advice = f"Did you mean {close[0]}?" if close else "`real-hpc status` lists what is there."
        raise InputError(f"Nothing in this workspace is named {name}. {advice}")
    return found


def cancel(status: Status, workspace: Workspace) -> None:
    import_module(KINDS[status.kind]).cancel(status, workspace)
