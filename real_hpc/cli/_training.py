"""What `run` and `train` share."""

from real_hpc.config.loading import load_config
from real_hpc.stages.fetch import ensure_staged
from real_hpc.stages.preprocess import preprocess
from real_hpc.stages.train import default_name, is_finished, open_run, train
from real_hpc.workspace.paths import RunFolder, Workspace


def train_here(
    argument: str, overrides: list[str], name: str | None, workspace: Workspace
) -> RunFolder:
    config = load_config(argument, overrides)
    run = workspace.run(default_name(argument, overrides) if name is None else name)
    ensure_staged(config, workspace)
    open_run(config, workspace, run)
    if not is_finished(config, run):
        preprocess(config, workspace)
        train(config, workspace, run)
    return run
