"""The report as Markdown, LaTeX and CSV. In each, a user's text stays text."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from real_hpc.config.documents import flattened
from real_hpc.report.findings import Findings
from real_hpc.report.tables import Table
from real_hpc.report.text import printable

_TEX_PREAMBLE = r"""% Each table stands alone, and needs only booktabs and the T1 encoding.
\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{booktabs}
\usepackage[landscape,margin=15mm]{geometry}
\begin{document}
"""
_TEX_ROWS_PER_TABLE = 16
_TEX_LONGEST_UNWRAPPED = 35
_TEX_HEADING_WIDTH = 14
_TEX_SYMBOLS = {
    **{symbol: "\\" + symbol for symbol in "#$%&_{}"},
    # Braces keep these from forming ligatures, or from being read as an argument of \\.
    **{symbol: f"{{{symbol}}}" for symbol in "[]*`',"},
    "-": "-{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "\u00b1": r"$\pm$",
    "\u00d7": r"$\times$",
    "\u2212": "$-$",
}
_LATIN_LETTERS_THAT_TEX_LACKS = "\u0126\u0127\u0138\u013f\u0140\u0149\u0166\u0167\u017f"


def markdown(title: str, notes: Iterable[str], tables: Iterable[Table]) -> str:
    blocks = [f"# {_md(title)}", *map(_md, notes)]
    for table in tables:
        rule = [":--" if column in table.words else "--:" for column in range(len(table.headings))]
        heading, *rows = ([_md(cell) for cell in row] for row in (table.headings, *table.rows))
        lines = "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *rows))
        blocks += [f"## {_md(table.title)}", lines, _md(table.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex(title: str, notes: Iterable[str], tables: Iterable[Table]) -> str:
    blocks = [rf"\section*{{{_tex(title)}}}", *map(_tex, notes)]
    for table in tables:
        for start in range(0, len(table.rows), _TEX_ROWS_PER_TABLE):
            blocks.append(_tex_table(table, table.rows[start : start + _TEX_ROWS_PER_TABLE]))
            # LaTeX can hold back only so many floats.
            blocks += [r"\clearpage"] * (len(blocks) % 12 == 0)
    return _TEX_PREAMBLE + "\n\n".join(blocks) + "\n\\end{document}\n"


def score_rows(findings: Findings) -> Iterator[dict[str, object]]:
    """The rows of report.csv: one for each system and split."""
    for board in findings.boards:
        for name, summary in board.summaries.items():
            row: dict[str, object] = {"variant": name, "corpus": board.corpus, "split": board.split}
            row |= {"paragraphs": summary["paragraphs"], "seeds": summary["f1"]["seeds"]}
            for key, value in flattened(summary).items():
                column = key.removeprefix("lists.").replace(".", "_")
                if key.startswith("intervals."):
                    covers = key.removeprefix("intervals.")
                    row |= {f"f1_low_{covers}": value[0], f"f1_high_{covers}": value[1]}
                elif key.endswith((".mean", ".sd")):
                    row[column] = value
            yield row


def spreadsheet(rows: Iterable[Mapping[str, object]], first_columns: Sequence[str]) -> str:
    rows = list(rows)
    columns = dict.fromkeys([*first_columns, *(column for row in rows for column in row)])
    writer = csv.DictWriter(text := io.StringIO(), list(columns))
    writer.writeheader()
    writer.writerows({column: _csv(value) for column, value in row.items()} for row in rows)
    return text.getvalue()


def _csv(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    is_formula = len(text) > 1 and text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def _md(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", printable(text))


def _tex(text: str) -> str:
    escaped = "".join(map(_tex_character, printable(text)))
    # The name of a search's point has no space to break at.
    return re.sub(r"\{,\}(?=[a-z])", r",\\hspace{0pt}", escaped)


def _tex_character(character: str) -> str:
    if character in _TEX_SYMBOLS:
        return _TEX_SYMBOLS[character]
    is_latin = "\u00c0" <= character <= "\u017f" and character not in _LATIN_LETTERS_THAT_TEX_LACKS
    # pdfLaTeX stops at a character that it has no font for.
    return character if character.isascii() or is_latin else f"(U+{ord(character):04X})"


def _tex_table(table: Table, rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def heading(text: str) -> str:
        first, *others = map(_tex, textwrap.wrap(text, _TEX_HEADING_WIDTH) or [""])
        return r"\shortstack{" + r"\\".join([first, *others]) + "}" if others else first

    def column(n: int) -> str:
        return (
            f"p{{{min(72, 110 // len(long))}mm}}" if n in long else "l" if n in table.words else "r"
        )

    long = [n for n in table.words if any(len(row[n]) > _TEX_LONGEST_UNWRAPPED for row in rows)]
    columns = "".join(map(column, range(len(table.headings))))
    caption = f"{table.title}. {table.note}".strip()
    return "\n".join(
        [
            r"\begin{table}[!htbp]",
            r"\centering\small",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(map(heading, table.headings)),
            r"\midrule",
            *(line(map(_tex, row)) for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{_tex(caption)}}}",
            r"\end{table}",
        ]
    )
