"""`real-hpc train`."""

from real_hpc.cli._options import (
    DEFAULT_WORKSPACE,
    ConfigArgument,
    NameOption,
    Overrides,
    WorkspaceOption,
)


def train(
    config: ConfigArgument,
    overrides: Overrides = None,
    name: NameOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Train and score a model, building missing shards first. Run it again to resume."""
    from real_hpc.cli._training import train_here
    from real_hpc.workspace.paths import Workspace

    folder = train_here(config, overrides or [], name, Workspace(workspace))
    print(f"Scores: {folder.scores}")
