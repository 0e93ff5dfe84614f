"""What runs inside a worker: `python program.py JOB SOCKET`, in the folder of a staged model.

It answers each line, a JSON list of items, with a list of as many results. Its environment has
neither real_hpc nor always Python 3.11, so this file stands alone and keeps to Python 3.10.
"""

import json
import socket
import sys
from collections.abc import Callable
from typing import Any

FLAIR_FILE = "tagger.pt"
BATCH_SIZE = 32

Answer = Callable[[list[Any]], list[Any]]


def serve(answer: Answer, descriptor: int) -> None:
    """Returns when the parent closes its end, or dies."""
    with socket.socket(fileno=descriptor) as channel, channel.makefile("rb") as requests:
        for request in requests:
            channel.sendall(json.dumps(answer(json.loads(request))).encode() + b"\n")


def load_tagger() -> Answer:
    """An item is a sentence's words, and its result their tags."""
    from flair.data import Sentence
    from flair.models import SequenceTagger

    tagger = SequenceTagger.load(FLAIR_FILE)

    def tag(items: list[list[str]]) -> list[list[str]]:
        sentences = [Sentence(words) for words in items]
        for sentence in sentences:
            # Otherwise a sentence of another procedure can become its context.
            Sentence.set_context_for_sentences([sentence])
        tagger.predict(sentences, BATCH_SIZE, label_name="tag", force_token_predictions=True)
        return [[token.get_label("tag").value for token in sentence] for sentence in sentences]

    return tag


def load_role_labeller() -> Answer:
    """An item is words and the index of a verb among them, and its result their BIO tags."""
    import allennlp_models.structured_prediction  # noqa: F401 (registers the model)
    from allennlp.data import Token

    # AllenNLP's predictors would tokenize and find verbs anew, with a spaCy model of their own.
    reader, model = _load_archive()

    def fitting(words: list[str], verb: int) -> range:
        if reader.bert_tokenizer is None:
            return range(len(words))
        pieces = reader.bert_tokenizer.wordpiece_tokenizer.tokenize
        sizes = [len(pieces(word.lower() if reader.lowercase_input else word)) for word in words]
        return window_around(verb, sizes, model.bert_model.config.max_position_embeddings - 2)

    def label(items: list[tuple[list[str], int]]) -> list[list[str]]:
        windows = [fitting(words, verb) for words, verb in items]
        instances = [
            reader.text_to_instance([Token(words[n]) for n in kept], [int(n == verb) for n in kept])
            for (words, verb), kept in zip(items, windows, strict=True)
        ]
        outputs = []
        for start in range(0, len(instances), BATCH_SIZE):
            outputs += model.forward_on_instances(instances[start : start + BATCH_SIZE])
        return [
            ["O"] * kept.start + output["tags"] + ["O"] * (len(words) - kept.stop)
            for (words, _), kept, output in zip(items, windows, outputs, strict=True)
        ]

    return label


def load_resolver() -> Answer:
    """An item is a list of sentences, and its result clusters of [first word, last word]."""
    import allennlp_models.coref  # noqa: F401 (registers the model)

    reader, model = _load_archive()

    def resolve(sentences: list[list[str]]) -> Any:
        # The model crashes when it keeps fewer than two spans, and one word has only one.
        if sum(map(len, sentences)) * min(model._spans_per_word, 1) < 2:
            return []
        return model.forward_on_instance(reader.text_to_instance(sentences))["clusters"]

    # One passage a pass: padding changes how many spans are kept, and so the clusters.
    return lambda passages: [resolve(sentences) for sentences in passages]


def window_around(centre: int, sizes: list[int], room: int) -> range:
    """Drops the words farthest from `centre` until their sizes fit into `room`."""
    start, stop, total = 0, len(sizes), sum(sizes)
    while total > room and stop - start > 1:
        if centre - start >= stop - 1 - centre:
            total -= sizes[start]
            start += 1
        else:
            stop -= 1
            total -= sizes[stop]
    return range(start, stop)


def _load_archive() -> tuple[Any, Any]:
    from allennlp.models.archival import load_archive

    archive = load_archive(".")
    return archive.validation_dataset_reader, archive.model.eval()


if __name__ == "__main__":
    loaders = {"tags": load_tagger, "frames": load_role_labeller, "clusters": load_resolver}
    serve(loaders[sys.argv[1]](), int(sys.argv[2]))
