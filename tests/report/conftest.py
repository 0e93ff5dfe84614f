from dataclasses import replace

import pytest

from real_hpc.corpus.procedure import Track
from real_hpc.stages.gather import gather
from real_hpc.workspace.paths import Workspace
from tests.report.support import HOSTILE, NO_GRAPH, SAMPLE, write_sweep


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def hostile_report(tmp_path_factory):
    """A gathered search in which a variant, an id, an entity and a place look like code."""
    folder = tmp_path_factory.mktemp("hostile")
    track = Track.from_locations(["-", HOSTILE, HOSTILE])
    odd = replace(
        SAMPLE["dev"][0], id=HOSTILE, sentences=(HOSTILE, "b"), entities=(HOSTILE,), tracks=(track,)
    )
    sweep = write_sweep(
        folder / "sweep",
        {HOSTILE: ({"model.dropout": 0.1}, 0.1), "plain": ({"model.dropout": 0.3} | NO_GRAPH, 0.4)},
        splits=SAMPLE | {"test": [*SAMPLE["test"], odd]},
        plan={"winner": HOSTILE, "layout": "paper"},
        entry={"searched": True},
    )
    return gather([sweep], Workspace(folder))
