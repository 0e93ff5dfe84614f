"""The model folder: model.json, heads.safetensors, and the encoder as transformers saves it."""

from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from real_hpc.errors import InputError
from real_hpc.model.encoder import Encoder, open_tokenizer, read_architecture
from real_hpc.model.hardware import choose_device
from real_hpc.model.real import Real, new_heads
from real_hpc.model.spec import ENCODER_FOLDER, HEADS_FILE, ModelSpec, read_spec, write_spec
from real_hpc.model.trained import TrainedModel
from real_hpc.shards.features import Features
from real_hpc.workspace.paths import MODEL_RECORD
from real_hpc.workspace.publish import publishing


def new_model(
    spec: ModelSpec, encoder_folder: Path, features: Features | None = None
) -> TrainedModel:
    """Untrained heads on the CPU, over a pretrained encoder or over its cached `features`."""
    heads = new_heads(spec, read_architecture(encoder_folder, spec.encoder).hidden_size)
    encoder = None if features else Encoder(encoder_folder, spec.encoder)
    tokenizer = open_tokenizer(encoder_folder, spec.encoder)
    return TrainedModel(spec, tokenizer, Real(encoder, heads), features)


def save_model(model: TrainedModel, encoder: Encoder, folder: Path) -> None:
    weights = {name: w.cpu().clone() for name, w in model.network.heads.state_dict().items()}
    with publishing(folder) as draft:
        encoder.transformer.save_pretrained(draft / ENCODER_FOLDER)
        model.tokenizer.save(draft / ENCODER_FOLDER)
        safetensors.torch.save_file(weights, draft / HEADS_FILE)
        write_spec(draft, model.spec)
        # safetensors makes its files private, and colleagues share models.
        for path in draft.rglob("*.safetensors"):
            path.chmod(draft.stat().st_mode & 0o666)


def load_model(folder: Path, device: str = "auto") -> TrainedModel:
    spec, target = read_spec(folder), choose_device(device)
    model = new_model(spec, folder / ENCODER_FOLDER)
    load_heads(model, folder)
    model.network.to(target).eval()
    return model


def load_heads(model: TrainedModel, folder: Path) -> None:
    path = folder / HEADS_FILE
    try:
        model.network.heads.load_state_dict(safetensors.torch.load_file(path))
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Copy it again.") from error
    except RuntimeError as error:
        raise InputError(
            f"{path} was trained with another task or other model settings. "
            f"Use those in {folder / MODEL_RECORD}."
        ) from error
