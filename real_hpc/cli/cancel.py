"""`real-hpc cancel`."""

from typing import Annotated

import typer

from real_hpc.cli._options import DEFAULT_WORKSPACE, WorkspaceOption
from real_hpc.errors import InputError


def cancel(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `status` shows it, or a folder.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """End the jobs of one run, sweep or prediction. Launching it again carries on."""
    from real_hpc.cli import _kinds
    from real_hpc.workspace.paths import Workspace

    space = Workspace(workspace)
    status, *others = _kinds.named(name, _kinds.all_statuses(space))
    if others:
        choices = " or ".join(f"{each.kind}/{each.name}" for each in (status, *others))
        raise InputError(f"{name} is ambiguous. Write {choices}.")
    if status.jobs or status.state in ("queued", "running", "unknown"):
        _kinds.cancel(status, space)
        print(f"Cancelled {status.name}.")
    else:
        print(f"Nothing to cancel: {status.name} is {status.state}.")
