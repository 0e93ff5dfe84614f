"""From a model and a user's text to tracks, in this process."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from real_hpc.corpus.procedure import Procedure, Task
from real_hpc.errors import InputError
from real_hpc.graph.annotators import open_annotator
from real_hpc.model.spec import read_spec
from real_hpc.shards.packing import decode_procedure, encode_procedure
from real_hpc.stages.fetch import ensure_annotator
from real_hpc.stages.staging import models_folder
from real_hpc.tracking.inputs import Rejects, read_inputs
from real_hpc.tracking.outputs import Format, check_target, encoded, grid_of, writing
from real_hpc.tracking.results import TrackedProcedure
from real_hpc.tracking.tracker import Tracker
from real_hpc.workspace.paths import Workspace


@dataclass(frozen=True)
class Request:
    inputs: Sequence[Path]
    output: Path | None = None  # None is standard output
    format: Format = "jsonl"
    rejects: Path | None = None  # without one, a bad record is an error

    def __post_init__(self) -> None:
        if self.output and self.format == "table":
            raise InputError("A table goes to the terminal. Leave out --output, or --format.")
        for target in filter(None, (self.output, self.rejects)):
            check_target(target, self.inputs)


class Counts(NamedTuple):
    accepted: int
    rejected: int


def load(
    model: str | os.PathLike[str],
    *,
    device: str = "auto",
    workspace: str | os.PathLike[str] | None = None,
) -> Tracker:
    """Open a run's model folder. A missing tagger is downloaded into `workspace`."""
    folder = Path(model).expanduser()
    space = Workspace(Path(workspace or os.environ.get("REAL_HPC_WORKSPACE") or "workspace"))
    annotator = read_spec(folder).annotator
    ensure_annotator(annotator, space)
    # Importing torch takes seconds, which a mistake in the input should not cost.
    from real_hpc.model.storage import load_model

    trained = load_model(folder, device)
    return Tracker(trained, partial(open_annotator, annotator, models_folder(space)))


def predict(model: Path, request: Request, workspace: Workspace, device: str = "auto") -> Counts:
    open_tracker = partial(load, model, device=device, workspace=workspace.root)
    show_progress = bool(request.output) and sys.stderr.isatty()
    return predict_with(open_tracker, request, read_spec(model).task, show_progress)


def predict_with(
    open_tracker: Callable[[], Tracker], request: Request, task: Task, show_progress: bool
) -> Counts:
    # All is checked before anything is tracked, and a pipe cannot be read twice.
    with writing(request.output) as output, TemporaryFile() as checked:
        counts = check_inputs(request, task, checked.write)
        checked.seek(0)
        with open_tracker() as tracker:
            results = tracker.track_all(map(decode_procedure, checked))
            if request.format == "table":
                _print_tables(results)
            else:
                shown = _with_progress(results, counts.accepted) if show_progress else results
                output.writelines(encoded(result, request.format) for result in shown)
    return counts


def check_inputs(request: Request, task: Task, keep: Callable[[bytes], object]) -> Counts:
    """Give `keep` each good procedure as one line, and publish the rejects."""
    accepted = 0
    with _rejecting(request.rejects) as rejects:
        for procedure in read_inputs(request.inputs, task, rejects):
            keep(encode_procedure(procedure))
            accepted += 1
    counts = Counts(accepted, rejects.count if rejects else 0)
    if not accepted:
        raise InputError(f"All {counts.rejected:,} records are bad. {request.rejects} says why.")
    return counts


@contextmanager
def _rejecting(path: Path | None) -> Iterator[Rejects | None]:
    if path is None:
        yield None
    else:
        with writing(path) as file:
            yield Rejects(file)


def _with_progress(results: Iterable[TrackedProcedure], total: int) -> Iterable[TrackedProcedure]:
    return track(results, "Tracking", total, console=Console(stderr=True), transient=True)


def _print_tables(results: Iterable[TrackedProcedure]) -> None:
    from real_hpc.report.terminal import track_table

    console = Console()
    for result in results:
        grid = grid_of(result)
        procedure = Procedure(str(result.id), tuple(result.sentences), tuple(grid))
        console.print(track_table(procedure, grid))
