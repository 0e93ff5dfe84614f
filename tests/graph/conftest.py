from contextlib import closing

import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.corpus.procedure import Procedure
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.build import build_graph
from real_hpc.stages.fetch import ensure_annotator
from real_hpc.stages.staging import models_folder, spacy_folder
from real_hpc.workspace.paths import Workspace
from tests.graph.reading import Reading


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    """The folder that outlives the tests, with spaCy's model in it."""
    workspace = Workspace(tmp_path_factory.mktemp("downloads"))
    ensure_annotator(AnnotatorConfig(), workspace)
    return models_folder(workspace)


@pytest.fixture(scope="session")
def spacy_model(downloads, tmp_path_factory):
    return str(spacy_folder(AnnotatorConfig(), Workspace(tmp_path_factory.mktemp("unused"))))


@pytest.fixture(scope="session")
def default_annotator(downloads):
    with closing(open_annotator(AnnotatorConfig(), downloads)) as annotator:
        yield annotator


@pytest.fixture(scope="session")
def read(default_annotator):
    """The graph of sentences that are joined by " | "."""

    def run(text, *entities, annotator=default_annotator):
        procedure = Procedure("test", tuple(text.split(" | ")), entities)
        [annotation] = annotator.annotate([procedure.sentences])
        return Reading(procedure, build_graph(procedure, annotation))

    return run
