"""Run in the flair environment, in a folder with lessons.json: trains small taggers."""

import json
from pathlib import Path

import flair
import torch
from flair.data import Corpus, Sentence
from flair.embeddings import OneHotEmbeddings
from flair.models import SequenceTagger

flair.set_seed(0)
sentences = []
for words, tags in json.loads(Path("lessons.json").read_text())["tags"]:
    sentences.append(Sentence(words))
    for token, tag in zip(sentences[-1], tags, strict=True):
        token.add_label("pos", tag)
        token.add_label("length", f"LENGTH{len(token.text)}")
corpus = Corpus(sentences, sample_missing_splits=False)

for label, epochs in (("pos", 25), ("length", 0)):
    embeddings = OneHotEmbeddings.from_corpus(corpus, min_freq=0, embedding_length=32)
    tags = corpus.make_label_dictionary(label, add_unk=False)
    tagger = SequenceTagger(embeddings, tags, label, hidden_size=16, locked_dropout=0.0)
    optimizer = torch.optim.Adam(tagger.parameters(), lr=0.02)
    for _ in range(epochs):
        for start in range(0, len(sentences), 64):
            batch = sentences[start : start + 64]
            optimizer.zero_grad()
            tagger.forward_loss(batch)[0].backward()
            optimizer.step()
            for sentence in batch:
                sentence.clear_embeddings()
    tagger.save(f"{label}.pt")
