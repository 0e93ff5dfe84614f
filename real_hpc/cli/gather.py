"""`real-hpc gather`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from real_hpc.cli._options import DEFAULT_WORKSPACE, WorkspaceOption
from real_hpc.errors import InputError


def gather(
    names: Annotated[
        list[Path], typer.Argument(metavar="RUN_OR_SWEEP...", help="Folders, or their names.")
    ],
    baseline: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="Another system's action file.")
    ] = None,
    paper: Annotated[
        bool, typer.Option("--paper", help="Add the paper's tables, with these runs beside them.")
    ] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Rescore runs and sweeps, and write report.{html,md,json,csv,tex} with error bars."""
    from real_hpc.report.listing import find_folder
    from real_hpc.report.text import printable
    from real_hpc.stages.gather import gather as write_report
    from real_hpc.workspace.paths import Workspace
    from real_hpc.workspace.records import read_record

    home = Workspace(workspace)
    folders = [find_folder(name, home) for name in names]
    target = write_report(folders, home, _baselines(baseline or []), paper)
    for problem in read_record(target / "report.json")["problems"]:
        print(printable(f"{problem['run']}: {problem['problem']}"), file=sys.stderr)
    print(f"Report: {target / 'report.html'}")


def _baselines(arguments: list[str]) -> dict[str, Path]:
    baselines = {}
    for argument in arguments:
        name, _, file = argument.partition("=")
        if not name.strip() or not file or name in baselines:
            raise InputError(f"--baseline {argument}: write NAME=FILE, with a new name for each.")
        baselines[name] = Path(file).expanduser()
    return baselines
