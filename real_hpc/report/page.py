"""report.html: one file that needs no network."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from real_hpc.corpus.procedure import Track
from real_hpc.report.boards import Board
from real_hpc.report.findings import Findings
from real_hpc.report.mistakes import is_wrong, mistakes_by_paragraph
from real_hpc.report.plots import Picture
from real_hpc.report.tables import Table
from real_hpc.report.text import printable, step_cell
from real_hpc.report.variants import Variant
from real_hpc.scoring.document import f1
from real_hpc.workspace.records import Record

MOST_PARAGRAPHS = 500


def html(
    findings: Findings, sections: Mapping[str, Sequence[Table]], pictures: Sequence[Picture]
) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["printable"] = printable
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html").render(
        name=findings.name,
        notes=list(findings.notes()),
        sections=sections,
        pictures=pictures,
        boards=[_browsed(board) for board in findings.boards],
    )


def _browsed(board: Board) -> Record:
    """What the error browser shows of a board: the first seed of its leading systems."""
    systems = [_system(variant, board.split) for variant in board.leading]
    first = systems[0]["paragraphs"]
    ids = sorted(first, key=lambda id: first[id]["f1"])[:MOST_PARAGRAPHS]
    procedures = [board.example.answers[id].procedure for id in ids]
    return {
        "title": board.title + (f", worst {len(ids)}" if len(ids) < len(first) else ""),
        "paragraphs": [
            {
                "id": procedure.id,
                "sentences": procedure.sentences,
                "entities": procedure.entities,
                "gold": [_cells(track, track) for track in procedure.grid.values()],
            }
            for procedure in procedures
        ],
        "systems": [s | {"paragraphs": [s["paragraphs"][id] for id in ids]} for s in systems],
    }


def _system(variant: Variant, split: str) -> Record:
    seed, scored = next(iter(variant.scored[split].items()))
    predicted, mistakes, paragraphs = scored.predicted(), mistakes_by_paragraph(scored), {}
    for id, (found, said, recalled, wanted) in zip(scored.ids, scored.tallies(), strict=True):
        pairs = [(predicted[id][e], t) for e, t in scored.answers[id].procedure.grid.items()]
        paragraphs[id] = {
            "f1": round(
                100 * f1(found / said if said else 1, recalled / wanted if wanted else 1), 1
            ),
            "tracks": [_cells(*pair) for pair in pairs],
            "wrong": [
                [step for step in range(len(gold.locations)) if is_wrong(track, gold, step)]
                for track, gold in pairs
            ],
            "mistakes": list(
                dict.fromkeys(
                    (f"{m.list}: {m.cause}", m.step, m.participants) for m in mistakes[id]
                )
            ),
        }
    name = f"{variant.name}, seed {seed}" if variant.runs else variant.name
    return {"name": name, "paragraphs": paragraphs}


def _cells(track: Track, gold: Track) -> list[str]:
    return [step_cell(track, step) for step in range(len(gold.locations))]
