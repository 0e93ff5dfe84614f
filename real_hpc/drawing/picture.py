"""The drawing as SVG, or as a page around that SVG. Neither has a script or loads anything."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from rich.cells import cell_len

from real_hpc.corpus.procedure import Track
from real_hpc.drawing.layout import Layout
from real_hpc.drawing.links import Attention, find_links
from real_hpc.graph.graph import Example

_HEADER = 76
_LEGEND_WIDTH = 620
_FIRST_COLUMN = 160  # leaves room for its caption
_TRACK_CELL = 7.2  # the width of a 12-pixel monospace letter
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Column(NamedTuple):
    x: float
    width: float
    entity: str
    track: Track


def draw(
    example: Example, tracks: Sequence[Track] = (), attention: Attention = (), page: bool = False
) -> str:
    """`tracks` has one for each entity, or none."""
    links = find_links(example.graph, attention)
    layout = Layout(example, links, _HEADER if tracks else _HEADER - 36)
    columns, right = [], max(layout.right + 20, _FIRST_COLUMN)
    for entity, track in zip(example.procedure.entities, tracks, strict=False):
        width = 16 + _TRACK_CELL * max(7, *map(cell_len, (entity, *track.locations)))
        columns.append(_Column(right, width, entity, track))
        right += width + 4
    has_attention = any(link.attention for link in links)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        finalize=_rounded,
    )
    picture = environment.get_template("page.html" if page else "graph.svg").render(
        procedure=example.procedure,
        layout=layout,
        columns=columns,
        has_attention=has_attention,
        width=max(right + 8, _LEGEND_WIDTH + 150 * has_attention),
        height=layout.rows[-1].bottom + 8,
    )
    return _NOT_IN_XML.sub("", picture)


def _rounded(value: Any) -> Any:
    return round(value, 1) if isinstance(value, float) else value
