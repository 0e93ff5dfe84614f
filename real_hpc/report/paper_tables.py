"""Tables 1 to 5 of the paper, in its layout, with our figures beside its own."""

from collections.abc import Iterator, Sequence

from real_hpc.report import published
from real_hpc.report.boards import CORPUS_NAMES
from real_hpc.report.paper import NOT_RUN, UNITS, Paper, Side
from real_hpc.report.published import Published
from real_hpc.report.tables import (
    COVERS,
    Table,
    figures,
    interval,
    mean_and_sd,
    p_value,
    widest_cover,
)
from real_hpc.report.text import counted, percent
from real_hpc.scoring.printing import MEASURES, SENTENCE_MEASURES
from real_hpc.workspace.records import Record

_BESIDE = [f"{whose} {name}" for whose in ("Paper", "Our") for name in ("P", "R", "F1")] + ["Seeds"]
_STATISTICS = (
    "#sentences",
    "#para",
    "#train/#dev/#test",
    "avg. #entities per para",
    "avg. #sentences per para",
)
_UNIT_NOTES = {
    "pairs": "We count the slice's pairs of entity and sentence, and compare their actions.",
    "paragraphs": "We take the document-level score of the paragraphs that hold such a pair.",
}


def paper_tables(paper: Paper) -> Iterator[Table]:
    propara, recipes = paper.sides.get("propara"), paper.sides.get("recipes")
    yield _claims(paper)
    yield _corpora(paper)
    yield _main(propara)
    rows = [_beside(row, recipes) for row in published.RECIPES]
    yield Table("Table 3: Recipes", ["Models", *_BESIDE], rows, _source(recipes))
    yield _ablations(propara)
    for unit in UNITS:
        yield _slices(paper, unit)


def _source(side: Side | None) -> str:
    if side is None:
        return ""
    names = [f"{row} is {v.name}" for row, v in side.rows.items() if not v.name.endswith(row)]
    note = f"Ours: {side.board.title}; mean \u00b1 standard deviation over seeds."
    if not side.is_the_papers_split:
        note += " The paper's figures are of its test split, and do not compare with these."
    return f"{note} {'; '.join(names)}." if names else note


def _ours(summary: Record | None) -> list[str]:
    if summary is None:
        return [NOT_RUN] * len(MEASURES) + [""]
    return [*(mean_and_sd(summary[name]) for name in MEASURES), str(summary["f1"]["seeds"])]


def _beside(row: Published, side: Side | None) -> list[str]:
    is_ours = row.name == "REAL" or row.name.startswith("-")
    ours = _ours(side.summary(row.name) if side else None) if is_ours else [""] * 4
    return [row.name, *figures(row[1:4]), *ours]


def _claims(paper: Paper) -> Table:
    rows = []
    for claim in paper.claims:
        ours = [""] * 4
        if test := claim["test"]:
            covers = widest_cover(test["intervals"])
            gain = percent(test["difference"], signed=True)
            ends = interval(test["intervals"], covers, signed=True)
            ours = [gain, ends, COVERS[covers], p_value(test["p_paragraphs"])]
        claimed = percent(claim["claimed"], signed=True)
        rows.append([claim["on"], claim["against"], claimed, *ours, claim["verdict"]])
    headings = ["On", "REAL over", "Paper", "Ours", "95% CI", "CI covers", "p", "Verdict"]
    note = (
        "Gains in F1. A claim holds if the interval lies above zero and reaches the paper's gain, "
        "and is undecided if it spans both. The p is of the paired test over paragraphs."
    )
    for corpus, side in paper.sides.items():
        if not side.is_the_papers_split:
            note += f" For {CORPUS_NAMES[corpus]}, ours are of {side.board.title}."
    return Table("The paper's claims", headings, rows, note, words=(0, 1, 5, 7))


def _corpora(paper: Paper) -> Table:
    headings, columns = ["Statistics"], list[Sequence[str]]([_STATISTICS])
    for corpus, theirs in published.CORPORA.items():
        ours: Sequence[str] = [NOT_RUN] * len(theirs)
        name = CORPUS_NAMES[corpus]
        if splits := paper.examples.get(corpus):
            every = [example.procedure for split in splits.values() for example in split]
            sentences = sum(len(procedure.sentences) for procedure in every)
            entities = sum(len(procedure.entities) for procedure in every)
            sizes = "/".join(str(len(splits.get(s, ()))) for s in ("train", "dev", "test"))
            averages = (f"{entities / len(every):.2f}", f"{sentences / len(every):.1f}")
            ours = [f"{sentences:,}", f"{len(every):,}", sizes, *averages]
            name = CORPUS_NAMES[paper.sides[corpus].board.corpus]
        headings += [f"{CORPUS_NAMES[corpus]}, paper", f"{name}, ours"]
        columns += [theirs, ours]
    return Table("Table 1: the corpora", headings, list(zip(*columns, strict=True)))


def _main(side: Side | None) -> Table:
    rows = [
        [row.name, *(cell or "-" for cell in figures([*row[1:4], *row.sentence]))]
        for row in published.PROPARA
    ]
    summary = side.summary("REAL") if side else None
    sentence = (summary or {}).get("sentence")
    by_sentence = [mean_and_sd(sentence[m], 1) if sentence else NOT_RUN for m in SENTENCE_MEASURES]
    *document, seeds = _ours(summary)
    name = f"REAL, ours ({counted(int(seeds), 'seed')})" if seeds else "REAL, ours"
    headings = ["Models", *MEASURES.values(), *SENTENCE_MEASURES.values()]
    title = "Table 2: ProPara, document and sentence level"
    return Table(title, headings, [*rows, [name, *document, *by_sentence]], _source(side))


def _ablations(side: Side | None) -> Table:
    rows = [_beside(row, side) for row in published.PROPARA_ABLATIONS]
    full, our_full = published.PROPARA_ABLATIONS[0], side.summary("REAL") if side else None
    for cells, row in zip(rows[1:], published.PROPARA_ABLATIONS[1:], strict=True):
        ours = side.summary(row.name) if side else None
        for column, name in enumerate(MEASURES, 1):
            cells[column] += f" ({getattr(row, name) - getattr(full, name):+.1f})"
            if ours and our_full:
                change = ours[name]["mean"] - our_full[name]["mean"]
                cells[column + len(MEASURES)] += f" ({percent(change, signed=True)})"
    return Table("Table 4: ablations on ProPara", ["Models", *_BESIDE], rows, _source(side))


def _slices(paper: Paper, unit: str) -> Table:
    rows = []
    for name, theirs in published.SLICES.items():
        pairs, scores = paper.slice_pairs.get(name), paper.slice_scores.get((name, unit), {})
        count = len(pairs or ()) if unit == "paragraphs" else sum(map(len, (pairs or {}).values()))
        for row, label in zip(theirs, ("w/o graph", "w/ graph"), strict=True):
            ours = _ours(scores[row.name].summary if row.name in scores else None)
            rows.append(
                [name, label, *figures(row[1:4]), *ours, "" if pairs is None else str(count)]
            )
    note = f"{_UNIT_NOTES[unit]} {_source(paper.sides.get('propara'))}".strip()
    headings = ["Segments", "Models", *_BESIDE, unit.title()]
    return Table(f"Table 5: slices of ProPara, by {unit}", headings, rows, note, words=(0, 1))
