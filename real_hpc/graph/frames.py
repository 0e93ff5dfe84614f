"""Verb frames read off a dependency parse, in place of semantic role labelling."""

from bisect import bisect_left
from itertools import groupby

from real_hpc.graph.annotation import Argument, Frame, Role
from real_hpc.graph.parse import Parse

_PREPOSITIONS = {
    Role.SOURCE: "from out off",
    Role.DESTINATION: "to into onto toward towards down up back",
    Role.PLACE: (
        "in on at inside within under underneath beneath below above over through throughout "
        "across along around between among near beside behind against outside upon atop past"
    ),
    Role.INSTRUMENT: "with by via",
}
ROLE_OF_PREPOSITION = {
    word: role for role, words in _PREPOSITIONS.items() for word in words.split()
}
_ROLE_OF_RELATION = {
    **dict.fromkeys(("nsubj", "csubj", "agent"), Role.AGENT),
    **dict.fromkeys(("nsubjpass", "dobj", "attr", "oprd"), Role.PATIENT),
    **dict.fromkeys(("advmod", "npadvmod", "acomp", "prt"), Role.OTHER),
    **dict.fromkeys(("punct", "cc", "mark", "aux", "auxpass", "neg", "det", "expl"), Role.NONE),
    "dative": Role.DESTINATION,
}
_SUBJECTS = frozenset({"nsubj", "nsubjpass"})
_SHARING_A_SUBJECT = frozenset({"conj", "xcomp", "advcl"})
_DESCRIBING_A_NOUN = frozenset({"amod", "acl", "relcl"})


def find_frames(parse: Parse) -> list[Frame]:
    arguments: dict[int, list[Argument]] = {
        index: []
        for index, (word, relation) in enumerate(zip(parse.words, parse.relations, strict=True))
        if word.pos == "VERB" or (word.pos == "AUX" and relation not in ("aux", "auxpass"))
    }
    verbs = list(arguments)
    subjects: dict[int, range] = {}
    position = 0
    for top, members in groupby(_phrase_tops(parse, arguments)):
        phrase = range(position, position := position + len(list(members)))
        if top in arguments or _ROLE_OF_RELATION.get(parse.relations[top]) is Role.NONE:
            continue
        verb = _governing_verb(parse, top, verbs)
        if verb is not None:
            arguments[verb].append(Argument(_role(parse, top, verb), phrase))
            if parse.relations[top] in _SUBJECTS:
                subjects[verb] = phrase
    for verb in verbs:
        _borrow_arguments(parse, verb, arguments, subjects)
    return [Frame(verb, found) for verb, found in arguments.items()]


def _phrase_tops(parse: Parse, verbs: dict[int, list[Argument]]) -> list[int]:
    """For each word, the topmost word of its phrase.

    A preposition starts a phrase of its own even under a noun, because the parser often hangs
    "in the bowl" on the object where it belongs to the verb.
    """
    words, heads, relations = parse.words, parse.heads, parse.relations
    tops = [
        index
        if head == index
        or head in verbs
        or index in verbs
        or (relations[index] == "prep" and words[index].lemma != "of" and words[head].pos != "ADP")
        else head
        for index, head in enumerate(heads)
    ]
    while (higher := [tops[top] for top in tops]) != tops:
        tops = higher
    return tops


def _governing_verb(parse: Parse, top: int, verbs: list[int]) -> int | None:
    """The phrase's head if that is a verb, or else the sentence's last verb before it."""
    head = parse.heads[top]
    place = bisect_left(verbs, head)
    if verbs[place : place + 1] == [head]:
        return head
    place = bisect_left(verbs, top)
    sentence = parse.sentences[parse.words[top].step]
    nearby = [*reversed(verbs[max(place - 3, 0) : place]), *verbs[place : place + 3]]
    return next((v for v in nearby if v in sentence and parse.relations[v] != "amod"), None)


def _role(parse: Parse, top: int, verb: int) -> Role:
    relation = parse.relations[top]
    if relation == "prep":
        return ROLE_OF_PREPOSITION.get(parse.words[top].lemma, Role.OTHER)
    # Any other relation comes of a misparse, and word order is then the better guide.
    return _ROLE_OF_RELATION.get(relation, Role.AGENT if top < verb else Role.PATIENT)


def _borrow_arguments(
    parse: Parse, verb: int, arguments: dict[int, list[Argument]], subjects: dict[int, range]
) -> None:
    """Add what grammar leaves unsaid: the "seeds" of "grow" in "Seeds sprout and grow"."""
    relation, head = parse.relations[verb], parse.heads[verb]
    role = Role.PATIENT if parse.tags[verb] == "VBN" else Role.AGENT
    if relation in _DESCRIBING_A_NOUN and head not in arguments:
        first = head
        while first > 0 and parse.relations[first - 1] == "compound":
            first -= 1
        arguments[verb].append(Argument(role, range(first, head + 1)))
    elif relation in _SHARING_A_SUBJECT and verb not in subjects and head in subjects:
        subjects[verb] = subjects[head]
        arguments[verb].append(Argument(role, subjects[head]))
    if relation == "conj" and verb - head == 2 and head in arguments:
        # "Wash and dry the leaves."
        arguments[head] += [each for each in arguments[verb] if each.words.start > verb]
