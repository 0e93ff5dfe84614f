"""Where staged data and models are found. Nothing here touches the network."""

import os
from functools import cache
from pathlib import Path

from real_hpc.config.experiment import AnnotatorConfig, Config, EncoderConfig
from real_hpc.errors import InputError
from real_hpc.scoring.sentence_gold import FILES as SENTENCE_GOLD_FILES
from real_hpc.workspace.fingerprint import file_digest, fingerprint
from real_hpc.workspace.paths import PACKAGE, Workspace
from real_hpc.workspace.records import Record, read_record

SPLITS = ("train", "dev", "test")
DATA_RECORD = "staged.json"
_PINNED_REVISIONS = {
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def split_files(config: Config, workspace: Workspace) -> dict[str, Path]:
    """What `read_procedures` takes, for each split."""
    data = config.data
    if data.corpus is None:
        return {split: path for split in SPLITS if (path := getattr(data, split))}
    if data.corpus == "sample":
        return {split: PACKAGE / "corpus" / "sample" / f"{split}.jsonl" for split in SPLITS}
    return splits_in(workspace.data / data.corpus, data.corpus)


def splits_in(folder: Path, corpus: str) -> dict[str, Path]:
    if corpus == "recipes":
        return {split: folder / f"{split}.json" for split in SPLITS}
    # Only the grids have the prompts, and keep apart a participant that is listed twice.
    grids = {split: folder / f"grids.v1.{split}.json" for split in SPLITS}
    return {split: path if path.exists() else folder / split for split, path in grids.items()}


def sentence_gold(config: Config, workspace: Workspace) -> Path | None:
    return staged_sentence_gold(workspace) if config.data.corpus == "propara" else None


def staged_sentence_gold(workspace: Workspace) -> Path | None:
    folder = workspace.data / "propara"
    return folder if all((folder / name).is_file() for name in SENTENCE_GOLD_FILES) else None


def data_is_staged(config: Config, workspace: Workspace) -> bool:
    corpus = config.data.corpus
    return corpus in (None, "sample") or bool(_complete(workspace.data / str(corpus) / DATA_RECORD))


def data_differs_from_published(config: Config, workspace: Workspace) -> bool:
    if config.data.corpus in (None, "sample"):
        return False
    return bool(read_record(workspace.data / str(config.data.corpus) / DATA_RECORD)["differing"])


def models_folder(workspace: Workspace) -> Path:
    cache_home = os.environ.get("HF_HOME")
    return Path(cache_home).expanduser().absolute() if cache_home else workspace.models


def spacy_folder(annotator: AnnotatorConfig, workspace: Workspace) -> Path:
    given = Path(annotator.spacy_model).expanduser()
    return given if given.is_dir() else models_folder(workspace) / "spacy" / given


def is_local(encoder: EncoderConfig) -> bool:
    return encoder.name.startswith(("/", ".", "~"))


def wanted_revision(encoder: EncoderConfig) -> str | None:
    return encoder.revision or _PINNED_REVISIONS.get(encoder.name)


def encoder_record(encoder: EncoderConfig, workspace: Workspace) -> Path:
    """It holds the commit that was fetched, so that a moving branch cannot change a run."""
    return models_folder(workspace) / f"encoder-{_request(encoder)}.json"


def encoder_is_staged(encoder: EncoderConfig, workspace: Workspace) -> bool:
    if is_local(encoder):
        return bool(_local_folder(encoder))
    return bool(_complete(encoder_record(encoder, workspace)))


def encoder_folder(encoder: EncoderConfig, workspace: Workspace) -> Path:
    """A local folder for `from_pretrained`."""
    if is_local(encoder):
        return _local_folder(encoder)
    return models_folder(workspace) / _staged_encoder(encoder, workspace)["folder"]


def encoder_identity(encoder: EncoderConfig, workspace: Workspace) -> str:
    if not is_local(encoder):
        return f"{encoder.name}@{_staged_encoder(encoder, workspace)['revision']}"
    files = sorted(path for path in _local_folder(encoder).iterdir() if path.is_file())
    return "local@" + fingerprint([(f.name, _digest(f, f.stat().st_mtime_ns)) for f in files])


def _request(encoder: EncoderConfig) -> str:
    return fingerprint(encoder.name, wanted_revision(encoder))


@cache
def _digest(path: Path, _modified: int) -> str:
    return file_digest(path)


def _local_folder(encoder: EncoderConfig) -> Path:
    folder = Path(encoder.name).expanduser()
    if not (folder / "config.json").is_file():
        raise InputError(
            f"encoder.name: {folder} has no config.json. "
            "Name a folder that `save_pretrained` wrote, or a model on the Hugging Face Hub."
        )
    return folder


def _staged_encoder(encoder: EncoderConfig, workspace: Workspace) -> Record:
    if record := _complete(encoder_record(encoder, workspace)):
        return record
    raise InputError(f"The encoder {encoder.name} is not staged. Run `real-hpc fetch` first.")


def _complete(path: Path) -> Record | None:
    """The record, if its files are all still there: sites purge scratch space and caches."""
    if not path.is_file():
        return None
    record = read_record(path)
    folder = path.parent / record.get("folder", "")
    return record if all((folder / name).is_file() for name in record["files"]) else None
