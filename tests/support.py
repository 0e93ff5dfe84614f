"""Helpers that tests import."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "real_hpc"]


def require(condition, reason):
    """Skip on a user's machine, but fail in CI, where nothing may be skipped."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def real_hpc(*arguments, code=0, **options):
    """Run the real command, and check its exit code."""
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options
    )
    assert result.returncode == code, result.stdout + result.stderr
    assert code != 2 or "Traceback" not in result.stderr, result.stderr
    return result
