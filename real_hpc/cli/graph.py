"""`real-hpc graph`."""

from pathlib import Path
from typing import Annotated

import typer

from real_hpc.cli._options import DEFAULT_WORKSPACE, WorkspaceOption


def graph(
    source: Annotated[
        Path,
        typer.Argument(metavar="INPUT", help="JSON Lines or plain text; - is standard input."),
    ],
    output: Annotated[Path, typer.Option(metavar="PATH", help="It ends in .svg or .html.")],
    id: Annotated[
        str | None, typer.Option("--id", help="The procedure to draw; by default the first.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Add this model's tracks and attention.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Draw a procedure's entity-action-location graph over its sentences."""
    from real_hpc.stages.draw import draw_graph
    from real_hpc.workspace.paths import Workspace

    folder = model.expanduser() if model else None
    drawn = draw_graph(source, id, folder, output.expanduser(), Workspace(workspace))
    print(f"Drew {drawn.id} into {output}")
