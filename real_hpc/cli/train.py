"""`real-hpc train`."""

from real_hpc.cli import _options as options


def train(
    config: options.ConfigArgument,
    overrides: options.Overrides = None,
    name: options.NameOption = None,
    site: options.SiteOption = None,
    wait: options.WaitOption = False,
    dry_run: options.DryRunOption = False,
    workspace: options.WorkspaceOption = options.DEFAULT_WORKSPACE,
) -> None:
    """Train and score a model, building missing shards first. Run it again to resume."""
    from real_hpc.cli._training import Request

    request = Request.staged(config, overrides, name, workspace, site, dry_run)
    if request.finish_run(wait, report=False):
        from real_hpc.report.terminal import show_run

        show_run(request.run)
