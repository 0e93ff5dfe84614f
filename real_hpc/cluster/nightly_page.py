"""history.html: one row for each night, with its scores against the baseline."""

import os
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined

from real_hpc.cluster.nightly_history import History
from real_hpc.cluster.nightly_schedule import NightlyFolder, Schedule, local_now
from real_hpc.workspace.publish import publish_text

_TEMPLATE = Path(__file__).with_suffix(".html")


def write_page(folder: NightlyFolder, history: History, schedule: Schedule | None) -> None:
    def report_link(name: str) -> str | None:
        report = folder.workspace.sweep(name) / "report.html"
        return quote(os.path.relpath(report, folder.path)) if report.exists() else None

    groups = [night.scores for night in history.nights]
    groups += [history.baseline.scores] if history.baseline else []
    scores = [score for group in groups for score in group.values()]
    low = min((score.mean - (score.sd or 0) for score in scores), default=0) - 0.005
    high = max((score.mean + (score.sd or 0) for score in scores), default=1) + 0.005
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["points"] = lambda f1: f"{100 * f1:.1f}"
    environment.filters["across"] = lambda f1: f"{100 * (f1 - low) / (high - low):.1f}"
    page = environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        nights=history.nights[::-1],
        baseline=history.baseline,
        variants=list(dict.fromkeys(name for group in groups for name in group)),
        missed=history.missed(schedule, local_now()) if schedule else [],
        report_link=report_link,
    )
    publish_text(folder.page, page)
