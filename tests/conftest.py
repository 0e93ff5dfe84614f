"""Fixtures that every part of the suite shares."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from real_hpc.config.loading import load_config
from real_hpc.workspace.paths import Workspace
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


@pytest.fixture(scope="session")
def prepared(tiny, tmp_path_factory):
    """A workspace in which the tiny config is staged and its shards are built."""
    from real_hpc.stages.fetch import ensure_staged
    from real_hpc.stages.preprocess import preprocess

    workspace = Workspace(tmp_path_factory.mktemp("prepared"))
    config = load_config(str(tiny))
    ensure_staged(config, workspace)
    preprocess(config, workspace)
    return workspace


@pytest.fixture(scope="session")
def examples(tiny, prepared):
    """The sample's training procedures with their graphs."""
    from real_hpc.stages.preprocess import preprocess

    return list(preprocess(load_config(str(tiny)), prepared).split("train"))
