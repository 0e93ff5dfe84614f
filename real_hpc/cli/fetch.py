from pathlib import Path
from typing import Annotated

import typer

from real_hpc.cli._options import DEFAULT_WORKSPACE, ConfigArgument, Overrides, WorkspaceOption


def fetch(
    config: ConfigArgument,
    overrides: Overrides = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take the corpus from this local copy."),
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Stage a config's data, encoder and annotators, so that nothing later needs the network."""
    from real_hpc.config.loading import load_config
    from real_hpc.stages.fetch import fetch as stage_all
    from real_hpc.workspace.paths import Workspace

    stage_all(load_config(config, overrides or ()), Workspace(workspace), source)
    print(f"Everything that {config} needs is staged.")
