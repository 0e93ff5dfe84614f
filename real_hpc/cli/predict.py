"""`real-hpc predict`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from real_hpc.cli._options import (
    DEFAULT_WORKSPACE,
    DryRunOption,
    SiteOption,
    WaitOption,
    WorkspaceOption,
)


class Format(StrEnum):
    jsonl = "jsonl"
    tsv = "tsv"
    table = "table"


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


def predict(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", help="JSON Lines or plain text, or gzip; - is standard input."
        ),
    ],
    model: Annotated[Path, typer.Option(metavar="DIR", help="The model/ folder of a run.")],
    output: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="JSON Lines, or an action file if it ends in .tsv."),
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="By default, a terminal gets tables."),
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Put bad records into a rejects file, and go on.")
    ] = False,
    device: Annotated[Device, typer.Option(case_sensitive=False)] = Device.auto,
    site: SiteOption = None,
    part_size: Annotated[
        int, typer.Option(min=1, metavar="N", help="With --site, the procedures in each task.")
    ] = 5000,
    dry_run: DryRunOption = False,
    wait: WaitOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Track entities in your own text. With --site, run it again to finish what is missing."""
    from real_hpc.cli import _predicting
    from real_hpc.workspace.paths import Workspace

    space, folder = Workspace(workspace), model.expanduser()
    request = _predicting.make_request(inputs, output, format and format.value, skip_bad, space)
    if site:
        _predicting.submit(folder, request, space, device.value, site, part_size, dry_run, wait)
    else:
        _predicting.predict_here(folder, request, space, device.value, dry_run)
