"""`real-hpc sweep`."""

from typing import Annotated

import typer

from real_hpc.cli._options import (
    DEFAULT_WORKSPACE,
    DryRunOption,
    Overrides,
    SiteOption,
    WorkspaceOption,
)


def sweep(
    sweep: Annotated[str, typer.Argument(metavar="SWEEP", help="A shipped sweep or a YAML file.")],
    overrides: Overrides = None,
    name: Annotated[
        str | None, typer.Option(help="The sweep's name; by default its file's.")
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Run seeds 1 to N, in place of the file's.")
    ] = None,
    max_live: Annotated[
        int, typer.Option(min=1, max=64, help="The most trials queued or training at once.")
    ] = 8,
    submit: Annotated[
        bool, typer.Option("--submit", help="With --site: make the driver a job too, and return.")
    ] = False,
    site: SiteOption = None,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Train many variants and seeds, and report. Run it again to finish what is missing."""
    from real_hpc.config.site import load_site
    from real_hpc.errors import InputError
    from real_hpc.sweep.plan import make_plan
    from real_hpc.workspace.paths import Workspace

    plan = make_plan(sweep, Workspace(workspace), overrides or [], name, seeds)
    profile = load_site(site) if site else None
    if submit and not profile:
        raise InputError("--submit needs a cluster. Add --site PROFILE.")

    from real_hpc.sweep.launch import drive_here, submit_driver
    from real_hpc.sweep.preview import preview

    if dry_run:
        preview(plan, profile, max_live, submit)
    elif submit and profile:
        submit_driver(plan, profile, max_live)
    else:
        drive_here(plan, profile, max_live)
