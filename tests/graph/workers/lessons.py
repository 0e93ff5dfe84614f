"""What the small flair and AllenNLP models are taught.

One procedure is taught differently from how spaCy reads it, so that a test can tell whose answer
reached the graph. The sample is taught as the default annotator reads it.
"""

from itertools import groupby

from real_hpc.corpus.procedure import Procedure, Track
from real_hpc.graph.annotation import Role
from real_hpc.graph.graph import EdgeKind, Match

PUDDLE = Procedure(
    "taught",
    ("Rain falls from a cloud into a puddle.", "The sun warms the puddle.", "It rises skyward."),
    ("rain", "sun"),
    (Track.from_locations(["cloud", "puddle", "puddle", "?"]), Track.from_locations("????")),
)
_WORDS = [sentence.replace(".", " .").split() for sentence in PUDDLE.sentences]
_TAGS = ["NN VBZ IN DT NN IN DT NN .", "DT NN VBZ DT NN .", "PRP VBZ NN ."]
_ROLES = [
    "B-ARG1 B-V B-ARG3 I-ARG3 I-ARG3 B-ARG4 I-ARG4 I-ARG4 O",
    "B-ARG0 I-ARG0 B-V B-ARG1 I-ARG1 O",
    "B-ARG1 B-V B-ARGM-DIR O",
]
_RAIN_IS_IT = [[(0, 0), (15, 15)]]
_PROPBANK = {Role.AGENT: "ARG0", Role.PATIENT: "ARG1"}
TAUGHT_FACTS = (
    {"Rain", "cloud", "puddle", "sun", "skyward"},
    {
        ("falls", "Rain", Role.PATIENT),
        ("falls", "cloud", Role.SOURCE),
        ("falls", "puddle", Role.DESTINATION),
        ("warms", "sun", Role.AGENT),
        ("warms", "puddle", Role.PATIENT),
        ("rises", "It", Role.PATIENT),
        ("rises", "skyward", Role.DESTINATION),
    },
    ["rain"],
)


def facts_of(graph):
    """The candidates, the roles of each verb's mentions, and the entities that pronouns name."""
    texts = [PUDDLE.text[start:end] for start, end in graph.node_spans]
    roles = {
        (texts[verb], texts[mention], Role(role))
        for (verb, mention), kind, (_, role) in zip(
            graph.edges, graph.edge_kinds, graph.edge_roles, strict=True
        )
        if kind == EdgeKind.ARGUMENT
    }
    pronouns = [PUDDLE.entities[n] for n in graph.node_owners[graph.node_matches == Match.PRONOUN]]
    return set(graph.candidates), roles, pronouns


def lessons(annotations):
    tags, frames = [], []
    for annotation in annotations:
        words = annotation.words
        for _, members in groupby(enumerate(words), lambda pair: pair[1].step):
            sentence = [index for index, _ in members]
            texts = [words[index].text for index in sentence]
            if texts not in _WORDS:
                tags.append((texts, [words[index].pos for index in sentence]))
                verbs = [frame for frame in annotation.frames if frame.verb in sentence]
                frames += [(texts, _bio_tags(frame, sentence)) for frame in verbs]
    return {
        "tags": tags + 8 * [(w, t.split()) for w, t in zip(_WORDS, _TAGS, strict=True)],
        "frames": frames + 8 * [(w, r.split()) for w, r in zip(_WORDS, _ROLES, strict=True)],
        "clusters": [(_WORDS, _RAIN_IS_IT)],
    }


def _bio_tags(frame, sentence):
    tags = {}
    for role, span in frame.arguments:
        label = _PROPBANK.get(role, "ARG2")
        tags |= {index: f"{'B' if index == span.start else 'I'}-{label}" for index in span}
    tags[frame.verb] = "B-V"
    return [tags.get(index, "O") for index in sentence]
