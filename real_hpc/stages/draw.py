"""From one procedure of a user's text, and a model if there is one, to a picture of its graph."""

from contextlib import closing
from pathlib import Path

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.corpus.procedure import Procedure, Task
from real_hpc.drawing.picture import draw
from real_hpc.errors import InputError
from real_hpc.graph.annotators import open_annotator
from real_hpc.model.spec import read_spec
from real_hpc.stages.fetch import ensure_annotator
from real_hpc.stages.staging import models_folder
from real_hpc.tracking.examples import make_examples
from real_hpc.tracking.inputs import read_inputs
from real_hpc.tracking.outputs import check_target
from real_hpc.tracking.sources import source_name
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.publish import publish_text

_IS_PAGE = {".svg": False, ".html": True}


def draw_graph(
    source: Path, id: str | None, model: Path | None, output: Path, workspace: Workspace
) -> Procedure:
    """Returns what it drew: the procedure with that `id`, or else the first."""
    is_page = _IS_PAGE.get(output.suffix.lower())
    if is_page is None:
        raise InputError(f"{output} names no format. End --output with .svg or .html.")
    check_target(output, [source])
    spec = read_spec(model) if model else None
    procedure = _chosen(source, id, spec.task if spec else "propara")
    settings = spec.annotator if spec else AnnotatorConfig()
    ensure_annotator(settings, workspace)
    with closing(open_annotator(settings, models_folder(workspace))) as annotator:
        [example] = make_examples([procedure], annotator)
    if model:
        from real_hpc.model.storage import load_model

        trained = load_model(model)
        tracks = [prediction.track for prediction in trained.predict([example])[0]]
        attention = trained.attention(example) if tracks else []
        picture = draw(example, tracks, attention, is_page)
    else:
        picture = draw(example, page=is_page)
    publish_text(output.resolve(), picture)
    return example.procedure


def _chosen(source: Path, id: str | None, task: Task) -> Procedure:
    passed: list[str] = []
    for procedure in read_inputs([source], task):
        if id in (None, procedure.id):
            return procedure
        passed = [*passed, procedure.id][:3]
    raise InputError(
        f"{source_name(source)} has no procedure {id!r}. "
        f"Give --id one of its ids, such as {', '.join(passed)}."
    )
