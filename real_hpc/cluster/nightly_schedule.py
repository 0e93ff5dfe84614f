"""When the nights are due, and what each of them runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from real_hpc.config.documents import validated
from real_hpc.config.experiment import Settings
from real_hpc.config.site import Site
from real_hpc.errors import InputError
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.records import read_record, write_record

DAY = timedelta(days=1)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True)
class NightlyFolder:
    workspace: Workspace

    @property
    def path(self) -> Path:
        return self.workspace.root / "nightly"

    @property
    def schedule(self) -> Path:
        return self.path / "schedule.json"

    @property
    def history(self) -> Path:
        return self.path / "history.json"

    @property
    def page(self) -> Path:
        return self.path / "history.html"

    @property
    def night_lock(self) -> Path:
        return self.path / ".night.lock"


class Schedule(Settings):
    """Times are the site's wall clock, so 02:00 stays 02:00 in summer, as it does for SLURM."""

    sweep: str
    overrides: tuple[str, ...] = ()
    # Where it was installed, which relative paths in the sweep's command start from.
    directory: Path
    # The profile's name, for each night's sweep, and its content, for booking the nights.
    site_name: str | None
    site: Site | None
    started_by: Literal["sbatch", "crontab", "scrontab"]
    first: datetime
    period: timedelta
    keep: int

    def due_after(self, moment: datetime) -> datetime:
        return self.first + max(0, (moment - self.first) // self.period + 1) * self.period

    def due_between(self, start: datetime, end: datetime) -> Iterator[datetime]:
        due = self.due_after(start)
        while due <= end:
            yield due
            due += self.period

    def save(self, folder: NightlyFolder) -> None:
        # A profile's defaults depend on which of its keys were given.
        write_record(folder.schedule, self.model_dump(mode="json", exclude_unset=True))


def read_schedule(folder: NightlyFolder) -> Schedule | None:
    if not folder.schedule.exists():
        return None
    return validated(Schedule, read_record(folder.schedule), str(folder.schedule))


def local_now() -> datetime:
    return datetime.now().replace(microsecond=0)


def first_due(at: str, now: datetime) -> datetime:
    """The next time that the clock shows `at`."""
    if at.strip().lower() == "now":
        return now
    for form in ("%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"):
        try:
            clock = datetime.strptime(at.replace(" ", ""), form).time()
        except ValueError:
            continue
        today = datetime.combine(now.date(), clock)
        return today if today > now else today + DAY
    raise InputError(f"--at {at!r} is no time of day. Write it as 02:00, or as now.")


def parse_period(every: str) -> timedelta:
    found = re.fullmatch(r"(\d{1,6}) ?([smhd])", every.strip().lower(), re.ASCII)
    period = timedelta(seconds=int(found[1]) * _SECONDS[found[2]]) if found else timedelta()
    if not timedelta(seconds=10) <= period <= 366 * DAY:
        raise InputError(
            f"--every {every!r} is no period from 10s to a year. Write 1d, 12h or 90m."
        )
    return period
