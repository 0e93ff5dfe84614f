"""Stage an encoder from the Hugging Face Hub, and a spaCy model from conda-forge."""

import asyncio
from pathlib import Path

from real_hpc.config.experiment import EncoderConfig
from real_hpc.errors import InputError, JobError
from real_hpc.stages.staging import encoder_record, models_folder, wanted_revision
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.publish import publishing, remove_drafts
from real_hpc.workspace.records import read_record, write_record

# Neither code nor pickles, and no second copy of the weights in another format.
_ENCODER_FILES = [
    "config.json",
    "model.safetensors",
    "model.safetensors.index.json",
    "model-*-of-*.safetensors",
    "tokenizer*.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "*.model",
]
_SPACY_VERSION = "3.8.0"


def stage_encoder(encoder: EncoderConfig, workspace: Workspace) -> None:
    from huggingface_hub import errors, snapshot_download

    models, record = models_folder(workspace), encoder_record(encoder, workspace)
    revision = read_record(record)["revision"] if record.exists() else wanted_revision(encoder)
    unknown = (errors.RepositoryNotFoundError, errors.RevisionNotFoundError)
    try:
        snapshot = snapshot_download(
            encoder.name,
            revision=revision,
            cache_dir=models / "hub",
            allow_patterns=_ENCODER_FILES,
            ignore_patterns=["*/*"],
        )
    except (*unknown, errors.HFValidationError) as error:
        raise InputError(
            f"encoder.name: {encoder.name} is neither a folder with a config.json nor a model that "
            f"the Hugging Face Hub offers you at revision {revision or 'main'}. Check both."
        ) from error
    except Exception as error:  # The Hub's client passes on whatever its transports raise.
        raise JobError(f"Could not download {encoder.name}: {_first_line(error)}") from error
    folder = Path(snapshot)
    files = sorted({path.name for pattern in _ENCODER_FILES for path in folder.glob(pattern)})
    if "config.json" not in files or not any(name.endswith(".safetensors") for name in files):
        raise InputError(
            f"encoder.name: {encoder.name} lacks a config.json or safetensors weights. "
            "Load it yourself, write it with `save_pretrained`, and name that folder."
        )
    location = folder.relative_to(models.resolve()).as_posix()
    write_record(
        record, {"name": encoder.name, "revision": folder.name, "folder": location, "files": files}
    )


def stage_spacy(name: str, target: Path) -> None:
    if not name.isidentifier():
        raise InputError(_no_such_model(name))
    remove_drafts(target.parent)
    with publishing(target) as draft:
        scratch = draft.with_name(f".unpacked{draft.name}")
        try:
            is_published = asyncio.run(_unpack(f"spacy-model-{name.lower()}", scratch))
        except Exception as error:  # rattler's errors have no common base.
            raise JobError(f"Could not download {name}: {_first_line(error)}") from error
        if not is_published:
            raise InputError(_no_such_model(name))
        next((scratch / "package").rglob("config.cfg")).parent.rename(draft)
    remove_drafts(target.parent)


async def _unpack(package: str, scratch: Path) -> bool:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    gateway = Gateway(cache_dir=scratch / "index")
    wanted = f"{package}=={_SPACY_VERSION}"
    found = await gateway.query(["conda-forge"], ["noarch"], [wanted], recursive=False)
    if records := [record for channel in found for record in channel]:
        newest = max(records, key=lambda record: record.build_number)
        await download_and_extract(Client(), newest.url, scratch / "package", newest.sha256)
    return bool(records)


def _no_such_model(name: str) -> str:
    return (
        f"data.annotator.spacy_model: {name} is neither a folder nor a spaCy {_SPACY_VERSION} "
        "model on conda-forge. Use one such as en_core_web_sm."
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") + "."
