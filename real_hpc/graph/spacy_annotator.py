"""The default annotator: spaCy's tags and parse, with our own frames and pronoun links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc

from real_hpc.errors import InputError
from real_hpc.graph.annotation import Annotation, Word
from real_hpc.graph.frames import find_frames
from real_hpc.graph.parse import Parse
from real_hpc.graph.pronouns import link_pronouns
from real_hpc.graph.verbs import VerbRepair

UNUSED_COMPONENTS = ("ner", "senter")
BATCH_SIZE = 32

# Characters that nobody sees, and that would spoil the word beside them.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2060\ufeff\ud800-\udfff]")

# The text, its words' starts and ends, and the index of each sentence's first word.
_Layout = tuple[str, list[int], list[int], list[int]]


class SpacyAnnotator:
    def __init__(self, folder: Path, link_pronouns: bool = True) -> None:
        try:
            self.nlp = spacy.load(folder, exclude=UNUSED_COMPONENTS)
            lexicon = self.nlp.get_pipe("lemmatizer").lookups
            self.nlp.get_pipe("parser")
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"{folder} is no spaCy model with a tagger, a parser and a lemmatizer. Name one in "
                "data.annotator.spacy_model, or delete the folder and run `real-hpc fetch` again."
            ) from error
        self._repair = VerbRepair(lexicon.get_table("lemma_index", {}).get("verb", ()))
        self._link_pronouns = link_pronouns

    def annotate(self, procedures: Iterable[Sequence[str]]) -> Iterator[Annotation]:
        tokenized = map(self._tokenize, procedures)
        for doc, layout in self.nlp.pipe(tokenized, as_tuples=True, batch_size=BATCH_SIZE):
            parse = self._read(doc, layout)
            self._repair(parse)
            clusters = link_pronouns(parse) if self._link_pronouns else []
            yield Annotation(parse.words, find_frames(parse), clusters)

    def close(self) -> None:
        """It starts no process."""

    def _tokenize(self, sentences: Sequence[str]) -> tuple[Doc, _Layout]:
        """A document without white-space tokens, whose sentences are the given ones."""
        text = " ".join(sentences)
        doc = self.nlp.tokenizer(_INVISIBLE.sub(" ", text))
        tokens = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).astype(np.int64).reshape(-1, 3)
        if tokens[:, 2].any():
            doc = Doc(doc.vocab, words=[token.text for token in doc if not token.is_space])
            tokens = tokens[tokens[:, 2] == 0]
        starts = tokens[:, 0]
        sentence_starts = list(accumulate((len(each) + 1 for each in sentences), initial=0))
        firsts = np.searchsorted(starts, sentence_starts)
        boundaries = np.full(len(doc) + 1, -1)
        boundaries[firsts] = 1
        if len(doc):
            doc.from_array(["SENT_START"], boundaries[:-1].astype(np.uint64))
        return doc, (text, starts.tolist(), (starts + tokens[:, 1]).tolist(), firsts.tolist())

    def _read(self, doc: Doc, layout: _Layout) -> Parse:
        text, starts, ends, firsts = layout
        sentences = [range(*pair) for pair in pairwise(firsts)]
        columns = doc.to_array(["LEMMA", "POS", "TAG", "DEP", "HEAD"]).reshape(-1, 5).T
        name = self.nlp.vocab.strings.__getitem__
        lemmas, parts, tags, relations = (list(map(name, row)) for row in columns[:4].tolist())
        words = [
            Word(text[starts[i] : ends[i]], lemmas[i].lower(), parts[i], starts[i], ends[i], step)
            for step, sentence in enumerate(sentences)
            for i in sentence
        ]
        heads = (columns[4].astype(np.int64) + np.arange(len(doc))).tolist()
        return Parse(words, tags, heads, relations, sentences)
