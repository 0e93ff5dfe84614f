"""A sweep from start to report. Files are its only state, so it can be started again any time."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from real_hpc.config.site import Site
from real_hpc.errors import InputError, JobError, Stopped
from real_hpc.sweep.choice import drop_beaten_models, drop_models, ranking
from real_hpc.sweep.folder import SweepFolder, cancel_request
from real_hpc.sweep.ledger import Ledger
from real_hpc.sweep.local import LocalRunner
from real_hpc.sweep.plan import Plan, Trial
from real_hpc.sweep.ray_session import private_ray
from real_hpc.sweep.slurm import SlurmRunner
from real_hpc.sweep.supervisor import Runner, Supervisor, say
from real_hpc.workspace.fingerprint import source_digest
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.publish import remove
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import write_outcome


def drive(plan: Plan, site: Site | None, max_live: int) -> None:
    """Finish what is missing, and report. JobError names the trials that failed."""
    folder = SweepFolder(plan.folder)
    with exclusive(folder.driver_lock, already_driven(plan)):
        ledger = Ledger(plan)
        remove(cancel_request(folder.path))
        remove(folder.as_run.outcome)
        ledger.save()
        _note_changed_code(ledger)
        runner = SlurmRunner(plan, site, max_live) if site else LocalRunner(plan, max_live)
        with _recording_the_end(folder), _leaving_on_signals(runner):
            _run_phases(plan, ledger, runner)
            _free_disk(plan, ledger)
            runner.gather()
            _conclude(plan, ledger)


def already_driven(plan: Plan) -> str:
    return f"{plan.name} is being driven already. See `real-hpc status`, or `real-hpc cancel`."


def _note_changed_code(ledger: Ledger) -> None:
    trials = [trial for trial in ledger.trials if trial.name not in ledger.pruned]
    if all(trial.is_done() for trial in trials):
        return
    for trial in trials:
        with suppress(InputError, LookupError):
            if read_record(trial.run.provenance)["attempts"][-1]["code"] != source_digest():
                say(
                    f"Note: the code of real-hpc has changed since {trial.name} was trained. "
                    "To compare runs of the same code, start a new sweep with --name."
                )
                return


def _run_phases(plan: Plan, ledger: Ledger, runner: Runner) -> None:
    with ExitStack() as stack:
        # With nothing to train, Ray is never started.
        start_ray = cache(lambda: stack.enter_context(private_ray(runner.slots)))
        _run_phase(ledger.search + ledger.named, plan, ledger, runner, start_ray)
        if not plan.points:
            return
        ledger.choose(next(iter(ranking(ledger.contenders)), None))
        ledger.save()
        _run_phase(ledger.repeats, plan, ledger, runner, start_ray)


def _run_phase(
    trials: Sequence[Trial],
    plan: Plan,
    ledger: Ledger,
    runner: Runner,
    start_ray: Callable[[], Path],
) -> None:
    supervisor = Supervisor(plan, ledger, runner)
    if not (pending := supervisor.pending(trials)):
        return
    say(f"{len(pending)} of {len(trials)} runs to go, {runner.slots} at a time.")
    runner.prepare(pending)
    scratch = start_ray()
    from real_hpc.sweep.halving import Halving
    from real_hpc.sweep.tuning import run_trials

    search, halving = plan.definition.search, None
    if search and search.early_stopping and trials is not ledger.repeats:
        halving = Halving(search.early_stopping, ledger.search, ledger.pruned)
    run_trials(pending, supervisor, halving, scratch)


def _free_disk(plan: Plan, ledger: Ledger) -> None:
    if plan.definition.keep_models == "none":
        drop_models(trial for trial in ledger.trials if trial.is_done())
    elif plan.definition.keep_models == "winners":
        drop_beaten_models(ledger.contenders)
        drop_models(trial for trial in ledger.search if trial.name in ledger.pruned)


def _conclude(plan: Plan, ledger: Ledger) -> None:
    if ledger.winner:
        settings = " ".join(f"{key}={value}" for key, value in ledger.winner.settings.items())
        say(f"Best on dev: {settings or 'the base config'}")
    planned = {trial.name for trial in ledger.trials}
    if others := [run for run in SweepFolder(plan.folder).runs() if run.name not in planned]:
        say(f"Earlier runs that are no longer in the plan: {_some([run.name for run in others])}.")
    say(f"Report: {plan.folder / 'report.html'}")
    if failed := [t.name for t in ledger.trials if t.name not in ledger.pruned and not t.is_done()]:
        raise JobError(
            f"{len(failed)} of {len(planned)} runs failed: {_some(failed)}. "
            "`real-hpc status` gives the causes, and the same command tries them again."
        )


def _some(names: Sequence[str]) -> str:
    return " ".join(names[:5]) + (" and others" if names[5:] else "")


@contextmanager
def _recording_the_end(folder: SweepFolder) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        stopped = isinstance(error, Stopped)
        write_outcome(folder.as_run, "stopped" if stopped else "failed", str(error))
        raise
    write_outcome(folder.as_run, "done")


@contextmanager
def _leaving_on_signals(runner: Runner) -> Iterator[None]:
    # Tune catches Exception, so only an interrupt gets through it. `nohup` keeps its meaning.
    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    except (KeyboardInterrupt, SystemExit):  # Ray turns SIGTERM into the latter.
        raise Stopped(f"The sweep was interrupted. {runner.leave()}") from None
    except Stopped:
        runner.leave()
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
