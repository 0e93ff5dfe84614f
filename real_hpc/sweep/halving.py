"""Early stopping. Import this module only inside `private_ray`."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace

from ray.tune.schedulers import ASHAScheduler

from real_hpc.sweep.definition import EarlyStopping
from real_hpc.sweep.plan import Trial
from real_hpc.sweep.relay import epoch_scores


class Halving:
    """Tune's ASHA, told what the run folders hold, so that a relaunch forgets no rung."""

    def __init__(
        self, settings: EarlyStopping, search: Sequence[Trial], pruned: Mapping[str, int]
    ) -> None:
        self._asha = ASHAScheduler(
            time_attr="epoch",
            metric="dev_f1",
            mode="max",
            max_t=max(settings.grace_epochs, *(trial.config.train.epochs for trial in search)),
            grace_period=settings.grace_epochs,
            reduction_factor=settings.reduction_factor,
            stop_last_trials=False,
        )
        self._judged = {trial.name: 0 for trial in search}
        for trial in search:
            self._asha.on_trial_add(None, SimpleNamespace(trial_id=trial.name))
            scores = epoch_scores(trial.run)[: pruned.get(trial.name)]
            for epoch, dev_f1 in enumerate(scores, start=1):
                self.stops(trial, epoch, dev_f1)

    def stops(self, trial: Trial, epoch: int, dev_f1: float) -> bool:
        # Nothing is saved by stopping a trial after its last epoch.
        if not self._judged.get(trial.name, epoch) < epoch < trial.config.train.epochs:
            return False
        self._judged[trial.name] = epoch
        result = {"epoch": epoch, "dev_f1": dev_f1}
        decision = self._asha.on_trial_result(None, SimpleNamespace(trial_id=trial.name), result)
        return decision == ASHAScheduler.STOP
