"""Puts a flair or AllenNLP model into a folder from which it loads without a network."""

import json
import re
import shutil
import tarfile
import zlib
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from real_hpc.errors import InputError, JobError
from real_hpc.graph.workers.backends import FLAIR, Backend
from real_hpc.graph.workers.program import FLAIR_FILE
from real_hpc.workspace.fingerprint import file_digest
from real_hpc.workspace.publish import remove

ALLENNLP_MODELS = "https://storage.googleapis.com/allennlp-public-models"

_FLAIR_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(@[\w.-]+)?")
_ALLENNLP_NAME = re.compile(r"\w[\w.-]*")
_MODEL_TYPES = {"frames": ("srl_bert", "srl"), "clusters": ("coref",)}
_MISSHAPEN = (ValueError, KeyError, TypeError)
_ENCODER_KEYS = ("bert_model", "bert_model_name", "model_name")
_ENCODER_FILES = ["config.json", "vocab.*", "merges.txt", "tokenizer*", "*_tokens*.json"]


def check_source(backend: Backend) -> None:
    is_flair = backend.environment is FLAIR
    is_name = (_FLAIR_NAME if is_flair else _ALLENNLP_NAME).fullmatch(backend.model)
    looks_local = backend.model.endswith((".pt", ".bin", ".gz")) or Path(backend.model).is_dir()
    if not (backend.local_file or _is_address(backend.model) or (is_name and not looks_local)):
        example = "flair/pos-english" if is_flair else "coref-spanbert-large-2021.03.10"
        raise InputError(
            f"data.annotator.{backend.key}: there is no file {backend.model}. "
            f"Give a model's file, its address, or a published name such as {example}."
        )


def put_model(backend: Backend, folder: Path) -> str:
    """Returns the SHA-256 of the model's file."""
    file = backend.local_file or _download(backend, folder / "download")
    digest = file_digest(file)
    if backend.environment is FLAIR:
        shutil.copyfile(file, folder / FLAIR_FILE)
    else:
        settings = _unpack(backend, file, folder)
        _localise_encoders(settings, folder)
        (folder / "config.json").write_text(json.dumps(settings), encoding="utf-8")
    remove(folder / "download")
    return digest


def _is_address(model: str) -> bool:
    return model.startswith(("https://", "http://"))


def _download(backend: Backend, folder: Path) -> Path:
    from rich.console import Console
    from rich.progress import wrap_file

    if backend.environment is FLAIR and not _is_address(backend.model):
        name, _, revision = backend.model.partition("@")
        _from_hub(name, ["pytorch_model.bin"], folder, revision or None)
        return folder / "pytorch_model.bin"
    published = f"{ALLENNLP_MODELS}/{backend.model}.tar.gz"
    address = backend.model if _is_address(backend.model) else published
    folder.mkdir()
    try:
        with urlopen(address, timeout=60) as reply, (folder / "model").open("wb") as file:
            with wrap_file(reply, reply.length or 0, console=Console(stderr=True)) as source:
                shutil.copyfileobj(source, file)
            if reply.length:
                raise OSError(f"the last {reply.length:,} bytes never came")
    except (OSError, HTTPException, ValueError) as error:
        raise JobError(
            f"{address} could not be downloaded: {error}. Check data.annotator.{backend.key} "
            "and the network, or set it to a copy of the file."
        ) from error
    return folder / "model"


def _from_hub(name: str, patterns: list[str], folder: Path, revision: str | None = None) -> None:
    """The first of `patterns` is a file that has to be there."""
    from huggingface_hub import snapshot_download

    advice = "Check the name and the network, or use a local copy."
    try:
        snapshot_download(name, revision=revision, allow_patterns=patterns, local_dir=folder)
    except Exception as error:  # The Hub's client passes on whatever its transports raise.
        reason = str(error).strip().partition("\n")[0]
        raise JobError(f"{name} could not be downloaded: {reason} {advice}") from error
    if not (folder / patterns[0]).is_file():
        raise InputError(f"{name} has no {patterns[0]}. {advice}")


def _unpack(backend: Backend, archive: Path, folder: Path) -> dict[str, Any]:
    """Once here, and not into /tmp by every task. Returns the archive's settings."""
    refusal = f"data.annotator.{backend.key}: {backend.model}"
    try:
        with tarfile.open(archive) as members:
            members.extractall(folder, filter="data")
        settings = json.loads((folder / "config.json").read_bytes())
        kind = settings["model"]["type"]
    except (tarfile.TarError, zlib.error, EOFError, OSError, *_MISSHAPEN) as error:
        raise InputError(
            f"{refusal} could not be unpacked as an AllenNLP archive ({type(error).__name__}: "
            f"{str(error).splitlines()[0]}). Name a whole model.tar.gz."
        ) from error
    if kind not in (expected := _MODEL_TYPES[backend.job]):
        raise InputError(f"{refusal} holds a model of type {kind}. Name a {expected[0]} model.")
    if settings.get("dataset_reader", {}).get("wordpiece_modeling_tokenizer"):
        raise InputError(f"{refusal} marks word pieces. Name a model that marks words.")
    return settings


def _localise_encoders(settings: Any, folder: Path) -> None:
    """Point `settings` at copies of the encoders that they name.

    AllenNLP would download each at every start, with weights that the archive then overwrites.
    """
    if not isinstance(settings, dict):
        return
    for value in settings.values():
        _localise_encoders(value, folder)
    for key in _ENCODER_KEYS:
        if isinstance(name := settings.get(key), str):
            # The name stays in the path, where AllenNLP looks for "uncased".
            settings[key] = f"encoders/{name.replace('/', '--')}"
            _copy_encoder(name, folder / settings[key])
    if isinstance(path := settings.get("bert_model"), str):
        settings["bert_model"] = json.loads((folder / path / "config.json").read_bytes())
    if "token_embedders" in settings:
        for embedder in settings["token_embedders"].values():
            if "model_name" in embedder:
                embedder["load_weights"] = False


def _copy_encoder(name: str, target: Path) -> None:
    if target.exists():
        return
    if (Path(name) / "config.json").is_file():
        target.mkdir(parents=True)
        for file in (file for pattern in _ENCODER_FILES for file in Path(name).glob(pattern)):
            shutil.copyfile(file, target / file.name)
    else:
        _from_hub(name, _ENCODER_FILES, target)
