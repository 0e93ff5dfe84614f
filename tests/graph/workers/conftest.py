import json
import subprocess
from contextlib import closing

import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.corpus.reading import read_procedures
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.workers.backends import ALLENNLP, FLAIR, is_staged
from real_hpc.stages.annotator_environments import build_environment
from real_hpc.stages.annotators import stage_workers
from real_hpc.stages.fetch import ensure_annotator
from real_hpc.stages.staging import models_folder, spacy_folder
from real_hpc.workspace.paths import PACKAGE, Workspace
from tests.graph.workers.lessons import lessons
from tests.support import CHECKOUT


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
def model_files(downloads, default_annotator, tmp_path_factory):
    """A folder of small models, trained by the real libraries in their real environments."""
    folder = tmp_path_factory.mktemp("taught")
    sample = read_procedures(PACKAGE / "corpus" / "sample" / "train.jsonl")
    annotations = default_annotator.annotate(procedure.sentences for procedure in sample)
    (folder / "lessons.json").write_text(json.dumps(lessons(annotations)))
    for environment in (FLAIR, ALLENNLP):
        if not is_staged(environment.folder(downloads)):
            build_environment(environment, downloads)
        script = CHECKOUT / "tests" / "graph" / "workers" / f"teach_{environment.library}.py"
        subprocess.run([environment.python(downloads), "-I", script], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def taught(model_files, spacy_model):
    return AnnotatorConfig(
        tagger="flair",
        frames="allennlp",
        coreference="allennlp",
        spacy_model=spacy_model,
        flair_model=str(model_files / "pos.pt"),
        frames_model=str(model_files / "roles.tar.gz"),
        coreference_model=str(model_files / "coreference.tar.gz"),
    )


@pytest.fixture(scope="session")
def staged(taught, downloads, tmp_path_factory):
    """A models folder of this session's own, which borrows the big environments."""
    models = tmp_path_factory.mktemp("models")
    (models / "annotators").mkdir()
    for environment in (FLAIR, ALLENNLP):
        environment.folder(models).symlink_to(environment.folder(downloads))
    stage_workers(taught, models)
    return models
