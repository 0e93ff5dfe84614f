"""An installed copy works away from the checkout, with nothing fetched before."""

import os
import site
import subprocess
import sys
import venv

import pytest

from tests.support import CHECKOUT, require


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def installed(source, folder):
    """The package alone in a new environment, which borrows its dependencies from this one."""
    venv.create(folder)
    python = folder / "bin" / "python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    where = call(python, "-c", "import real_hpc; print(real_hpc.__file__)", cwd=folder)
    assert where.startswith(str(packages))
    return folder / "bin" / "real-hpc"


def wheel(folder):
    call(sys.executable, "-m", "build", "--wheel", "--outdir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(_):
    require((CHECKOUT / ".git").exists(), "needs a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize(
    ("source", "overrides"),
    [
        (wheel, ["train.epochs=1"]),
        pytest.param(wheel, [], marks=pytest.mark.slow),
        pytest.param(git_url, [], marks=pytest.mark.slow),
    ],
)
def test_an_installed_copy_runs_the_sample(source, overrides, tmp_path):
    command = installed(source(tmp_path), tmp_path / "environment")
    unstaged = {name: value for name, value in os.environ.items() if name != "HF_HOME"}
    printed = call(
        command, "run", "sample", *overrides, "--name", "demo", cwd=tmp_path, env=unstaged
    )
    assert "overall" in printed
    assert (tmp_path / "workspace/runs/demo/report.html").is_file()
    plan = call(command, "sweep", "smoke", "--dry-run", cwd=tmp_path, env=unstaged)
    assert "3 of 3 runs to go" in plan
