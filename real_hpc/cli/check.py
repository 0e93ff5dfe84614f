"""`real-hpc check`."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from real_hpc.cli import _options as options
from real_hpc.errors import InputError


def check(
    config: Annotated[
        str | None, typer.Argument(metavar="[CONFIG]", help="A preset or a YAML file.")
    ] = None,
    overrides: options.Overrides = None,
    site: Annotated[
        str | None, typer.Option("--site", envvar="REAL_HPC_SITE", help="Check this site profile.")
    ] = None,
    probe: Annotated[
        bool, typer.Option("--probe", help="Also run a short job that tries every rank's device.")
    ] = False,
    workspace: options.WorkspaceOption = options.DEFAULT_WORKSPACE,
) -> None:
    """Find what would fail, before anything is queued."""
    from real_hpc.cluster import preflight
    from real_hpc.cluster.probe import probe as run_probe
    from real_hpc.config.loading import load_config
    from real_hpc.config.site import load_site
    from real_hpc.stages.staging import data_is_staged
    from real_hpc.workspace.paths import Workspace

    if probe and not site:
        raise InputError("--probe submits a job. Give --site as well.")
    checks, space = _Checks(), Workspace(workspace)
    settings = config and checks.run("config", load_config, config, overrides or (), say=config)
    profile = site and checks.run("site", load_site, site, say=site)
    is_writable = checks.run("workspace", preflight.writable, space, bool(site))
    if settings:
        is_staged = checks.run("staged", preflight.staged, settings, space)
        is_readable = is_writable and data_is_staged(settings, space)
        if is_readable and checks.run("corpus", preflight.corpus, settings, space) and is_staged:
            checks.run("disk", preflight.room, settings, space)
        if not site:
            checks.run("device", preflight.local_device, settings)
    if profile:
        checks.run("device", preflight.job_devices, settings or None, profile)
        for stage in preflight.stages_to_try(profile):
            checks.run(f"{stage} job", preflight.request, profile, stage)
    checks.raise_problems()
    if probe and profile:
        checks.run("probe", run_probe, profile, space)


class _Checks:
    """Goes on after bad input, so that one pass shows all that needs mending."""

    def __init__(self) -> None:
        self._problems: list[str] = []

    def run(self, topic: str, attempt: Callable[..., Any], *arguments: Any, say: str = "") -> Any:
        try:
            found = attempt(*arguments)
        except InputError as error:
            print(f"FAIL {topic}", flush=True)
            self._problems.append(f"{topic}: {error}")
            return None
        print(f"ok   {topic}: {say or found}", flush=True)
        return found

    def raise_problems(self) -> None:
        if self._problems:
            raise InputError("\n  ".join(["This would fail:", *self._problems]))
