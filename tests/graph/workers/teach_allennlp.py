"""Run in the AllenNLP environment, in a folder with lessons.json: trains and archives two models.

They are the published SRL-BERT and SpanBERT coreference models in all but size.
"""

import json
from pathlib import Path

import allennlp_models.coref
import allennlp_models.structured_prediction  # noqa: F401
import torch
from allennlp.common import Params
from allennlp.data import Batch, DatasetReader, Token, Vocabulary
from allennlp.models import Model
from allennlp.models.archival import archive_model
from transformers import BertConfig, BertModel

WIDTH = 32
lessons = json.loads(Path("lessons.json").read_text())
encoder = Path("tiny-uncased").resolve()
torch.manual_seed(0)


def write_encoder():
    words = sorted({word.lower() for words, _ in lessons["tags"] for word in words})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, "x", "##x"]
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=WIDTH,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    BertModel(config).save_pretrained(encoder)
    (encoder / "vocab.txt").write_text("\n".join(vocabulary))


def teach(name, config, examples, epochs):
    folder = Path(name)
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    settings = Params.from_file(folder / "config.json")
    reader = DatasetReader.from_params(settings["dataset_reader"])
    instances = [reader.text_to_instance(*example) for example in examples]
    vocabulary = Vocabulary.from_instances(instances)
    model = Model.from_params(vocab=vocabulary, params=settings["model"]).train()
    batches = [Batch(instances[start : start + 32]) for start in range(0, len(instances), 32)]
    for batch in batches:
        batch.index_instances(vocabulary)
    inputs = [batch.as_tensor_dict() for batch in batches]
    optimizer = torch.optim.Adam(model.parameters(), lr=0.003)
    for batch in inputs * epochs:
        optimizer.zero_grad()
        model(**batch)["loss"].backward()
        optimizer.step()
    torch.save(model.state_dict(), folder / "best.th")
    vocabulary.save_to_files(folder / "vocabulary")
    archive_model(folder, archive_path=f"{name}.tar.gz")


def layers(inputs):
    return {"input_dim": inputs, "num_layers": 1, "hidden_dims": 32, "activations": "relu"}


write_encoder()
roles = {
    "dataset_reader": {"type": "srl", "bert_model_name": str(encoder)},
    "model": {"type": "srl_bert", "bert_model": str(encoder)},
}
frames = [
    ([Token(word) for word in words], [int(tag == "B-V") for tag in tags], tags)
    for words, tags in lessons["frames"]
]
teach("roles", roles, frames, epochs=40)

pieces = {"type": "pretrained_transformer_mismatched", "model_name": str(encoder), "max_length": 64}
span_width = 3 * WIDTH + 4
coreference = {
    "dataset_reader": {"type": "coref", "token_indexers": {"tokens": pieces}, "max_span_width": 2},
    "model": {
        "type": "coref",
        "text_field_embedder": {"token_embedders": {"tokens": pieces}},
        "context_layer": {"type": "pass_through", "input_dim": WIDTH},
        "mention_feedforward": layers(span_width),
        "antecedent_feedforward": layers(3 * span_width + 4),
        "feature_size": 4,
        "max_span_width": 2,
        # Every span is kept, or one that starts with a poor score would never be learned.
        "spans_per_word": 2.0,
        "max_antecedents": 50,
        "coarse_to_fine": True,
        "inference_order": 2,
        "lexical_dropout": 0,
    },
}
documents = [
    (sentences, [[tuple(span) for span in cluster] for cluster in clusters])
    for sentences, clusters in lessons["clusters"]
]
teach("coreference", coreference, documents, epochs=80)

# The archives hold every weight, so the encoder's own must not be needed.
(encoder / "pytorch_model.bin").unlink()
