"""Trials under Ray Tune. Import this module only inside `private_ray`.

Tune decides when a trial starts and when it is stopped early. Training itself is a process or a
job outside Ray, so it outlives the driver, and a Tune trial only relays the run's metrics.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ray import tune
from ray.tune.schedulers import FIFOScheduler

from real_hpc.errors import JobError
from real_hpc.sweep.halving import Halving
from real_hpc.sweep.plan import Trial
from real_hpc.sweep.relay import Relay, epoch_scores
from real_hpc.sweep.supervisor import Supervisor


class _Scheduler(FIFOScheduler):
    """Lives in the driver, where one query to SLURM can serve every trial."""

    def __init__(
        self, trials: Sequence[Trial], supervisor: Supervisor, halving: Halving | None
    ) -> None:
        super().__init__()
        self._trials = {str(trial.run.path): trial for trial in trials}
        self._supervisor = supervisor
        self._halving = halving
        self.failure: Exception | None = None

    def on_trial_result(self, tune_controller: Any, trial: Any, result: dict[str, Any]) -> str:
        try:
            over = self._is_over(self._trials[trial.config["run"]], result)
        except Exception as error:
            # Tune would bury it in a traceback of its own.
            self.failure, over = error, True
        return self.STOP if over else self.CONTINUE

    def _is_over(self, trial: Trial, result: dict[str, Any]) -> bool:
        if "dev_f1" not in result:
            ended = self._supervisor.attend(trial)
            return ended and result["epoch"] >= len(epoch_scores(trial.run))
        if self._halving and self._halving.stops(trial, result["epoch"], result["dev_f1"]):
            self._supervisor.prune(trial, result["epoch"])
        return False


class _OnFailure(tune.Stopper):
    def __init__(self, scheduler: _Scheduler) -> None:
        self._scheduler = scheduler

    def __call__(self, trial_id: str, result: dict[str, Any]) -> bool:
        return self.stop_all()

    def stop_all(self) -> bool:
        return self._scheduler.failure is not None

    def __getstate__(self) -> dict[str, object]:
        """Tune pickles its stopper into snapshots, which nothing reads."""
        return {}


def run_trials(
    trials: Sequence[Trial], supervisor: Supervisor, halving: Halving | None, scratch: Path
) -> None:
    """Return once every trial has finished, failed for good or been stopped early."""
    scheduler = _Scheduler(trials, supervisor, halving)
    tune.run(
        Relay,
        config={"run": tune.grid_search([str(trial.run.path) for trial in trials])},
        scheduler=scheduler,
        stop=_OnFailure(scheduler),
        max_concurrent_trials=supervisor.slots,
        reuse_actors=True,
        max_failures=3,
        raise_on_failed_trial=False,
        storage_path=str(scratch / "tune"),
        trial_dirname_creator=lambda trial: trial.trial_id,
        verbose=0,
    )
    if scheduler.failure:
        raise scheduler.failure
    if not supervisor.has_seen_the_end_of(trials):
        raise JobError("Ray stopped before the trials had ended. The same command carries on.")
