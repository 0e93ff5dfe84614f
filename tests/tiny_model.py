"""A real transformers encoder that is small enough to train inside a test."""

import string

import yaml

WORDS = "the a in into on to of and is are it from with water".split()  # noqa: SIM905
# Overrides that give the tiny config the joint heads.
JOINT = (
    "model.design=joint",
    "model.heads=2",
    *(
        f"model.{key}=false"
        for key in ("residual", "sentence_input", "location_product", "initial_place")
    ),
)


def write_tiny_encoder(folder, window=128):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase
    pieces = [*letters, *(first + second for first in letters for second in letters)]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", ",", *WORDS, *pieces]
    tokens = dict.fromkeys([*tokens, *(f"##{piece}" for piece in pieces)])
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=window,
    )
    BertModel(config).save_pretrained(folder)
    return folder


def write_tiny_config(folder):
    config = {
        "extends": "sample",
        "encoder": {"name": str(write_tiny_encoder(folder / "encoder"))},
        "model": {"width": 16},
        "train": {"epochs": 2, "precision": "fp32", "device": "cpu"},
    }
    (folder / "tiny.yaml").write_text(yaml.safe_dump(config))
    return folder / "tiny.yaml"
