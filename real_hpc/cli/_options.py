"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_WORKSPACE = Path("workspace")

ConfigArgument = Annotated[str, typer.Argument(metavar="CONFIG", help="A preset or a YAML file.")]
Overrides = Annotated[
    list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Such as train.seed=3.")
]
WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", envvar="REAL_HPC_WORKSPACE", help="Where all is written.")
]
NameOption = Annotated[
    str | None,
    typer.Option("--name", help="The run's name; by default made from CONFIG and its overrides."),
]
SiteOption = Annotated[
    str | None,
    typer.Option("--site", envvar="REAL_HPC_SITE", help="Submit to SLURM with this site profile."),
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Print the jobs and start nothing.")]
WaitOption = Annotated[bool, typer.Option("--wait", help="Follow the submitted jobs to their end.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
