"""The pretrained transformer of section 3.2, which reads each paragraph once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn import functional

from real_hpc.config.experiment import EncoderConfig
from real_hpc.errors import InputError
from real_hpc.model.tokens import Tokenizer, Windows

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Encoder(nn.Module):
    def __init__(self, folder: Path, settings: EncoderConfig) -> None:
        super().__init__()
        self.settings = settings
        with _reading(folder):
            self.transformer = _load_transformer(folder)
        self.requires_grad_(not settings.frozen)

    def forward(self, windows: Windows) -> Tensor:
        """Token vectors [B, L, H]: the mean of the chosen layers."""
        device = self.transformer.device
        output = self.transformer(
            input_ids=windows.ids.to(device),
            attention_mask=windows.mask.to(device),
            output_hidden_states=self.settings.layers != (-1,),
        )
        states = output.hidden_states or [output.last_hidden_state]
        layers = [states[layer].float() for layer in self.settings.layers]
        if self.settings.frozen or len(layers) > 1:
            # T5's layers differ in scale by orders of magnitude.
            layers = [functional.layer_norm(layer, layer.shape[-1:]) for layer in layers]
        vectors = torch.stack(layers).mean(0).flatten(0, 1)
        vectors = functional.embedding(windows.sources.to(device), vectors)
        # Rounded as the feature cache rounds, so that a saved model predicts what was scored.
        return vectors.half().float() if self.settings.frozen else vectors

    def add_adapters(self) -> None:
        import peft

        rank = self.settings.adapter_rank
        lora = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        self.transformer = peft.get_peft_model(self.transformer, lora)

    def merge_adapters(self) -> None:
        """A saved model then holds a plain encoder, which predicts at no extra cost."""
        self.transformer = self.transformer.merge_and_unload()

    def switch_dropout_off(self) -> None:
        # Some attention layers keep their rate as a number and look only at this flag.
        self.transformer.eval()


def open_tokenizer(folder: Path, settings: EncoderConfig) -> Tokenizer:
    positions = getattr(read_architecture(folder, settings), "max_position_embeddings", None)
    with _reading(folder):
        return Tokenizer(folder, min(settings.window, positions or settings.window))


def read_architecture(folder: Path, settings: EncoderConfig) -> transformers.PretrainedConfig:
    with _reading(folder):
        architecture = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    depth = architecture.num_hidden_layers
    if any(not -depth - 1 <= layer <= depth for layer in settings.layers):
        raise InputError(f"encoder.layers: {settings.name} has layers 0 to {depth}. Choose those.")
    return architecture


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    # transformers would take a folder that is not there for a name, and ask the network.
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder} holds no encoder. Copy or fetch it again.")
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder} holds no usable encoder ({error}). Copy it again.") from error


def _load_transformer(folder: Path) -> transformers.PreTrainedModel:
    architecture = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    # For T5 and its kin this leaves the decoder on disk.
    has_text_encoder = type(architecture) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
    loader = transformers.AutoModelForTextEncoding if has_text_encoder else transformers.AutoModel
    transformer = loader.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
    )
    if getattr(transformer, "pooler", None) is not None:
        # ZeRO fails on parameters that get no gradient.
        transformer.pooler = None
    return transformer
