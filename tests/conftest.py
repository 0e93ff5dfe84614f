"""Fixtures that every part of the suite shares."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import CHECKOUT, require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Downloads are kept between test runs, and shared by every test's workspace.
os.environ.setdefault("HF_HOME", str(CHECKOUT / "workspace" / "test-downloads"))
for variable in ("REAL_HPC_SITE", "REAL_HPC_WORKSPACE"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session")
def shared() -> Path:
    """The third-party data and reference outputs, which are not part of the project."""
    folder = CHECKOUT.parent / "shared"
    require(folder.is_dir(), "needs ProPara and the reference outputs in ../shared")
    return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory) -> Path:
    """A config file: the sample corpus and a random one-layer BERT, which trains in seconds."""
    from tests.tiny_model import write_tiny_config

    return write_tiny_config(tmp_path_factory.mktemp("tiny"))
