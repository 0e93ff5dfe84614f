"""A copy of the package, so that edits made after submission do not reach a job."""

import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

from real_hpc.workspace.fingerprint import file_digest, fingerprint
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.paths import PACKAGE, Workspace, shipped
from real_hpc.workspace.publish import publishing

# -P keeps the working folder, which may be the checkout, from hiding the copy.
PYTHON = (sys.executable, "-P")
_JOB_FOLDERS = ("preprocess_jobs", "slurm", "sweeps")


@cache
def freeze_code(workspace: Workspace) -> Path:
    """A folder for PYTHONPATH. One process submits the same code, however long it runs."""
    files = _package_files()
    digest = fingerprint({name: file_digest(path) for name, path in files.items()})
    target = workspace.root / "code" / digest
    with exclusive(target.with_name(".lock"), "", patience=-1):
        if not target.exists():
            with publishing(target) as draft:
                for name, path in files.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, draft / name)
    return target


def use_code_line(code: Path) -> str:
    """The shell line after which PYTHON imports the package from `code`."""
    return f'export PYTHONPATH={shlex.quote(str(code))}"${{PYTHONPATH:+:$PYTHONPATH}}"'


def _package_files() -> dict[str, Path]:
    """By their place in an installed package."""
    roots = {Path(): PACKAGE} | {Path(folder): shipped(folder) for folder in _JOB_FOLDERS}
    return {
        (PACKAGE.name / place / path.relative_to(root)).as_posix(): path
        for place, root in roots.items()
        for path in root.rglob("[!.]*")
        if path.is_file() and path.parent.name != "__pycache__"
    }
