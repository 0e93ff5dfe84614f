"""The `real-hpc` command. Each public module here holds the command of its own name."""

import importlib
import sys

import typer

from real_hpc.allocator import keep_freed_memory
from real_hpc.errors import RealHpcError

_COMMANDS = (
    "run",
    "fetch",
    "check",
    "preprocess",
    "train",
    "evaluate",
    "predict",
    "graph",
    "sweep",
    "gather",
    "status",
    "cancel",
    "nightly",
    "bench",
)

app = typer.Typer(
    help="Track entities through procedural text with REAL, here or on a SLURM cluster.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _commands() -> None:
    pass


for _name in _COMMANDS:
    app.command()(getattr(importlib.import_module(f"{__name__}.{_name}"), _name))


def main() -> None:
    keep_freed_memory()
    try:
        app(prog_name="real-hpc")
    except RealHpcError as error:
        print(f"real-hpc: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        # A full disk or a missing permission is no bug of ours.
        print(f"real-hpc: {error}", file=sys.stderr)
        sys.exit(1)
