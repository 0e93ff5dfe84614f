"""Links each pronoun to the most salient earlier noun phrase of its number."""

from real_hpc.graph.parse import NOUNS, Parse

_IS_PLURAL = {
    **dict.fromkeys(("it", "its", "itself", "he", "him", "his", "she", "her"), False),
    **dict.fromkeys(("they", "them", "their", "themselves", "these"), True),
}
_SALIENCE = {"nsubj": 3.0, "nsubjpass": 3.0, "dobj": 2.5, "attr": 2.0, "ROOT": 2.0, "pobj": 1.0}
_SALIENCE_OF_A_RESULT = 3.5
_BECOMING = frozenset({"become", "turn", "change", "convert", "transform", "develop"})
_MODIFYING = frozenset({"compound", "amod"})
_FADING_PER_SENTENCE = 1.75
_REACH = 60  # words


def link_pronouns(parse: Parse) -> list[list[range]]:
    """Clusters of a noun phrase and the pronouns that stand for it."""
    antecedents: dict[int, int] = {}
    clusters: dict[int, list[range]] = {}
    for index, word in enumerate(parse.words):
        is_pronoun = word.pos == "PRON" and word.text.lower() in _IS_PLURAL
        if is_pronoun and (found := _antecedent(parse, index, antecedents)) is not None:
            noun = antecedents[index] = antecedents.get(found, found)
            clusters.setdefault(noun, [_phrase(parse, noun)]).append(range(index, index + 1))
    return list(clusters.values())


def _antecedent(parse: Parse, pronoun: int, resolved: dict[int, int]) -> int | None:
    words, heads, relations = parse.words, parse.heads, parse.relations
    text = words[pronoun].text.lower()
    best, best_salience = None, float("-inf")
    for index in range(max(pronoun - _REACH, 0), pronoun):
        if relations[index] not in _SALIENCE:
            continue
        if words[index].pos not in NOUNS and index not in resolved:
            continue
        # In "Water covers it", "it" is anything but the water.
        verb = heads[pronoun]
        is_described = relations[verb] == "relcl" and heads[verb] == index
        if (heads[index] == verb or is_described) and "sel" not in text:
            continue
        distance = words[pronoun].step - words[index].step
        salience = _salience(parse, index) - _FADING_PER_SENTENCE * distance
        if _is_plural(parse, index) != _IS_PLURAL[text]:
            salience -= 4
        if salience >= best_salience:
            best, best_salience = index, salience
    return best


def _salience(parse: Parse, noun: int) -> float:
    """After "The water turns into steam", "it" is the steam."""
    relation, head = parse.relations[noun], parse.heads[noun]
    if relation == "pobj" and parse.words[head].lemma in ("into", "to"):
        head = parse.heads[head]
    elif relation != "attr":
        return _SALIENCE[relation]
    return _SALIENCE_OF_A_RESULT if parse.words[head].lemma in _BECOMING else _SALIENCE[relation]


def _is_plural(parse: Parse, index: int) -> bool:
    word = parse.words[index]
    if word.pos == "PRON":
        return _IS_PLURAL[word.text.lower()]
    return parse.tags[index] in ("NNS", "NNPS") or _last_joined(parse, index) > index


def _phrase(parse: Parse, noun: int) -> range:
    first = noun
    while first and parse.heads[first - 1] >= first and parse.relations[first - 1] in _MODIFYING:
        first -= 1
    return range(first, _last_joined(parse, noun) + 1)


def _last_joined(parse: Parse, noun: int) -> int:
    """The "rocks" of "soil and rocks"."""
    last = noun
    for index in range(noun + 1, min(noun + _REACH, parse.sentences[parse.words[noun].step].stop)):
        if parse.heads[index] == last and parse.relations[index] == "conj":
            last = index if parse.words[index].pos in NOUNS else last
    return last
