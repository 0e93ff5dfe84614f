"""Ways to disturb a real training at a chosen step."""

import signal
from contextlib import contextmanager

from safetensors.torch import load_file

from real_hpc.training.learner import Learner


@contextmanager
def before_step(wanted, act):
    """Call `act(learner)` as step `wanted`, counted from 1, begins."""
    original = Learner.loss

    def loss(learner, batch, step):
        if step + 1 == wanted:
            act(learner)
        return original(learner, batch, step)

    Learner.loss = loss
    try:
        yield
    finally:
        Learner.loss = original


def signal_before_step(step, number=signal.SIGUSR1):
    return before_step(step, lambda _: signal.raise_signal(number))


def weights_of(run):
    return load_file(run.model / "heads.safetensors") | load_file(
        run.model / "encoder" / "model.safetensors"
    )
