"""What a sweep does in other processes, so that the driver stays small. Imports wait for them."""

import pickle
import sys
from pathlib import Path

from real_hpc.allocator import keep_freed_memory
from real_hpc.cluster.task import log_failure
from real_hpc.config.experiment import Config
from real_hpc.errors import RealHpcError
from real_hpc.sweep.processes import registered
from real_hpc.workspace.paths import RunFolder, Workspace


def prepare(configs: list[Config], workspace: Workspace) -> None:
    from real_hpc.stages.features import cache_features
    from real_hpc.stages.preprocess import preprocess

    for config in configs:
        preprocess(config, workspace)
        cache_features(config, workspace)


def train_trial(config: Config, workspace: Workspace, run: RunFolder) -> None:
    with registered(run):
        from real_hpc.stages.train import train

        train(config, workspace, run)


def report(folder: Path, workspace: Workspace) -> None:
    from real_hpc.stages.gather import gather

    gather([folder], workspace)


def main() -> None:
    """Do the work that the driver, our parent, writes to standard input."""
    keep_freed_memory()
    try:
        pickle.load(sys.stdin.buffer)()
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:
        log_failure(error)
        sys.exit(error.exit_code if isinstance(error, RealHpcError) else 1)


if __name__ == "__main__":
    main()
