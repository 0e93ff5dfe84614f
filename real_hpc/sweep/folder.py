"""The layout of a sweep's folder."""

from dataclasses import dataclass
from pathlib import Path

from real_hpc.errors import InputError, Stopped
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.records import Record, read_record


def cancel_request(folder: Path) -> Path:
    """For a sweep or a trial. A file and not a signal, as the driver may be on another node."""
    return folder / ".cancel"


@dataclass(frozen=True)
class SweepFolder:
    path: Path

    @property
    def plan(self) -> Path:
        return self.path / "plan.json"

    @property
    def as_run(self) -> RunFolder:
        """For outcome.json, which says how the last driver ended, as a run's does."""
        return RunFolder(self.path)

    @property
    def driver_lock(self) -> Path:
        return self.path / ".driver.lock"

    def planned_runs(self) -> list[Record]:
        runs = read_record(self.plan).get("runs")
        if not isinstance(runs, list) or not all({"name", "pruned"} <= set(run) for run in runs):
            raise InputError(f"{self.plan} is damaged. Delete it, and launch the sweep again.")
        return runs

    def stop_if_cancelled(self) -> None:
        if cancel_request(self.path).exists():
            raise Stopped("The sweep was cancelled.")

    def run(self, name: str) -> RunFolder:
        return RunFolder(self.path / "runs" / name)

    def runs(self) -> list[RunFolder]:
        """Also those that the plan no longer lists."""
        return [RunFolder(path) for path in sorted(self.path.glob("runs/*/"))]


def sweeps_in(workspace: Workspace) -> list[SweepFolder]:
    return [SweepFolder(plan.parent) for plan in sorted(workspace.sweeps.glob("*/plan.json"))]
