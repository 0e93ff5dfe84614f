"""Mends the tags that cost the graph most: a lost noun, and a sentence's main verb."""

from collections.abc import Sequence

from real_hpc.graph.lexicon import Lexicon
from real_hpc.graph.parse import NOUNS, Parse

_FINITE_TAGS = frozenset({"VB", "VBP", "VBZ", "VBD", "MD"})
_PARTICIPLES = frozenset({"VBG", "VBN", "VBD"})
_MAY_BE_A_NOUN = frozenset({"ADJ", "ADV", "VERB", "INTJ", "X"})
_MAY_BE_THE_VERB = NOUNS | {"ADJ", "VERB"}
_ENDING_A_SUBJECT = NOUNS | {"ADJ", "ADV", "PRON"}
_AFTER_A_COMMANDS_VERB = frozenset({"ADP", "PART", "DET"})
_NOUN_RELATIONS = frozenset({"pobj", "dobj", "nsubj", "nsubjpass"})


def repair_tags(parse: Parse, commands: Sequence[bool], lexicon: Lexicon) -> None:
    """`commands` says of each sentence whether it is one."""
    words = parse.words
    for index, word in enumerate(words):
        if word.pos in _MAY_BE_A_NOUN and _is_noun(parse, index, lexicon):
            words[index] = word._replace(pos="NOUN")
            parse.tags[index] = "NN"
    for sentence, is_command in zip(parse.sentences, commands, strict=True):
        if is_command and _has_lost_its_verb(parse, sentence):
            _make_main_verb(parse, sentence.start, sentence)
        elif sentence and _FINITE_TAGS.isdisjoint(parse.tags[sentence.start : sentence.stop]):
            verb = _likeliest_verb(parse, sentence, lexicon)
            if verb is not None:
                _make_main_verb(parse, verb, sentence)


def _has_lost_its_verb(parse: Parse, command: range) -> bool:
    """As in "brown meat" and in "season with salt"."""
    first = command.start
    if parse.words[first].pos == "VERB":
        return parse.relations[first] == "amod"
    return len(command) > 1 and parse.words[first + 1].pos in _AFTER_A_COMMANDS_VERB


def _make_main_verb(parse: Parse, verb: int, sentence: range) -> None:
    parse.words[verb] = parse.words[verb]._replace(pos="VERB")
    parse.heads[verb], parse.relations[verb] = verb, "ROOT"
    if verb > sentence.start and parse.relations[verb - 1] == "compound":
        parse.heads[verb - 1], parse.relations[verb - 1] = verb, "nsubj"


def _is_noun(parse: Parse, index: int, lexicon: Lexicon) -> bool:
    word = parse.words[index]
    text = word.text.lower()
    if len(text) < 3 or text not in lexicon.nouns:
        return False
    if text in lexicon.only_nouns and word.lemma not in lexicon.verbs:
        return True
    if parse.tags[index] in _PARTICIPLES:
        return False
    if word.pos == "VERB" and index and parse.words[index - 1].lemma in ("a", "an", "the"):
        return True
    return parse.relations[index] in _NOUN_RELATIONS


def _likeliest_verb(parse: Parse, sentence: range, lexicon: Lexicon) -> int | None:
    """The "hatch" of "The frog eggs hatch", where "frog" and "eggs" could be verbs too."""
    words = parse.words
    best, best_score = None, 0
    may_be_plural = False
    # "Into the air sacs." goes on from the sentence before.
    lacks_a_subject = words[sentence.start].pos in ("ADP", "CCONJ", "VERB")
    for index in sentence:
        word, text = words[index], words[index].text.lower()
        is_first = index == sentence.start
        verb = lexicon.verb_of(text)
        if verb is None and text in lexicon.verbs and (is_first or may_be_plural):
            verb = text
        may_be_plural |= word.pos == "CCONJ" or parse.tags[index] in ("NNS", "NNPS", "PRP")
        if verb is None or word.pos not in _MAY_BE_THE_VERB:
            continue
        if is_first:
            score = 1
        elif lacks_a_subject and parse.relations[index] in ("pobj", "dobj", "conj"):
            continue
        elif words[index - 1].pos in _ENDING_A_SUBJECT:
            ends_a_phrase = index + 1 == sentence.stop or words[index + 1].pos not in NOUNS
            score = 2 + ends_a_phrase - 2 * (words[index - 1].pos == "ADJ")
        else:
            continue
        score += 3 * (verb not in lexicon.nouns)
        if score > best_score:
            best, best_score = index, score
    return best
