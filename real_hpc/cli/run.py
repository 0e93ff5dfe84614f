"""`real-hpc run`."""

from real_hpc.cli import _options as options


def run(
    config: options.ConfigArgument,
    overrides: options.Overrides = None,
    name: options.NameOption = None,
    site: options.SiteOption = None,
    wait: options.WaitOption = False,
    dry_run: options.DryRunOption = False,
    workspace: options.WorkspaceOption = options.DEFAULT_WORKSPACE,
) -> None:
    """Preprocess, train, score and report. Run it again to finish what is missing."""
    from real_hpc.cli._training import Request

    request = Request.staged(config, overrides, name, workspace, site, dry_run)
    if request.finish_run(wait, report=True):
        from real_hpc.report.terminal import show_run
        from real_hpc.stages.gather import gather

        if not site:
            gather([request.run.path], request.workspace)
        show_run(request.run)
        print(f"Report: {request.run.path / 'report.html'}")
