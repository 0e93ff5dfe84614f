"""The training loop."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from statistics import fmean

from real_hpc.config.experiment import TrainConfig
from real_hpc.graph.graph import Example
from real_hpc.model.trained import TrainedModel
from real_hpc.scoring.official import headline, score
from real_hpc.training.checkpoint import Checkpoints, diverged
from real_hpc.training.engine import load_weights
from real_hpc.training.journal import open_journal
from real_hpc.training.learner import Learner, predict_together
from real_hpc.training.ranks import Ranks
from real_hpc.training.stopping import StopRequest, stopped
from real_hpc.workspace.paths import RunFolder


def fit(
    model: TrainedModel,
    train: Sequence[Example],
    dev: Sequence[Example],
    settings: TrainConfig,
    run: RunFolder,
    ranks: Ranks,
    stop: StopRequest,
) -> tuple[TrainedModel, int]:
    """Train on from the checkpoint, if any. Returns the selected epoch's model, and its number."""
    checkpoints = Checkpoints(run.checkpoints)
    progress = checkpoints.progress()
    learner = _resumed_learner(model, train, settings, ranks, checkpoints)
    engine, schedule = learner.engine, learner.schedule
    dev_instances = model.instances(dev)
    dev_gold = {example.procedure.id: example.procedure.grid for example in dev}
    saved_at, batches = (
        time.monotonic(),
        schedule.batches(progress.step // schedule.steps_per_epoch),
    )

    with ExitStack() as stack:
        stack.callback(engine.close)
        journal = None
        if ranks.is_leader:
            journal = stack.enter_context(
                open_journal(
                    run.metrics, progress.metrics_bytes, progress.step, schedule.total_steps
                )
            )
        for step in range(progress.step, schedule.total_steps):
            finished_epochs, position = divmod(step, schedule.steps_per_epoch)
            epoch = finished_epochs + 1
            own_loss = learner.loss(batches[position], step)
            learner.learn(own_loss, step)
            losses, signals, waited = ranks.gather_numbers(
                own_loss.item(), stop.signal_number, time.monotonic() - saved_at
            )
            if not all(map(math.isfinite, losses)):
                raise diverged("loss is", step + 1)
            progress.step += 1
            progress.epoch_loss += fmean(losses)
            if journal:
                rate = settings.head_learning_rate * schedule.rate_factor(step)
                journal.step(progress.step, epoch, fmean(losses), rate)

            if position + 1 == schedule.steps_per_epoch:
                predicted = predict_together(engine.model(), dev_instances, ranks)
                f1 = headline(score(model.task, predicted, dev_gold))
                if journal:
                    journal.epoch(progress.step, epoch, progress.epoch_loss / len(batches), f1)
                if f1 > progress.best_f1 and settings.select == "best":
                    progress.best_f1, progress.best_epoch = f1, epoch
                    weights = engine.weights()
                    if ranks.is_leader:
                        checkpoints.save_best(progress, weights)
                progress.epoch_loss, batches = 0.0, schedule.batches(epoch)

            is_last = progress.step == schedule.total_steps
            if any(signals) or is_last or waited[0] >= settings.checkpoint_seconds:
                state = engine.weights() | engine.optimizer_state()
                if journal:
                    progress.metrics_bytes = journal.durable_size()
                    checkpoints.save_latest(progress, state)
                del state
                # No rank may leave, and so end the job, before the checkpoint is published.
                ranks.gather_numbers(0)
                saved_at = time.monotonic()
            if any(signals) and not is_last:
                raise stopped(int(max(signals)), f"after step {progress.step}")
        model = engine.model()

    if progress.best_epoch:
        load_weights(model, checkpoints.load_best(progress))
    return model, progress.best_epoch or settings.epochs


def _resumed_learner(
    model: TrainedModel,
    train: Sequence[Example],
    settings: TrainConfig,
    ranks: Ranks,
    checkpoints: Checkpoints,
) -> Learner:
    if not checkpoints.progress().step:
        return Learner(model, train, settings, ranks)
    state = checkpoints.load_latest()
    load_weights(model, state)
    learner = Learner(model, train, settings, ranks)
    learner.engine.restore_optimizer(state, learner.loss([0], step=0))
    return learner
