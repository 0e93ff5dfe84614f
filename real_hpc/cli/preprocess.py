"""`real-hpc preprocess`."""

from real_hpc.cli._options import DEFAULT_WORKSPACE, ConfigArgument, Overrides, WorkspaceOption


def preprocess(
    config: ConfigArgument,
    overrides: Overrides = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Build the corpus's graph shards. Run it again to build only those that are missing."""
    from real_hpc.config.loading import load_config
    from real_hpc.stages import preprocess as stage
    from real_hpc.stages.fetch import ensure_staged
    from real_hpc.workspace.paths import Workspace

    settings, space = load_config(config, overrides or []), Workspace(workspace)
    ensure_staged(settings, space)
    for split, counts in stage.summary(stage.preprocess(settings, space)).items():
        print(split, counts)
