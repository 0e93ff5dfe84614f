"""`real-hpc run`."""

from real_hpc.cli._options import (
    DEFAULT_WORKSPACE,
    ConfigArgument,
    NameOption,
    Overrides,
    WorkspaceOption,
)


def run(
    config: ConfigArgument,
    overrides: Overrides = None,
    name: NameOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Preprocess, train, score and report. Run it again to finish what is missing."""
    from real_hpc.cli._training import train_here
    from real_hpc.report.terminal import show_run
    from real_hpc.stages.gather import gather
    from real_hpc.workspace.paths import Workspace

    folder = train_here(config, overrides or [], name, Workspace(workspace))
    report = gather([folder.path], Workspace(workspace))
    show_run(folder)
    print(f"Report: {report}")
