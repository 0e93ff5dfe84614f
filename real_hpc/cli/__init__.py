"""The `real-hpc` command. Each public module here holds the command of its own name."""

import importlib
import pkgutil
import sys

import typer

from real_hpc.errors import RealHpcError

app = typer.Typer(
    help="Track entities through procedural text with REAL, here or on a SLURM cluster.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _commands() -> None:
    pass


for _module in pkgutil.iter_modules(__path__):
    if not _module.name.startswith("_"):
        app.command()(getattr(importlib.import_module(f"{__name__}.{_module.name}"), _module.name))


def main() -> None:
    try:
        app(prog_name="real-hpc")
    except RealHpcError as error:
        print(f"real-hpc: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        # A full disk or a missing permission is no bug of ours.
        print(f"real-hpc: {error}", file=sys.stderr)
        sys.exit(1)
