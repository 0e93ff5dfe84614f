"""What `predict` does with its arguments, and what it tells the user."""

import signal
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from real_hpc.errors import InputError
from real_hpc.stages.predict import Counts, Request, predict
from real_hpc.tracking.outputs import Format, default_format, is_stream, rejects_path
from real_hpc.workspace.paths import Workspace


def make_request(
    inputs: list[Path],
    output: Path | None,
    format: str | None,
    skip_bad: bool,
    workspace: Workspace,
) -> Request:
    output = None if output in (None, Path("-"), Path("/dev/stdout")) else output.expanduser()
    request = Request(inputs, output, cast(Format, format or default_format(output)))
    if not skip_bad:
        return request
    if output is None or is_stream(output):
        return replace(request, rejects=workspace.root / "predictions" / "rejects.jsonl")
    return replace(request, rejects=rejects_path(output))


def predict_here(
    model: Path, request: Request, workspace: Workspace, device: str, dry_run: bool
) -> None:
    if dry_run:
        raise InputError("--dry-run prints SLURM jobs. Give --site too.")
    # As an exception, it lets the unfinished output be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    counts = predict(model, request, workspace, device)
    if request.output or request.rejects:
        _tell(counts, "tracked", request)


def submit(
    model: Path,
    request: Request,
    workspace: Workspace,
    device: str,
    site: str,
    part_size: int,
    dry_run: bool,
    wait: bool,
) -> None:
    from real_hpc.cluster.follow import follow
    from real_hpc.cluster.predict import prediction_status, submit_prediction
    from real_hpc.cluster.submit import Submitter
    from real_hpc.config.site import load_site
    from real_hpc.stages.predict_parts import prediction_folder

    if request.output is None or is_stream(request.output):
        raise InputError(
            "Jobs need a file to write. Give --output, or run here: "
            "without --site, and without REAL_HPC_SITE."
        )
    output = request.output.parent.resolve() / request.output.name
    request, folder = replace(request, output=output), prediction_folder(output, workspace)
    submitter = Submitter(load_site(site), workspace, folder, dry_run)
    jobs, counts = submit_prediction(model.resolve(), request, submitter, part_size, device)
    if not dry_run:
        _tell(counts, "to track" if jobs else "already tracked", request)
        for job in jobs:
            print(job)
        if wait and jobs:
            follow(partial(prediction_status, folder))
            print(f"Tracks: {output}")


def _tell(counts: Counts, verb: str, request: Request) -> None:
    into = f" into {request.output}" if request.output else ""
    rejected = f", {counts.rejected:,} rejected into {request.rejects}" if request.rejects else ""
    print(f"{sum(counts):,} read: {counts.accepted:,} {verb}{into}{rejected}", file=sys.stderr)
