"""Where the words, nodes and edges go: a row for each sentence, in a font of fixed width."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rich.cells import get_character_cell_size

from real_hpc.drawing.links import Anchor, Link
from real_hpc.graph.annotation import Role
from real_hpc.graph.graph import EdgeKind, Example, Match, NodeKind

LEFT = 44
CELL = 8.4  # the width of a 14-pixel monospace letter
_SPACE = 13  # wider than a letter, to leave room for two boxes
_ABOVE, _BELOW = 15, 7  # from the baseline to a box's edges
_STEP_ABOVE, _STEP_BELOW, _STEP_UNDERLINE = 14, 5, 4
_MOST_LEVELS = 8
_ROW_GAP = 12
_WORD = re.compile(r"\S+")


class Row(NamedTuple):
    top: float
    baseline: float
    bottom: float
    words: list[tuple[float, str]]


class Box(NamedTuple):
    kind: str
    x: float
    y: float
    width: float
    height: float
    title: str


class Line(NamedTuple):
    kind: str
    path: str
    width: float
    title: str
    label: tuple[float, float, str] | None


class Layout:
    def __init__(self, example: Example, links: Sequence[Link], top: float) -> None:
        self._procedure, self._graph = example.procedure, example.graph
        self._text = self._procedure.text
        self._spans = self._procedure.sentence_spans
        self._offsets = list(accumulate(map(_width, self._text), initial=0.0))
        self._links = links
        self._levels = {
            link: level
            for kind in (EdgeKind.ARGUMENT, EdgeKind.CO_ARGUMENT)
            for link, level in self._stacked([link for link in links if link.kind == kind])
        }
        self._underlines = self._underline_levels()
        self._depths = [0] * len(self._spans)
        for node, level in self._underlines.items():
            step = self._graph.node_steps[node]
            self._depths[step] = max(self._depths[step], level * _STEP_UNDERLINE)
        self.rows = list(self._rows(top))
        self.right = max(self._x(step, end) for step, (_, end) in enumerate(self._spans))

    def boxes(self) -> Iterator[Box]:
        """Actions and entity mentions are boxed, and places are underlined."""
        graph = self._graph
        for node, (start, end) in enumerate(graph.node_spans.tolist()):
            step, kind = graph.node_steps[node], NodeKind(graph.node_kinds[node])
            left, baseline = self._x(step, start), self.rows[step].baseline
            width, title = self._x(step, end) - left, self._node_title(node)
            if kind == NodeKind.LOCATION:
                y = baseline + _BELOW + self._underlines[node] * _STEP_UNDERLINE - 2.5
                yield Box(_name(kind), left, y, width, 2.5, title)
            else:
                yield Box(_name(kind), left - 3, baseline - _ABOVE, width + 6, 22, title)

    def lines(self) -> Iterator[Line]:
        for link in self._links:
            x1, x2 = self._middle(link.one), self._middle(link.other)
            y1, y2 = (self.rows[each.step].baseline for each in (link.one, link.other))
            label = None
            if link.kind == EdgeKind.ARGUMENT:
                rise = -self._levels[link] * _STEP_ABOVE
                path = _arch(x1, x2, y1 - _ABOVE, rise)
                if link.roles[1] != Role.OTHER:
                    label = ((x1 + x2) / 2, y1 - _ABOVE + rise + 3, _name(link.roles[1]))
            elif link.kind == EdgeKind.CO_ARGUMENT:
                y = y1 + _BELOW + self._depths[link.one.step]
                path = _arch(x1, x2, y, 3 + self._levels[link] * _STEP_BELOW)
            elif y1 == y2:
                path = _arch(x1, x2, y1 + _BELOW, _ROW_GAP)
            else:
                y1, y2, between = y1 + _BELOW, y2 - _ABOVE, (y1 + y2) / 2
                path = _path("M", x1, y1, "C", x1, between, x2, between, x2, y2)
            width = 0.4 + 3.6 * max(link.attention) if link.attention else 1.2
            yield Line(_name(link.kind), path, width, self._link_title(link), label)

    def _x(self, step: int, character: int) -> float:
        return LEFT + self._offsets[character] - self._offsets[self._spans[step][0]]

    def _middle(self, anchor: Anchor) -> float:
        return (self._x(anchor.step, anchor.start) + self._x(anchor.step, anchor.end)) / 2

    def _stacked(self, links: list[Link]) -> Iterator[tuple[Link, int]]:
        middles = [sorted((a.start + a.end) // 2 for a in (e.one, e.other)) for e in links]
        return zip(links, _levels(middles, len(self._text)), strict=True)

    def _underline_levels(self) -> dict[int, int]:
        nodes = [n for n, kind in enumerate(self._graph.node_kinds) if kind == NodeKind.LOCATION]
        spans = self._graph.node_spans[nodes].tolist()
        return dict(zip(nodes, _levels(spans, len(self._text)), strict=True))

    def _rows(self, top: float) -> Iterator[Row]:
        highest: dict[tuple[int, EdgeKind], int] = defaultdict(int)
        for link, level in self._levels.items():
            highest[link.one.step, link.kind] = max(highest[link.one.step, link.kind], level)
        for step, span in enumerate(self._spans):
            baseline = top + _ROW_GAP + highest[step, EdgeKind.ARGUMENT] * _STEP_ABOVE + _ABOVE
            arches = highest[step, EdgeKind.CO_ARGUMENT] * _STEP_BELOW
            bottom = baseline + _BELOW + self._depths[step] + arches + _ROW_GAP
            words = [(self._x(step, w.start()), w[0]) for w in _WORD.finditer(self._text, *span)]
            yield Row(top, baseline, top := bottom, words)

    def _node_title(self, node: int) -> str:
        graph = self._graph
        owner, match = graph.node_owners[node], Match(graph.node_matches[node])
        how = f" ({_name(match)})" if match else ""
        if graph.node_kinds[node] == NodeKind.ACTION:
            return f"action: {self._text[slice(*graph.node_spans[node])]}"
        if graph.node_kinds[node] == NodeKind.ENTITY:
            return f"entity: {self._procedure.entities[owner]}{how}"
        return f"location: {graph.candidates[owner]}{how}"

    def _link_title(self, link: Link) -> str:
        one, other = (
            self._text[anchor.start : anchor.end] + (f" ({_name(role)})" if role else "")
            for anchor, role in zip((link.one, link.other), link.roles, strict=True)
        )
        attention = "; attention {:.2f}, and {:.2f} back".format(*link.attention or (0, 0))
        return f"{_name(link.kind)}: {one} to {other}{attention if link.attention else ''}"


def _levels(spans: Sequence[Sequence[int]], length: int) -> list[int]:
    """For each span, one more than the highest of the shorter ones that it overlaps."""
    taken, levels = [0] * length, [0] * len(spans)
    for index in sorted(range(len(spans)), key=lambda n: spans[n][1] - spans[n][0]):
        start, end = spans[index]
        levels[index] = min(max(taken[start:end], default=0) + 1, _MOST_LEVELS)
        taken[start:end] = [levels[index]] * (end - start)
    return levels


def _width(character: str) -> float:
    return _SPACE if character.isspace() else CELL * get_character_cell_size(character)


def _name(member: NodeKind | EdgeKind | Role | Match) -> str:
    return member.name.lower().replace("_", "-")


def _arch(x1: float, x2: float, y: float, rise: float) -> str:
    bend = max(-12, min((x2 - x1) / 2, 12))
    peak = y + rise
    return _path("M", x1, y, "Q", x1, peak, x1 + bend, peak, "H", x2 - bend, "Q", x2, peak, x2, y)


def _path(*parts: str | float) -> str:
    return " ".join(part if isinstance(part, str) else f"{part:.1f}" for part in parts)
