"""A picture of a search: a grid of cells, or one panel per setting where values do not repeat."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from real_hpc.report.findings import Findings
from real_hpc.report.listing import Planned
from real_hpc.report.text import printable

_MOST_GRID_ROWS, _MOST_GRID_COLUMNS, _MOST_PANELS = 30, 8, 9


class Point(NamedTuple):
    settings: Mapping[str, Any]
    # In percent. None for a point that was stopped early or failed.
    f1: float | None
    pruned: bool
    won: bool


def search_points(findings: Findings) -> list[Point]:
    """The winner's later seeds are left out, as the other points have none."""
    scores = {run.name: 100 * run.splits["dev"].official["f1"] for run in findings.runs}
    trials: dict[str | None, list[Planned]] = defaultdict(list)
    for planned, _ in findings.listing.runs:
        if planned.searched and planned.settings:
            trials[planned.variant].append(planned)
    return [
        Point(
            runs[0].settings,
            fmean(scores[run.name] for run in runs)
            if all(r.name in scores for r in runs)
            else None,
            any(run.pruned for run in runs),
            name in findings.listing.winners,
        )
        for name, runs in trials.items()
    ]


def draw_search(points: Sequence[Point], figure: Figure) -> None:
    keys = list(dict.fromkeys(key for point in points for key in point.settings))
    cells = {(_values(p, keys[:-1]), _values(p, keys[-1:])): p for p in points}
    rows, columns = (list(dict.fromkeys(side)) for side in zip(*cells, strict=True))
    is_dense = 4 * len(cells) >= len(rows) * len(columns)
    if is_dense and len(rows) <= _MOST_GRID_ROWS and len(columns) <= _MOST_GRID_COLUMNS:
        _grid(figure, cells, rows, sorted(columns, key=_by_number), keys)
    else:
        _panels(figure, [point for point in points if point.f1 is not None], keys[:_MOST_PANELS])


def _values(point: Point, keys: Sequence[str]) -> str:
    values = (point.settings.get(key, "unchanged") for key in keys)
    return printable(", ".join(f"{v:g}" if isinstance(v, float) else str(v) for v in values))


def _by_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.inf


def _short(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=2, placeholder="...")


def _grid(
    figure: Figure,
    cells: Mapping[tuple[str, str], Point],
    rows: Sequence[str],
    columns: Sequence[str],
    keys: Sequence[str],
) -> None:
    figure.set_figheight(1 + 0.34 * len(rows))
    axes, f1 = figure.subplots(), np.full((len(rows), len(columns)), np.nan)
    for (row, column), point in cells.items():
        y, x = rows.index(row), columns.index(column)
        unscored = "stopped" if point.pruned else "no score"
        axes.text(
            x, y, f"{point.f1:.1f}" if point.f1 is not None else unscored, ha="center", va="center"
        )
        f1[y, x] = np.nan if point.f1 is None else point.f1
        if point.won:
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, lw=2, clip_on=False))
    known = f1[~np.isnan(f1)] if not np.isnan(f1).all() else np.zeros(1)
    # Only the lighter part of the scale, so that the figures stay readable.
    top = known.min() + 1.7 * max(np.ptp(known), 0.1)
    edges = (np.arange(len(side) + 1) - 0.5 for side in (columns, rows))
    axes.pcolormesh(*edges, f1, cmap="Blues", vmin=known.min(), vmax=top, edgecolor="white")
    axes.set_xticks(range(len(columns)), [_short(text, 56 // len(columns)) for text in columns])
    axes.set_yticks(range(len(rows)), [_short(text, 30) for text in rows])
    axes.set_xlabel(_short(keys[-1], 60))
    axes.set_title(_short(f"Rows: {', '.join(keys[:-1])}", 70) if keys[:-1] else "")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def _panels(figure: Figure, points: Sequence[Point], keys: Sequence[str]) -> None:
    across = min(3, len(keys))
    down = -(-len(keys) // across)
    figure.set_figheight(2.4 * down)
    for number, key in enumerate(keys, 1):
        axes = figure.add_subplot(down, across, number)
        values: list[Any] = [point.settings.get(key) for point in points]
        if not all(type(value) in (int, float) for value in values):
            values = [_short(_values(point, [key]), 12) for point in points]
        elif values and 0 < 30 * min(values) < max(values):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
        outlines = ["black" if point.won else "none" for point in points]
        f1 = [point.f1 or 0.0 for point in points]
        axes.scatter(values, f1, color="#6ba3d6", edgecolors=outlines, linewidths=2)
        axes.set(xlabel=_short(key, 30), ylabel="Dev F1" if (number - 1) % across == 0 else "")
