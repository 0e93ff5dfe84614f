"""The default annotator: spaCy's tags and parse, with our own frames and pronoun links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.tokens import Doc

from real_hpc.errors import InputError
from real_hpc.graph.annotation import Annotation, Word
from real_hpc.graph.frames import find_frames
from real_hpc.graph.imperatives import find_imperatives
from real_hpc.graph.lexicon import Lexicon
from real_hpc.graph.parse import Parse
from real_hpc.graph.pronouns import link_pronouns
from real_hpc.graph.repair import repair_tags

UNUSED_COMPONENTS = ("ner", "senter")
BATCH_SIZE = 32

_SUBJECT = "You "
# Characters that nobody sees, and that would spoil the word beside them.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2060\ufeff\ud800-\udfff]")
# Recipes spells its brackets as the Penn Treebank does.
_BRACKET = re.compile("-([lr])[rsc]b-")


class _Layout(NamedTuple):
    """Which tokens of a document are the procedure's own words, and where in `text` they lie."""

    text: str
    is_word: NDArray[np.bool_]
    starts: list[int]
    ends: list[int]
    sentences: list[range]
    commands: list[bool]


class SpacyAnnotator:
    def __init__(self, folder: Path, link_pronouns: bool = True) -> None:
        try:
            self.nlp = spacy.load(folder, exclude=UNUSED_COMPONENTS)
            lookups = self.nlp.get_pipe("lemmatizer").lookups
            self.nlp.get_pipe("parser")
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"{folder} is no spaCy model with a tagger, a parser and a lemmatizer. Name one in "
                "data.annotator.spacy_model, or delete the folder and run `real-hpc fetch` again."
            ) from error
        self._lexicon = Lexicon(lookups.get_table("lemma_index", {}))
        self._link_pronouns = link_pronouns

    def annotate(self, procedures: Iterable[Sequence[str]]) -> Iterator[Annotation]:
        tokenized = map(self._tokenize, procedures)
        for doc, layout in self.nlp.pipe(tokenized, as_tuples=True, batch_size=BATCH_SIZE):
            parse = _read(doc, layout)
            repair_tags(parse, layout.commands, self._lexicon)
            clusters = link_pronouns(parse) if self._link_pronouns else []
            yield Annotation(parse.words, find_frames(parse), clusters)

    def close(self) -> None:
        """It starts no process."""

    def _tokenize(self, sentences: Sequence[str]) -> tuple[Doc, _Layout]:
        """A document with the given sentences, no white-space tokens and a subject for commands."""
        clean = [_cleaned(sentence) for sentence in sentences]
        commands = find_imperatives(clean, self._lexicon)
        shown = [_SUBJECT * is_one + each for is_one, each in zip(commands, clean, strict=True)]
        doc = self.nlp.tokenizer(" ".join(shown))
        tokens = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).astype(np.int64).reshape(-1, 3)
        if tokens[:, 2].any():
            doc = Doc(doc.vocab, words=[token.text for token in doc if not token.is_space])
            tokens = tokens[tokens[:, 2] == 0]

        bounds = list(accumulate((len(each) + 1 for each in shown), initial=0))
        firsts = np.searchsorted(tokens[:, 0], bounds)
        starts_sentence = np.full(len(doc) + 1, -1)
        starts_sentence[firsts] = 1
        if len(doc):
            doc.from_array(["SENT_START"], starts_sentence[:-1].astype(np.uint64))

        is_word = np.ones(len(doc), bool)
        is_word[firsts[:-1][np.array(commands, bool)]] = False
        starts = (tokens[:, 0] - len(_SUBJECT) * np.cumsum(~is_word))[is_word]
        ends = starts + tokens[is_word, 1]
        firsts -= list(accumulate(commands, initial=0))
        ranges = [range(*pair) for pair in pairwise(firsts.tolist())]
        text = " ".join(clean)
        return doc, _Layout(text, is_word, starts.tolist(), ends.tolist(), ranges, commands)


def _cleaned(sentence: str) -> str:
    """Of the same length, so that offsets hold."""
    visible = _INVISIBLE.sub(" ", sentence)
    return _BRACKET.sub(lambda found: "  (  " if found[1] == "l" else "  )  ", visible)


def _read(doc: Doc, layout: _Layout) -> Parse:
    text, is_word, starts, ends, sentences, _ = layout
    columns = doc.to_array(["LEMMA", "POS", "TAG", "DEP", "HEAD"]).reshape(-1, 5)[is_word].T
    name = doc.vocab.strings.__getitem__
    lemmas, parts, tags, relations = (list(map(name, row)) for row in columns[:4].tolist())
    words = [
        Word(text[starts[i] : ends[i]], lemmas[i].lower(), parts[i], starts[i], ends[i], step)
        for step, sentence in enumerate(sentences)
        for i in sentence
    ]
    head_tokens = np.flatnonzero(is_word) + columns[4].astype(np.int64)
    # A word under an inserted subject becomes a root.
    heads = np.where(is_word[head_tokens], np.cumsum(is_word)[head_tokens] - 1, range(len(words)))
    return Parse(words, tags, heads.tolist(), relations, sentences)
