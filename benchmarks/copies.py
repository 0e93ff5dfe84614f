"""A corpus of any size, made from the sample."""

import json
from itertools import cycle
from pathlib import Path

from real_hpc.corpus.reading import read_procedures
from real_hpc.workspace.paths import PACKAGE

SAMPLE = read_procedures(PACKAGE / "corpus" / "sample" / "train.jsonl")


def write_copies(path: Path, count: int) -> Path:
    """Ids count from 0. Each copy brings a new word, since a real vocabulary grows too."""
    with path.open("w") as file:
        for number, procedure in zip(range(count), cycle(SAMPLE)):
            *sentences, last = procedure.sentences
            sentences.append(f"{last.removesuffix('.')} on day {number}.")
            record = {"id": number, "sentences": sentences, "entities": procedure.entities}
            print(json.dumps(record), file=file)
    return path
