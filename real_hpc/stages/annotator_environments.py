"""Builds a worker's environment: Python from conda-forge, then the pinned packages with pip."""

import asyncio
import os
import subprocess
import tempfile
from pathlib import Path

from real_hpc.errors import JobError
from real_hpc.graph.workers.backends import STAGED, Environment
from real_hpc.workspace.publish import remove
from real_hpc.workspace.records import write_record


def build_environment(environment: Environment, models: Path) -> None:
    """An environment cannot be renamed, so it is built in place and its record comes last."""
    folder = environment.folder(models)
    remove(folder)
    folder.mkdir(parents=True)
    try:
        # Home quotas and /tmp are small, so the downloads pass through here.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            asyncio.run(_install_python(environment.python_version, folder, Path(scratch)))
            _install_requirements(environment, models, scratch)
    except BaseException:
        remove(folder)
        raise
    write_record(folder / STAGED, {"python": environment.python_version})


async def _install_python(version: str, folder: Path, scratch: Path) -> None:
    import rattler
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    try:
        records = await rattler.solve(
            ["conda-forge"],
            [f"python={version}", "pip"],
            gateway=rattler.Gateway(cache_dir=scratch / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder, cache_dir=scratch / "packages", show_progress=False)
    except (GatewayError, SolverError, InstallerError) as error:
        raise JobError(
            f"Python {version} could not be installed from conda-forge: {error}. "
            "Run the same fetch again on a machine with a network."
        ) from error


def _install_requirements(environment: Environment, models: Path, scratch: str) -> None:
    options = ["--no-cache-dir", "--no-compile", "--no-input", "--no-user"]
    command = [str(environment.python(models)), "-I", "-m", "pip", "install", *options]
    pip = subprocess.run(
        [*command, "--requirement", str(environment.requirements)],
        env={**os.environ, "TMPDIR": scratch, "PIP_REQUIRE_VIRTUALENV": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    if pip.returncode:
        last_lines = "\n".join(pip.stderr.strip().splitlines()[-8:])
        raise JobError(
            f"pip could not install {environment.requirements}. "
            f"Mend what it names, and run the same fetch again:\n{last_lines}"
        )
