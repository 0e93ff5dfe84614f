"""The layout of a workspace and of a run folder."""

from dataclasses import dataclass
from pathlib import Path

from real_hpc.errors import InputError

PACKAGE = Path(__file__).resolve().parent.parent
MAX_NAME_BYTES = 200
MODEL_RECORD = "model.json"


def shipped(folder: str) -> Path:
    """`slurm`, `sweeps` or `preprocess_jobs`: inside an installed package, beside a checkout's."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def checked_name(name: str) -> str:
    """`name`, if it can be one folder's name."""
    if name[:1] in ("", ".") or "/" in name or not name.isprintable():
        raise InputError(
            f"{name!r} cannot name a folder: use printable characters, "
            "without a slash or a leading dot."
        )
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"The name {name[:40]!r}... is too long: use {MAX_NAME_BYTES} bytes.")
    return name


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def provenance(self) -> Path:
        return self.path / "provenance.json"

    @property
    def jobs(self) -> Path:
        return self.path / "jobs.json"

    @property
    def outcome(self) -> Path:
        return self.path / "outcome.json"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.jsonl"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def model(self) -> Path:
        return self.path / "model"

    @property
    def scores(self) -> Path:
        return self.path / "scores.json"

    @property
    def lock(self) -> Path:
        return self.path / ".lock"

    def predictions(self, split: str) -> Path:
        return self.path / "predictions" / f"{split}.tsv"

    def answers(self, split: str) -> Path:
        """The scored procedures with their gold tracks, so that a report needs only this folder."""
        return self.path / "answers" / f"{split}.jsonl"


@dataclass(frozen=True)
class Workspace:
    root: Path

    def __post_init__(self) -> None:
        # Jobs start in other folders than the command that submitted them.
        object.__setattr__(self, "root", self.root.expanduser().absolute())

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def shards(self) -> Path:
        return self.root / "shards"

    @property
    def features(self) -> Path:
        return self.root / "features"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def sweeps(self) -> Path:
        return self.root / "sweeps"

    def run(self, name: str) -> RunFolder:
        return RunFolder(self.runs / checked_name(name))

    def sweep(self, name: str) -> Path:
        return self.sweeps / checked_name(name)
