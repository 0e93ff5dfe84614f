"""Starts each trial, or attaches to it, and sees it to its end. Knows nothing of Ray."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Protocol

from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import run_status
from real_hpc.errors import InputError, JobError
from real_hpc.stages.train import open_run
from real_hpc.sweep.choice import dev_f1, drop_beaten_models
from real_hpc.sweep.folder import SweepFolder, cancel_request
from real_hpc.sweep.ledger import Ledger
from real_hpc.sweep.plan import Plan, Trial
from real_hpc.workspace.publish import remove
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import write_outcome

PATIENCE_SECONDS = 3600


class Runner(Protocol):
    """Where trials train: here, or on a cluster."""

    slots: int
    poll_seconds: float

    def prepare(self, trials: Sequence[Trial]) -> None:
        """Make, once, what `trials` share."""

    def start(self, trial: Trial) -> str:
        """Returns where it went, such as "job 12"."""

    def live(self, trials: Sequence[Trial]) -> set[str]:
        """The names of those that are queued or training."""

    def stop(self, trial: Trial) -> None: ...

    def leave(self) -> str:
        """The driver is going away. Returns what becomes of the live trials."""

    def gather(self) -> None: ...


def say(message: str) -> None:
    print(message, flush=True)


class Supervisor:
    def __init__(self, plan: Plan, ledger: Ledger, runner: Runner) -> None:
        self.slots = runner.slots
        self._plan = plan
        self._ledger = ledger
        self._runner = runner
        self._attended: dict[str, Trial] = {}
        self._ended: set[str] = set()
        self._starts: Counter[str] = Counter()
        self._live: set[str] = set()
        self._told_to_stop: set[str] = set()
        self._troubled_since: dict[str, float] = {}
        self._asked_at = self._paused_until = 0.0

    def pending(self, trials: Sequence[Trial]) -> list[Trial]:
        """Those with work left, live ones first, since they count towards the cap already."""
        unfinished = [trial for trial in trials if not trial.is_done()]
        self._ask_about(unfinished)
        live = [trial for trial in unfinished if trial.name in self._live]
        passed_over = self._live | self._ledger.pruned.keys()
        return live + [trial for trial in unfinished if trial.name not in passed_over]

    def attend(self, trial: Trial) -> bool:
        """Do what the trial needs now. True once it has ended for good."""
        SweepFolder(self._plan.folder).stop_if_cancelled()
        if trial.name not in self._ended and time.monotonic() >= self._paused_until:
            try:
                self._advance(trial)
                self._troubled_since.pop(trial.name, None)
            except JobError as error:
                # SLURM restarts, and queues fill up. Neither should end a night's work.
                now = time.monotonic()
                if now - self._troubled_since.setdefault(trial.name, now) > PATIENCE_SECONDS:
                    raise
                say(f"Trying again shortly, after: {error}")
                self._paused_until = now + 3 * self._runner.poll_seconds
        return trial.name in self._ended

    def prune(self, trial: Trial, epoch: int) -> None:
        """`attend` then stops the trial, which keeps its slot until it has gone."""
        if trial.name not in self._ledger.pruned and not trial.is_done():
            self._ledger.pruned[trial.name] = epoch
            self._ledger.save()

    def has_seen_the_end_of(self, trials: Iterable[Trial]) -> bool:
        return all(trial.name in self._ended for trial in trials)

    def _advance(self, trial: Trial) -> None:
        if trial.name not in self._attended:
            self._attended[trial.name] = trial
            if trial.name in self._live:
                self._starts[trial.name] = 1
                say(f"{trial.name}: reattached")
        if time.monotonic() - self._asked_at > self._runner.poll_seconds:
            self._ask_about([t for t in self._attended.values() if t.name not in self._ended])
        if trial.name not in self._live:
            if not self._go_on_with(trial):
                self._ended.add(trial.name)
        elif trial.name in self._ledger.pruned and trial.name not in self._told_to_stop:
            self._runner.stop(trial)
            self._told_to_stop.add(trial.name)

    def _ask_about(self, trials: Sequence[Trial]) -> None:
        self._live = (self._live - {trial.name for trial in trials}) | self._runner.live(trials)
        self._asked_at = time.monotonic()

    def _go_on_with(self, trial: Trial) -> bool:
        """For a trial that is not live: start it, unless it is over."""
        if epoch := self._ledger.pruned.get(trial.name):
            say(f"{trial.name}: stopped early, for its score at epoch {epoch}")
            remove(trial.run.checkpoints)
            return False
        if trial.is_done():
            say(f"{trial.name}: dev F1 {100 * (dev_f1(trial) or 0):.1f}")
            self._free_disk()
            return False
        if starts := self._starts[trial.name]:
            cancelled, cause = _ending(trial)
            if cancelled or starts > self._plan.definition.retries:
                say(f"{trial.name}: {'cancelled' if cancelled else 'failed'}: {cause}")
                return False
            say(f"{trial.name}: retry {starts} of {self._plan.definition.retries} after: {cause}")
        try:
            self._start(trial)
        except InputError as error:
            say(f"{trial.name}: failed: {error}")
            return False
        return True

    def _start(self, trial: Trial) -> None:
        run = trial.run
        remove(cancel_request(run.path))
        scored = read_record(run.scores) if run.scores.exists() else {}
        if not scored:
            remove(run.outcome)
        elif set(trial.config.scored_splits) - set(scored) and not run.model.exists():
            say(f"{trial.name}: training again, since scoring test needs the deleted weights")
            remove(run.path)
        open_run(trial.config, self._plan.workspace, run)
        say(f"{trial.name}: started as {self._runner.start(trial)}")
        self._starts[trial.name] += 1
        self._live.add(trial.name)

    def _free_disk(self) -> None:
        if self._plan.definition.keep_models != "all":
            drop_beaten_models(self._ledger.contenders)


def _ending(trial: Trial) -> tuple[bool, str]:
    """Whether the user cancelled a run that ended unfinished, and the cause."""
    status = run_status(trial.run, Queue())
    cancelled = status.state == "cancelled" or cancel_request(trial.run.path).exists()
    cause = status.cause or "it ended without its scores"
    if not trial.run.scores.exists():
        # SLURM soon forgets the cause, and a killed process left none.
        write_outcome(trial.run, "cancelled" if cancelled else "failed", cause)
    return cancelled, f"{cause.rstrip('.')}. See {status.log or trial.run.logs}"
