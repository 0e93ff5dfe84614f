"""Scores and tracks, printed at the end of a run."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from real_hpc.corpus.actions import read_actions
from real_hpc.corpus.procedure import Grid, Procedure, Task
from real_hpc.corpus.reading import read_procedures
from real_hpc.report.text import printable, step_cell
from real_hpc.scoring.printing import scores_as_text
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import read_record

_COMFORTABLE_ENTITIES = 4


def show_run(run: RunFolder) -> None:
    scores = read_record(run.scores)
    task: Task = "recipes" if "recipes" in scores["dev"] else "propara"
    tracked = [each for each in read_procedures(run.answers("dev"), task) if each.entities]
    example = min(tracked, key=lambda each: len(each.entities) > _COMFORTABLE_ENTITIES)
    console = Console()
    console.print(track_table(example, read_actions(run.predictions("dev"), task)[example.id]))
    for split in ("dev", "test"):
        if split in scores:
            heading = f"\n{printable(run.name)} on {split}, after epoch {scores['epoch']}"
            console.print(
                Text(heading, style="bold"), Text(scores_as_text(scores[split])), sep="\n"
            )


def track_table(procedure: Procedure, grid: Grid) -> Table:
    """A row for each step and a column for each entity."""
    table = Table(
        title=Text(f"Predicted for {printable(procedure.id)}"),
        caption=Text("- does not exist    ? place unknown"),
    )
    for heading in ("Step", *grid):
        table.add_column(Text(printable(heading)), overflow="fold")
    for step, sentence in enumerate(("(at the start)", *procedure.sentences)):
        cells = (sentence, *(step_cell(track, step) for track in grid.values()))
        table.add_row(*(Text(printable(cell)) for cell in cells))
    return table
