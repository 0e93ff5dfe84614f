"""What each night scored, and whether that is a fall from the pinned baseline."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from real_hpc.cluster.nightly_schedule import NightlyFolder, Schedule
from real_hpc.config.documents import validated
from real_hpc.errors import InputError
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.records import read_record, write_record

# Below this, two scores differ only by rounding in their sums.
_TOLERANCE = 1e-9


class Score(BaseModel):
    """Dev F1 over seeds. One seed has no spread."""

    mean: float
    sd: float | None
    seeds: int


class Night(BaseModel):
    name: str
    started: datetime
    ended: datetime | None = None
    # A night that was killed stays "running" until the next one finds it.
    verdict: Literal["running", "passed", "fell", "failed"] = "running"
    cause: str = ""
    code: str = ""
    scores: dict[str, Score] = {}


class Baseline(BaseModel):
    name: str
    scores: dict[str, Score]


class History(BaseModel):
    nights: list[Night] = []
    baseline: Baseline | None = None

    def judge(self, night: Night, failure: str) -> None:
        """Give the night its verdict. The first that passes becomes the baseline."""
        if failure or not night.scores:
            night.verdict, night.cause = "failed", failure or "Its report holds no score."
        elif self.baseline and (fallen := _falls(night.scores, self.baseline)):
            night.verdict, night.cause = "fell", "; ".join(fallen) + "."
        else:
            night.verdict = "passed"
            self.baseline = self.baseline or Baseline(name=night.name, scores=night.scores)

    def missed(self, schedule: Schedule, now: datetime) -> list[datetime]:
        """Nights that did not start before the following one was due."""
        taken = {schedule.due_after(night.started) - schedule.period for night in self.nights}
        due = schedule.due_between(schedule.first - schedule.period, now - schedule.period)
        return [time for time in due if time not in taken]


def read_history(folder: NightlyFolder) -> History:
    if not folder.history.exists():
        return History()
    return validated(History, read_record(folder.history), str(folder.history))


@contextmanager
def changing_history(folder: NightlyFolder) -> Iterator[History]:
    """A user may pin a baseline while a night is running."""
    with exclusive(folder.path / ".history.lock", f"{folder.history} is in use.", patience=60):
        history = read_history(folder)
        yield history
        write_record(folder.history, history.model_dump(mode="json"))


def reported_scores(sweep: Path) -> dict[str, Score]:
    """By variant, from the sweep's report."""
    report = sweep / "report.json"
    if not report.exists():
        return {}
    try:
        return {
            variant["name"]: Score.model_validate(variant["dev"]["f1"])
            for variant in read_record(report)["variants"]
            if variant.get("dev")
        }
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{report} holds no dev scores that this schedule can read.") from error


def _falls(scores: dict[str, Score], baseline: Baseline) -> list[str]:
    """The spread is the baseline's: a seed that collapses tonight must not widen the margin."""
    if not scores.keys() & baseline.scores.keys():
        return [f"no variant can be compared with the baseline {baseline.name}; pin a new one"]
    return [
        f"{name} fell from {100 * pinned.mean:.1f} to {100 * scores[name].mean:.1f} dev F1, "
        f"and the seeds' spread is {100 * (pinned.sd or 0):.1f}"
        for name, pinned in baseline.scores.items()
        if name in scores and scores[name].mean < pinned.mean - (pinned.sd or 0) - _TOLERANCE
    ]
