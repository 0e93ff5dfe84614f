"""`real-hpc status`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from real_hpc.cli._options import DEFAULT_WORKSPACE, JsonOption, WorkspaceOption

if TYPE_CHECKING:
    from real_hpc.cluster.status import Status

_STYLES = {"done": "green", "failed": "bold red", "running": "cyan", "unknown": "yellow"}


def status(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, everything.")
    ] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Show each run's stage, progress and restarts, and why it failed if it did."""
    from real_hpc.cli._kinds import all_statuses, named
    from real_hpc.workspace.paths import Workspace

    space = Workspace(workspace)
    statuses = all_statuses(space)
    if names:
        statuses = [found for name in names for found in named(name, statuses)]
    if as_json:
        listing = {"format_version": 1, "statuses": list(map(asdict, statuses))}
        print(json.dumps(listing, indent=2, default=str))
    elif statuses:
        _show(statuses)
    else:
        print(f"Nothing has been run in {space.root}.")


def _show(statuses: list["Status"]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headers = ("Name", "Kind", "State", "Stage", "Progress", "Restarts", "Jobs")
    table = Table(*(Column(header, overflow="fold") for header in headers), box=None)
    for each in statuses:
        state = Text(each.state, _STYLES.get(each.state, ""))
        rest = (each.stage, each.progress, str(each.restarts), " ".join(each.jobs))
        table.add_row(Text(each.name), each.kind, state, *map(Text, rest))
    console = Console()
    if not console.is_terminal:
        console.width = 1000  # One line for each, for grep.
    console.print(table)
    # Outside the table, so that a path can be copied in one piece.
    for each in statuses:
        if each.cause:
            print(f"\n{each.name}: {each.cause}" + (f"\n  Log: {each.log}" if each.log else ""))
