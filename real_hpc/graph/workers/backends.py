"""Which workers a configuration asks for, and where their environments and models are staged."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.workspace.fingerprint import file_digest, fingerprint
from real_hpc.workspace.paths import shipped

Job = Literal["tags", "frames", "clusters"]

# The record that is written last into an environment or a staged model.
STAGED = "staged.json"


@dataclass(frozen=True)
class Environment:
    library: str
    python_version: str

    @property
    def requirements(self) -> Path:
        return shipped("preprocess_jobs") / f"{self.library}-requirements.txt"

    @property
    def identity(self) -> str:
        return f"{self.library}-{fingerprint(self.python_version, file_digest(self.requirements))}"

    def folder(self, models: Path) -> Path:
        return models / "annotators" / self.identity

    def python(self, models: Path) -> Path:
        return self.folder(models) / "bin" / "python"


FLAIR = Environment("flair", "3.11")
ALLENNLP = Environment("allennlp", "3.10")


@dataclass(frozen=True)
class Backend:
    """One job, done by one model in one environment."""

    job: Job
    environment: Environment
    key: str  # the setting that names the model
    model: str

    @property
    def local_file(self) -> Path | None:
        path = Path(self.model).expanduser()
        return path.resolve() if path.is_file() else None

    @property
    def identity(self) -> str:
        source: object = self.model
        if file := self.local_file:
            # Every task asks, and a digest would have each of them read a gigabyte.
            source = (str(file), file.stat().st_size, file.stat().st_mtime_ns)
        return f"{self.job}-{fingerprint(source)}"

    def folder(self, models: Path) -> Path:
        return models / "annotators" / self.identity


def selected_backends(config: AnnotatorConfig) -> list[Backend]:
    """In the order in which they run. A model that is not named is the paper's."""
    backends = []
    if config.tagger == "flair":
        model = config.flair_model or "flair/pos-english"
        backends.append(Backend("tags", FLAIR, "flair_model", model))
    if config.frames == "allennlp":
        model = config.frames_model or "structured-prediction-srl-bert.2020.12.15"
        backends.append(Backend("frames", ALLENNLP, "frames_model", model))
    if config.coreference == "allennlp":
        model = config.coreference_model or "coref-spanbert-large-2021.03.10"
        backends.append(Backend("clusters", ALLENNLP, "coreference_model", model))
    return backends


def worker_identity(config: AnnotatorConfig) -> list[tuple[str, str]]:
    """Changes when a worker's pinned requirements or its model do."""
    return [(each.environment.identity, each.identity) for each in selected_backends(config)]


def is_staged(folder: Path) -> bool:
    return (folder / STAGED).is_file()


def missing_workers(config: AnnotatorConfig, models: Path) -> list[str]:
    """A phrase for each environment and model that `fetch` has yet to stage."""
    needed = {}
    for backend in selected_backends(config):
        environment = backend.environment
        needed[environment.folder(models)] = f"the {environment.library} environment"
        needed[backend.folder(models)] = f"the {environment.library} model {backend.model}"
    return [phrase for folder, phrase in needed.items() if not is_staged(folder)]
