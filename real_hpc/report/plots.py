"""The report's pictures, as SVG."""

import io
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from real_hpc.report.boards import Board
from real_hpc.report.findings import Findings
from real_hpc.report.search_plot import draw_search, search_points
from real_hpc.report.tables import COVERS, published_on, widest_cover
from real_hpc.report.text import percent, printable
from real_hpc.report.variants import Variant

MOST_ROWS = 30
MOST_COLOURS = 10
_WIDTH = 6.5
_OURS, _THEIRS = "#1f5fa8", "#6b7480"
_STYLE = {
    # Text stays text, so that any script shows and a $ in a name starts no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "real-hpc",
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e3e7ec",
}


class Picture(NamedTuple):
    file: str
    caption: str
    svg: str


class _Row(NamedTuple):
    name: str
    value: float
    ends: Sequence[float] = ()
    seeds: Sequence[float] = ()


def pictures(findings: Findings) -> Iterator[Picture]:
    for number, board in enumerate(findings.boards, 1):
        caption = f"{board.title}. Bars are 95% intervals, and ticks are single seeds."
        if len(board.variants) > MOST_ROWS:
            caption += f" Only the first {MOST_ROWS} systems are drawn."
        yield _drawn(f"intervals-{number}.svg", caption, partial(_intervals, board))
    if points := search_points(findings):
        caption = "Dev F1 of the search's own runs. The winner is outlined."
        yield _drawn("search.svg", caption, partial(draw_search, points))
    if variants := [v for v in findings.variants if any(run.curve for run in v.runs)]:
        caption = "Learning curves. Thick lines are means over runs, and thin ones single runs."
        yield _drawn("curves.svg", caption, partial(_curves, variants))


def _drawn(file: str, caption: str, draw: Callable[[Figure], None]) -> Picture:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The viewer draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure((_WIDTH, 3), layout="constrained")
        draw(figure)
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return Picture(file, caption, text.getvalue())


def _label(name: str) -> str:
    return textwrap.fill(printable(name), 36, max_lines=2, placeholder="...")


def _intervals(board: Board, figure: Figure) -> None:
    shown = list(board.summaries.items())[:MOST_ROWS]
    covers = [widest_cover(summary["intervals"]) for _, summary in shown]
    scores = [
        _Row(name, s["f1"]["mean"], s["intervals"][cover], list(s["f1"]["by_seed"].values()))
        for (name, s), cover in zip(shown, covers, strict=True)
    ]
    scores += [_Row(f"{row.name} (published)", row.f1 / 100) for row in published_on(board)[::-1]]
    first = shown[0][0]
    tests = [test for test in board.comparisons if test["variant"] == first][: MOST_ROWS - 1]
    gains = [
        _Row(
            f'over "{t["against"]}"', t["difference"], t["intervals"][widest_cover(t["intervals"])]
        )
        for t in tests
    ]
    panels = [rows for rows in (scores, gains) if rows]
    heights = [0.32 * len(rows) + 0.1 for rows in panels]
    figure.set_figheight(sum(heights) + 0.7 * len(panels) + 0.3)
    axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    figure.set_layout_engine("constrained", h_pad=0.08)
    figure.suptitle(board.title, fontweight="bold", fontsize=10)
    _forest(axes[0], scores, signed=False)
    axes[0].set_xlabel(f"F1, with its 95% interval over {_covered(covers)}")
    if gains:
        _forest(axes[1], gains, signed=True)
        axes[1].axvline(0, color="black", linewidth=0.8)
        over = _covered([widest_cover(test["intervals"]) for test in tests])
        axes[1].set_xlabel(f'Paired gain of "{_label(first)}",\nwith its 95% interval over {over}')


def _covered(covers: Sequence[str]) -> str:
    return COVERS[covers[0]] if len(set(covers)) == 1 else "paragraphs, and seeds if several"


def _forest(axes: Axes, rows: Sequence[_Row], signed: bool) -> None:
    for y, row in enumerate(rows):
        if row.ends:
            axes.plot([100 * end for end in row.ends], [y, y], color=_OURS, lw=3, alpha=0.4)
        if len(row.seeds) > 1:
            axes.plot([100 * f1 for f1 in row.seeds], [y] * len(row.seeds), "|", color="black")
        axes.plot(
            100 * row.value, y, "o" if row.ends else "D", color=_OURS if row.ends else _THEIRS
        )
        where = axes.get_yaxis_transform()
        axes.text(1.02, y, percent(row.value, signed), transform=where, va="center")
    axes.set_yticks(range(len(rows)), [_label(row.name) for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _curves(variants: Sequence[Variant], figure: Figure) -> None:
    ranked = sorted(variants, key=lambda variant: not variant.is_final)
    finals = [variant for variant in ranked if variant.is_final]
    coloured = (finals if finals and len(ranked) > MOST_COLOURS else ranked)[:MOST_COLOURS]
    left, right = figure.subplots(1, 2)
    handles: list[Line2D] = []
    for axes, measure, scale in ((left, "dev_f1", 100), (right, "loss", 1)):
        handles.clear()
        for index, variant in enumerate(ranked):
            colour = f"C{index}" if index < len(coloured) else "#c9ced6"
            by_epoch = defaultdict(list)
            for run in variant.runs:
                known = [e for e in run.curve if getattr(e, measure) is not None]
                values = [scale * getattr(epoch, measure) for epoch in known]
                if index < len(coloured):
                    axes.plot([e.epoch for e in known], values, color=colour, lw=0.6, alpha=0.35)
                for epoch, value in zip(known, values, strict=True):
                    by_epoch[epoch.epoch].append(value)
            means = [fmean(values) for values in by_epoch.values()]
            order = 3 if index < len(coloured) else 1
            handles += axes.plot(list(by_epoch), means, ".-", color=colour, zorder=order, ms=4)
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        axes.set(xlabel="Epoch", title="Dev F1" if axes is left else "Training loss")
        axes.grid()
    names = [_label(variant.name) for variant in coloured]
    names += ["the others"] * (len(ranked) > len(coloured))
    figure.legend(handles[: len(names)], names, loc="outside lower center", ncols=2, frameon=False)
    figure.set_figheight(3 + 0.3 * ((len(names) + 1) // 2))
