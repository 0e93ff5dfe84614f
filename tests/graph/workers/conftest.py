import json
import os
import subprocess

import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.config.loading import load_config, save_config, with_changes
from real_hpc.corpus.reading import read_procedures
from real_hpc.graph.workers.backends import ALLENNLP, FLAIR, is_staged
from real_hpc.stages.annotator_environments import build_environment
from real_hpc.workspace.paths import PACKAGE
from tests.graph.workers.lessons import lessons
from tests.support import CHECKOUT, real_hpc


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
def config_file(taught, tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "workers.yaml"
    save_config(with_changes(load_config(str(tiny)), {"data.annotator": taught.model_dump()}), path)
    return path


@pytest.fixture(scope="session")
def staged(config_file, downloads, tmp_path_factory):
    """A models folder that `fetch` has filled. It borrows the big environments."""
    models = tmp_path_factory.mktemp("models")
    (models / "annotators").mkdir()
    for environment in (FLAIR, ALLENNLP):
        environment.folder(models).symlink_to(environment.folder(downloads))
    real_hpc("fetch", config_file, "--workspace", models, env=os.environ | {"HF_HOME": str(models)})
    return models
