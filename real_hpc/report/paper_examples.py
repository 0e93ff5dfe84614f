"""The cases of the paper's Figure 5, and a sample of errors as in its section 4.6."""

import random
from collections.abc import Iterator

from real_hpc.report.mistakes import is_named, is_wrong
from real_hpc.report.paper import NOT_RUN, Paper
from real_hpc.report.rescoring import Scored
from real_hpc.report.tables import Table
from real_hpc.report.text import step_cell

SAMPLED_ERRORS = 100
ERROR_COLUMNS = ("paragraph", "step", "entity", "sentence", "gold", "predicted", "named", "text")
# The split, paragraph and participant of each. The second is of dev, not of test.
_CASES = {
    "the right verb of several": ("test", "37", "bones"),
    "an entity that is not named": ("dev", "631", "bags"),
    "a place given by a later pronoun": ("test", "904", "small image"),
}


def case_tables(paper: Paper) -> Iterator[Table]:
    for number, (point, (split, id, entity)) in enumerate(_CASES.items(), 1):
        title = f"Case {number}, {point}: {entity} in paragraph {id} of {split}"
        scored = [_first_seed(paper, row, split) for row in ("REAL", "-Graph")]
        holding = [each if each and id in each.answers else None for each in scored]
        procedure = next((each.answers[id].procedure for each in holding if each), None)
        headings = ["Step", "Gold", "w/ graph", "w/o graph"]
        if not (procedure and entity in procedure.entities):
            yield Table(title, headings, [[NOT_RUN, "", "", ""]], words=range(4))
            continue
        tracks = [procedure.grid[entity], *(s and s.predicted()[id][entity] for s in holding)]
        rows = [
            [sentence, *(step_cell(track, step) if track else NOT_RUN for track in tracks)]
            for step, sentence in enumerate(("(at the start)", *procedure.sentences))
        ]
        yield Table(title, headings, rows, "Each model's first seed.", words=range(4))


def error_sample(paper: Paper) -> list[dict[str, object]]:
    """Wrong pairs of entity and sentence from REAL's first seed on ProPara, the same each time."""
    side = paper.sides.get("propara")
    if not (side and (scored := _first_seed(paper, "REAL", side.board.split))):
        return []
    predicted = scored.predicted()
    wrong = [
        (procedure, entity, step)
        for procedure in (scored.answers[id].procedure for id in scored.ids)
        for entity, gold in procedure.grid.items()
        for step in range(1, len(gold.locations))
        if is_wrong(predicted[procedure.id][entity], gold, step)
    ]
    rows = []
    for procedure, entity, step in random.Random(0).sample(wrong, min(len(wrong), SAMPLED_ERRORS)):
        sentence = procedure.sentences[step - 1]
        tracks = (procedure.grid[entity], predicted[procedure.id][entity])
        states = (
            " ".join(t.actions[step - 1 : step] + t.locations[step : step + 1]) for t in tracks
        )
        cells = (procedure.id, step, entity, sentence, *states, is_named(entity, sentence))
        rows.append(dict[str, object](zip(ERROR_COLUMNS, (*cells, procedure.text), strict=True)))
    return rows


def _first_seed(paper: Paper, row: str, split: str) -> Scored | None:
    side = paper.sides.get("propara")
    seeds = side.rows[row].scored.get(split, {}) if side and row in side.rows else {}
    return next(iter(seeds.values()), None)
