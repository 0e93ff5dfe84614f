"""`real-hpc nightly`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from real_hpc.cli._options import (
    DEFAULT_WORKSPACE,
    DryRunOption,
    Overrides,
    SiteOption,
    WorkspaceOption,
)
from real_hpc.errors import InputError

if TYPE_CHECKING:
    from real_hpc.cluster.nightly_schedule import NightlyFolder, Schedule


class Action(StrEnum):
    install = "install"
    crontab = "crontab"
    scrontab = "scrontab"
    show = "show"
    remove = "remove"
    pin = "pin"
    run = "run"


def nightly(
    action: Annotated[
        Action,
        typer.Argument(
            help="install a schedule with sbatch, or as a crontab or scrontab line; show or "
            "remove it; pin a night as the baseline; run one night now."
        ),
    ] = Action.show,
    sweep: Annotated[
        str | None,
        typer.Argument(metavar="[SWEEP]", help="The sweep to install (nightly), or to pin."),
    ] = None,
    overrides: Overrides = None,
    at: Annotated[str, typer.Option(help="The time of day, or now.")] = "02:00",
    every: Annotated[str, typer.Option(help="The period, such as 12h or 7d.")] = "1d",
    keep: Annotated[int, typer.Option(min=0, help="How many nights keep their models.")] = 3,
    site: SiteOption = None,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Run a sweep every night, and fail the night when a run fails or a dev score falls."""
    from real_hpc.cluster.nightly_schedule import (
        NightlyFolder,
        Schedule,
        first_due,
        local_now,
        parse_period,
    )
    from real_hpc.config.site import load_site
    from real_hpc.workspace.paths import Workspace

    folder = NightlyFolder(Workspace(workspace))
    if action not in (Action.install, Action.crontab, Action.scrontab):
        if dry_run or overrides or (sweep and action != Action.pin):
            raise InputError(f"`nightly {action}` takes neither settings nor --dry-run.")
        return _manage(action, folder, sweep)
    if not site and action != Action.crontab:
        raise InputError(f"`nightly {action}` needs --site. Without SLURM, use `nightly crontab`.")
    words = [sweep, *(overrides or [])] if sweep else []
    if not words or ("=" in words[0] and not Path(words[0]).is_file()):
        words.insert(0, "nightly")
    schedule = Schedule(
        sweep=words[0],
        overrides=tuple(words[1:]),
        directory=Path.cwd(),
        site_name=site,
        site=load_site(site) if site else None,
        started_by="sbatch"
        if action == Action.install
        else "crontab"
        if action == Action.crontab
        else "scrontab",
        first=first_due(at, local_now()),
        period=parse_period(every),
        keep=keep,
    )
    return _install(folder, schedule, dry_run)


def _install(folder: "NightlyFolder", schedule: "Schedule", dry_run: bool) -> None:
    from real_hpc.cluster.nightly import install
    from real_hpc.cluster.nightly_cron import cron_entry
    from real_hpc.cluster.nightly_run import book
    from real_hpc.sweep.launch import make_ready
    from real_hpc.sweep.plan import make_plan

    plan = make_plan(schedule.sweep, folder.workspace, schedule.overrides)
    entry = None if schedule.started_by == "sbatch" else cron_entry(folder, schedule)
    if not (schedule.site and schedule.site.mail):
        _note("Warning: no site profile gives a `mail` address, so nobody may hear of a failure.")
    if len(plan.definition.seeds) == 1:
        _note("Warning: one seed has no spread, so any fall in the score will fail a night.")
    if not dry_run:
        make_ready(plan, schedule.site)
        install(folder, schedule)
    elif not entry:
        book(folder, schedule, schedule.first, dry_run=True)
    if entry:
        _note(f"This replaces any earlier schedule. Add it with `{schedule.started_by} -e`:")
        print(entry)


def _manage(action: Action, folder: "NightlyFolder", sweep: str | None) -> None:
    from real_hpc.cluster.nightly import pin, require_schedule, uninstall
    from real_hpc.cluster.nightly_run import run_night
    from real_hpc.cluster.nightly_status import describe

    if action == Action.show:
        print(describe(folder))
    elif action == Action.pin:
        print(f"The baseline is now {pin(folder, sweep).name}.")
    elif action == Action.run:
        run_night(folder, require_schedule(folder))
    else:
        table = uninstall(folder).started_by
        print("The schedule is removed, and its history is kept.")
        if table != "sbatch":
            print(f"Delete its line with `{table} -e`.")


def _note(message: str) -> None:
    print(message, file=sys.stderr)
