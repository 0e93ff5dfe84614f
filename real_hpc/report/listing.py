"""The runs that a report should cover, whether or not they exist."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from real_hpc.config.documents import validated
from real_hpc.errors import InputError
from real_hpc.workspace.paths import RunFolder, Workspace, checked_name
from real_hpc.workspace.records import read_record

PLAN = "plan.json"


class Planned(BaseModel):
    """An entry of a sweep's plan. A run outside any sweep has no variant."""

    name: str
    variant: str | None = None
    phase: str = "final"
    searched: bool = False
    settings: dict[str, Any] = {}
    pruned: bool = False


class _Plan(BaseModel):
    runs: list[Planned]
    winner: str | None = None
    layout: str | None = None


@dataclass
class Listing:
    runs: list[tuple[Planned, RunFolder]] = field(default_factory=list)
    winners: list[str] = field(default_factory=list)
    has_paper_layout: bool = False
    problems: list[dict[str, str]] = field(default_factory=list)

    def complain(self, run: str, problem: object) -> None:
        self.problems.append({"run": run, "problem": str(problem)})


def find_folder(name: Path, workspace: Workspace) -> Path:
    """A run's or a sweep's folder, from its path or from its name in the workspace."""
    if is_sweep(name) or is_run(name):
        return name
    named = {workspace.runs / name, workspace.sweeps / name}
    found = sorted(folder for folder in named if is_sweep(folder) or is_run(folder))
    if len(found) > 1:
        raise InputError(f"{name} is both {found[0]} and {found[1]}. Give one of these paths.")
    if not found:
        raise InputError(
            f"{name} is no run or sweep, here or in {workspace.root}. "
            "Check the name and --workspace."
        )
    return found[0]


def list_runs(folders: Sequence[Path]) -> Listing:
    listing = Listing()
    sweeps = [folder for folder in folders if is_sweep(folder)]
    for folder in folders:
        if folder in sweeps:
            _add_sweep(listing, folder, f"{folder.name}: " if len(sweeps) > 1 else "")
        elif folder.parent.parent not in sweeps:
            listing.runs.append((Planned(name=folder.name), RunFolder(folder)))
    return listing


def is_sweep(folder: Path) -> bool:
    return (folder / PLAN).is_file()


def is_run(folder: Path) -> bool:
    run = RunFolder(folder)
    return any(path.exists() for path in (run.config, run.provenance, run.scores, run.metrics))


def _add_sweep(listing: Listing, folder: Path, prefix: str) -> None:
    try:
        plan = validated(_Plan, read_record(folder / PLAN), str(folder / PLAN))
        paths = [folder / "runs" / checked_name(entry.name) for entry in plan.runs]
    except InputError as error:
        listing.complain(folder.name, f"{error} Its runs were gathered without it.")
        paths = sorted(folder.glob("runs/*/"))
        plan = _Plan(runs=[Planned(name=path.name) for path in paths])
    for entry, path in zip(plan.runs, paths, strict=True):
        names = {"name": prefix + entry.name, "variant": entry.variant and prefix + entry.variant}
        listing.runs.append((entry.model_copy(update=names), RunFolder(path)))
    if plan.winner:
        listing.winners.append(prefix + plan.winner)
    listing.has_paper_layout |= plan.layout == "paper"
