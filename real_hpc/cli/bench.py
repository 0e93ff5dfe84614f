"""`real-hpc bench`."""

import json
from typing import Annotated

import typer

from real_hpc.cli import _options as options


def bench(
    config: options.ConfigArgument,
    overrides: options.Overrides = None,
    rounds: Annotated[int, typer.Option(min=1, metavar="N", help="How often each is timed.")] = 3,
    as_json: options.JsonOption = False,
    workspace: options.WorkspaceOption = options.DEFAULT_WORKSPACE,
) -> None:
    """Time each stage beside the library calls that it cannot avoid. It needs no trained model."""
    from real_hpc.config.loading import load_config
    from real_hpc.workspace.paths import Workspace

    loaded = load_config(config, overrides or ())
    # Importing torch takes seconds, which a mistake in the config should not cost.
    from real_hpc.bench.measure import measure
    from real_hpc.bench.printing import as_text

    record = measure(loaded, Workspace(workspace), rounds)
    print(json.dumps(record, indent=2) if as_json else as_text(record))
