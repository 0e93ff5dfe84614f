"""Which noun phrases of a text are worth tracking, when its author names none."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from real_hpc.corpus.limits import MAX_NAME_CHARACTERS, room_for_entities
from real_hpc.corpus.procedure import Procedure
from real_hpc.graph.annotation import Annotation, Role, Word
from real_hpc.graph.parse import NOUNS
from real_hpc.graph.terms import Terms, terms

# A logistic regression on ProPara's training split: `python benchmarks/proposals.py --fit`.
WEIGHTS = {
    "agent": 0.30,
    "agent of ending": 0.37,
    "agent of making": 0.52,
    "agent of moving": 0.74,
    "among many": -0.64,
    "before of": -2.03,
    "bias": -1.49,
    "compound": -0.01,
    "destination": -0.19,
    "destination of ending": 0.83,
    "destination of making": 1.49,
    "destination of moving": -1.81,
    "in the first step": 0.05,
    "in three steps": 0.46,
    "in two steps": 0.87,
    "instrument": 0.37,
    "its head stands alone": 0.45,
    "not a thing": -2.73,
    "other": 0.26,
    "patient": 0.64,
    "patient of ending": 1.42,
    "patient of making": 1.18,
    "patient of moving": 0.52,
    "place": -1.13,
    "source": -0.55,
}
LEAST_PROBABILITY = 0.25
MOST_PROPOSALS = 30
LONGEST_NAME_WORDS = 3

_MAKING = "become build create develop form generate make produce release turn convert change"
_MOVING = (
    "add carry deposit drop enter evaporate fall flow go leave move pass place pour pump push put "
    "reach remove rise run send take throw transport travel"
)
_ENDING = "break burn combine crush decay decompose die digest dissolve eat freeze melt mix"
_KIND_OF_VERB = {
    verb: kind
    for kind, verbs in {"making": _MAKING, "moving": _MOVING, "ending": _ENDING}.items()
    for verb in verbs.split()
}
_NOT_THINGS = frozenset(
    terms(
        "amount cycle day degree hour lot million minute month period process second step thing "
        "thousand time top way week year side surface bottom area place part end"
    )
)


@dataclass
class Candidate:
    name: str
    steps: set[int] = field(default_factory=set)
    features: set[str] = field(default_factory=set)

    @property
    def probability(self) -> float:
        return 1 / (1 + math.exp(-sum(WEIGHTS.get(name, 0) for name in sorted(self.features))))


def propose_entities(procedure: Procedure, annotation: Annotation) -> tuple[str, ...]:
    """In the order of the text. The likeliest is always among them."""
    candidates = find_candidates(procedure.text, annotation)
    most = min(MOST_PROPOSALS, room_for_entities(procedure.sentences))
    ranked = sorted((-each.probability, index) for index, each in enumerate(candidates))
    chosen = ranked[:1] + [each for each in ranked[1:most] if -each[0] >= LEAST_PROBABILITY]
    return tuple(candidates[index].name for index in sorted(index for _, index in chosen))


def find_candidates(text: str, annotation: Annotation) -> list[Candidate]:
    """Each distinct run of nouns, with what the text does to it."""
    words, uses = annotation.words, _uses(annotation)
    found: dict[Terms, Candidate] = {}
    for first, last in _noun_runs(words):
        name = " ".join(text[words[first].start : words[last].end].split())
        if not name.isprintable() or ";" in name or len(name) > MAX_NAME_CHARACTERS:
            continue
        if words[first].pos == "NOUN" and name[1:].islower():
            name = name.lower()
        candidate = found.setdefault(terms(name), Candidate(name))
        candidate.steps.add(words[last].step)
        candidate.features.update(uses.get(last, ()))
        if words[last + 1 : last + 2] and words[last + 1].lemma == "of":
            candidate.features.add("before of")
    for key, candidate in found.items():
        facts = {
            "bias": True,
            "in two steps": len(candidate.steps) > 1,
            "in three steps": len(candidate.steps) > 2,
            "in the first step": 0 in candidate.steps,
            "compound": len(key) > 1,
            "its head stands alone": len(key) > 1 and key[-1:] in found,
            "not a thing": key[-1] in _NOT_THINGS,
            "among many": len(found) > 12,
        }
        candidate.features.update(name for name, holds in facts.items() if holds)
    return list(found.values())


def _noun_runs(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """The first and the last word of each."""
    is_noun = [word.pos in NOUNS and any(map(str.isalpha, word.text)) for word in words] + [False]
    first = 0
    for index, word in enumerate(words):
        if not is_noun[index]:
            first = index + 1
        elif not is_noun[index + 1] or words[index + 1].step != word.step:
            yield max(first, index + 1 - LONGEST_NAME_WORDS), index
            first = index + 1


def _uses(annotation: Annotation) -> dict[int, list[str]]:
    """By word: its role in each frame, alone and with the kind of verb."""
    uses: dict[int, list[str]] = {}
    for verb, arguments in annotation.frames:
        kind = _KIND_OF_VERB.get(annotation.words[verb].lemma)
        for role, span in arguments:
            names = [role.name.lower()]
            if kind and role in (Role.AGENT, Role.PATIENT, Role.DESTINATION):
                names.append(f"{names[0]} of {kind}")
            for index in span:
                uses.setdefault(index, []).extend(names)
    return uses
