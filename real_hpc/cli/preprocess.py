"""`real-hpc preprocess`."""

from real_hpc.cli import _options as options


def preprocess(
    config: options.ConfigArgument,
    overrides: options.Overrides = None,
    site: options.SiteOption = None,
    wait: options.WaitOption = False,
    dry_run: options.DryRunOption = False,
    workspace: options.WorkspaceOption = options.DEFAULT_WORKSPACE,
) -> None:
    """Build the corpus's graph shards. Run it again to build only those that are missing."""
    from functools import partial

    from real_hpc.cli._training import Request
    from real_hpc.cluster.follow import follow
    from real_hpc.cluster.shard_jobs import shards_status, submit_preprocessing
    from real_hpc.cluster.submit import Submitter
    from real_hpc.stages import preprocess as stage

    request = Request.staged(config, overrides, None, workspace, site, dry_run)
    plan = stage.plan_shards(request.config, request.workspace)
    print(f"{len(plan.missing())} of {plan.count} shards to build, in {plan.folder}", flush=True)
    if request.site and plan.missing():
        submitter = Submitter(request.site, request.workspace, plan.folder, dry_run)
        jobs = submit_preprocessing(request.config, submitter)
        if not dry_run:
            print(*jobs, sep="\n", flush=True)
        if dry_run or not wait:
            return
        follow(partial(shards_status, plan.folder))
    if not dry_run:
        _show(stage.summary(stage.preprocess(request.config, request.workspace)))


def _show(summary: dict[str, dict[str, object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table("", *(Column(split, justify="right") for split in summary), box=None)
    for figure in summary["train"]:
        table.add_row(
            figure.replace("_", " "), *(_cell(split[figure]) for split in summary.values())
        )
    Console().print(table)


def _cell(figure: object) -> str:
    if figure is None:
        return "-"
    return f"{figure:.1%}" if isinstance(figure, float) else f"{figure:,}"
