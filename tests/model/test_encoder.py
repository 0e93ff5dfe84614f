import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.config.experiment import EncoderConfig
from real_hpc.errors import InputError
from real_hpc.model.encoder import Encoder, open_tokenizer
from real_hpc.model.tokens import cover


@pytest.fixture
def folder(tiny):
    return tiny.parent / "encoder"


@given(st.integers(0, 3000), st.integers(14, 510))
def test_every_token_is_read_with_context_on_both_sides(length, room):
    starts, chosen = cover(length, room)
    tokens = np.arange(length)
    before, after = tokens - starts[chosen], starts[chosen] + room - 1 - tokens
    assert (before >= np.minimum(tokens, room // 8)).all()
    assert (after >= np.minimum(length - 1 - tokens, room // 8)).all()
    assert len(starts) <= 1 + 2 * length / room


def test_a_long_text_is_never_cut(folder):
    tokenizer = open_tokenizer(folder, EncoderConfig())
    long, short = tokenizer.tokenize(["Pour water into the kettle. " * 90, "Water."])
    windows = tokenizer.windows([long, short])
    assert windows.ids.shape[1] == 128 < len(long.ids)
    for tokens, sources in zip([long, short], windows.sources, strict=True):
        assert windows.ids.flatten()[sources[: len(tokens.ids)]].tolist() == tokens.ids


def test_text_that_looks_like_a_special_token_is_text(folder):
    (tokens,) = open_tokenizer(folder, EncoderConfig()).tokenize(["a [SEP] b [CLS] [MASK] [PAD]"])
    assert not {0, 2, 3, 4} & set(tokens.ids)


@pytest.mark.parametrize(
    "architecture",
    [
        transformers.T5Config(d_model=16, d_kv=4, d_ff=16, num_layers=2, num_heads=2),
        transformers.RobertaConfig(hidden_size=16, num_hidden_layers=2, num_attention_heads=2),
        transformers.DistilBertConfig(dim=16, n_layers=2, n_heads=2, hidden_dim=16),
    ],
    ids=lambda architecture: architecture.model_type,
)
def test_other_families_load_and_give_every_parameter_a_gradient(architecture, folder, tmp_path):
    transformers.AutoModel.from_config(architecture).save_pretrained(tmp_path)
    settings = EncoderConfig(layers=(1, 2))
    encoder, tokenizer = Encoder(tmp_path, settings), open_tokenizer(folder, EncoderConfig())
    (tokens,) = tokenizer.tokenize(["Water flows."])
    vectors = encoder(tokenizer.windows([tokens]))
    assert vectors.shape == (1, len(tokens.ids), 16)
    vectors.sum().backward()
    assert all(parameter.grad is not None for parameter in encoder.parameters())


def test_pickled_weights_are_never_loaded(folder, tmp_path):
    (tmp_path / "config.json").write_bytes((folder / "config.json").read_bytes())
    torch.save(Encoder(folder, EncoderConfig()).state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="no usable encoder"):
        Encoder(tmp_path, EncoderConfig())


def test_a_layer_that_is_not_there_is_refused(folder):
    with pytest.raises(InputError, match="has layers 0 to 1"):
        open_tokenizer(folder, EncoderConfig(layers=(12,)))
