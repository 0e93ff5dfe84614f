"""What a Tune trial runs. Each is a process on the login node, so this imports little.

Import this module only inside `private_ray`.
"""

import time
from pathlib import Path

from ray import tune

from real_hpc.errors import InputError
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.runs import read_metrics

_HEARTBEAT_SECONDS = 1


class Relay(tune.Trainable):
    """Reports each epoch's dev score once, and a heartbeat in between."""

    def setup(self, config: dict[str, str]) -> None:
        self.run = RunFolder(Path(config["run"]))
        self.relayed = 0

    def reset_config(self, config: dict[str, str]) -> bool:
        self.setup(config)
        return True

    def step(self) -> dict[str, float]:
        scores = epoch_scores(self.run)
        if len(scores) <= self.relayed:
            time.sleep(_HEARTBEAT_SECONDS)
            return {"epoch": self.relayed}
        self.relayed += 1
        return {"epoch": self.relayed, "dev_f1": scores[self.relayed - 1]}

    def save_checkpoint(self, checkpoint_dir: str) -> None:
        """The run folder holds all the state."""


def epoch_scores(run: RunFolder) -> list[float]:
    try:
        return [line["dev_f1"] for line in read_metrics(run, "epoch")]
    except (InputError, OSError):
        # A damaged run must not end the sweep. The report names it.
        return []
