"""The report's tables as plain text cells, which each format then escapes in its own way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from real_hpc.report.boards import CORPUS_NAMES, Board
from real_hpc.report.findings import Findings, run_record
from real_hpc.report.published import TO_PASS, Published
from real_hpc.report.text import percent
from real_hpc.scoring.document import LISTS
from real_hpc.scoring.printing import MEASURES, SENTENCE_MEASURES
from real_hpc.workspace.records import Record

COVERS = {"seeds": "seeds", "paragraphs": "paragraphs", "both": "seeds and paragraphs"}


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    # The columns that hold words. The others hold numbers.
    words: Sequence[int] = (0,)


def score_tables(findings: Findings) -> Iterator[Table]:
    for board in findings.boards:
        yield _overall(board)
        if board.comparisons:
            yield _comparisons(board)
        if board.example.task == "propara":
            yield _lists(board)
        if any("sentence" in summary for summary in board.summaries.values()):
            yield _sentence_level(board)
    tested = {board.corpus for board in findings.boards if board.split == "test"}
    for corpus in findings.corpora:
        if corpus not in tested:
            yield Table(
                f"{CORPUS_NAMES[corpus]}: published test scores",
                ["System", *MEASURES.values()],
                [[row.name, *figures(row[1:4])] for row in TO_PASS[corpus]],
                "Test was not scored here, and scores on other paragraphs do not compare.",
            )


def error_tables(findings: Findings) -> Iterator[Table]:
    note = (
        "Points lost, as the mean of precision's and recall's, so a column adds up to 100 less "
        'the mean of the two. "Not named" is a participant that the step\'s sentence does not name.'
    )
    for board in findings.boards:
        names = [variant.name for variant in board.leading]
        columns = [
            {(e["list"], e["cause"]): (e["precision"] + e["recall"]) / 2 for e in errors}
            for errors in (board.summaries[name]["errors"] for name in names)
        ]
        causes = dict.fromkeys(cause for column in columns for cause in column)
        rows = [[*cause, *(percent(c.get(cause, 0)) for c in columns)] for cause in causes]
        rows.append(["all", "", *(percent(sum(column.values())) for column in columns)])
        headings = ["List", "Cause", *names]
        yield Table(f"{board.title}: errors by list and cause", headings, rows, note, (0, 1))


def problem_table(findings: Findings) -> Table:
    rows = [[problem["run"], problem["problem"]] for problem in findings.listing.problems]
    return Table("Missing, failed or damaged", ["Run", "Problem"], rows, words=(0, 1))


def run_table(findings: Findings) -> Table:
    records = [run_record(run, v.name) for v in findings.variants for run in v.runs]
    rows = [
        [
            run["name"],
            str(run["epoch"]),
            *(percent(run["f1"][split]) if split in run["f1"] else "" for split in ("dev", "test")),
            _duration(run["seconds"]),
            str(run["restarts"]),
            "; ".join(run["hardware"]),
            ", ".join(code[:8] for code in run["code"]),
        ]
        for run in records
    ]
    headings = ["Run", "Epoch", "Dev F1", "Test F1", "Time", "Restarts", "Ranks", "Code"]
    total = _duration(sum(run["seconds"] for run in records))
    note = f"Epoch is the one that was scored. Training took {total} in all."
    return Table("Runs", headings, rows, note, words=(0, 6, 7))


def mean_and_sd(spread: Record, scale: float = 100) -> str:
    deviation = "" if spread["sd"] is None else f" \u00b1 {scale * spread['sd']:.1f}"
    return f"{scale * spread['mean']:.1f}{deviation}"


def interval(intervals: Record, covers: str, signed: bool = False) -> str:
    return " to ".join(percent(end, signed) for end in intervals.get(covers, ()))


def widest_cover(intervals: Record) -> str:
    return "both" if "both" in intervals else "paragraphs"


def figures(values: Iterable[object]) -> list[str]:
    return ["" if value is None else f"{value:.1f}" for value in values]


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def published_on(board: Board) -> Sequence[Published]:
    return TO_PASS.get(board.corpus, ()) if board.split == "test" else ()


def _overall(board: Board) -> Table:
    shown = _covers(board.summaries.values())
    rows = [
        [
            variant.name,
            str(summary["f1"]["seeds"]) if variant.runs else "",
            *(mean_and_sd(summary[name]) for name in MEASURES),
            *(interval(summary["intervals"], covers) for covers in shown),
        ]
        for variant, summary in zip(board.variants, board.summaries.values(), strict=True)
    ]
    rows += [
        [f"{row.name} (published)", "", *figures(row[1:4]), *[""] * len(shown)]
        for row in published_on(board)
    ]
    headings = ["System", "Seeds", *MEASURES.values(), *(f"CI: {COVERS[c]}" for c in shown)]
    note = (
        "Mean \u00b1 standard deviation over seeds, in percent. "
        "Each CI is a 95% interval of F1, and covers what its heading names."
    )
    return Table(board.title, headings, rows, note)


def _comparisons(board: Board) -> Table:
    shown = _covers(board.comparisons)
    rows = [
        [
            test["variant"],
            test["against"],
            percent(test["difference"], signed=True),
            *(interval(test["intervals"], covers, signed=True) for covers in shown),
            *(p_value(test[key]) for key in ("p_paragraphs", "p_paragraphs_holm", "p_seeds")),
        ]
        for test in board.comparisons
    ]
    headings = ["System", "Against", "F1 gain", *(f"CI: {COVERS[covers]}" for covers in shown)]
    note = (
        "Over paragraphs: a paired permutation test, which takes these seeds as given; Holm "
        "adjusts it for the rows of this table. Over seeds: a paired t-test, which takes these "
        "paragraphs as given."
    )
    tests = ["p: paragraphs", "p: Holm", "p: seeds"]
    return Table(f"{board.title}: paired tests", headings + tests, rows, note, words=(0, 1))


def _lists(board: Board) -> Table:
    rows = [
        [name, *(mean_and_sd(summary["lists"][each]["f1"]) for each in LISTS)]
        for name, summary in board.summaries.items()
    ]
    return Table(f"{board.title}: F1 of each list", ["System", *map(str.title, LISTS)], rows)


def _sentence_level(board: Board) -> Table:
    rows = [
        [name, *(mean_and_sd(summary["sentence"][m], scale=1) for m in SENTENCE_MEASURES)]
        for name, summary in board.summaries.items()
        if "sentence" in summary
    ]
    rows += [[f"{row.name} (published)", *figures(row.sentence)] for row in published_on(board)]
    return Table(f"{board.title}: sentence level", ["System", *SENTENCE_MEASURES.values()], rows)


def _covers(results: Iterable[Record]) -> list[str]:
    present = {covers for result in results for covers in result["intervals"]}
    return [covers for covers in COVERS if covers in present]


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
