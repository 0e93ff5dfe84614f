import json
from dataclasses import replace

import pytest

from real_hpc.errors import JobError
from real_hpc.stages.predict import Request
from real_hpc.stages.predict_parts import Plan, adopt, cut_into_parts, merge_parts, predict_part
from real_hpc.workspace.paths import Workspace
from tests.tracking.untrained import model  # noqa: F401


@pytest.fixture
def launch(model, tmp_path):  # noqa: F811
    def planned(text, part_size=2):
        (tmp_path / "in.txt").write_text(text)
        request = Request([tmp_path / "in.txt"], tmp_path / "out.jsonl")
        folder = tmp_path / "prediction"
        plan, _ = cut_into_parts(model, request, folder, folder / "new", part_size)
        adopt(plan, folder / "new")
        return Plan.read(folder)

    return planned


TEXT = "Ice melts.\n\nWater boils.\n\nSteam rises."


def test_parts_finish_in_any_order_and_read_only_their_own_input(launch, tmp_path):
    plan, workspace = launch(TEXT), Workspace(tmp_path)
    (tmp_path / "in.txt").unlink()
    (plan.inputs / "part-00000").unlink()
    predict_part(plan, 1, workspace, "cpu")
    with pytest.raises(JobError, match="1 of 2 parts are missing"):
        merge_parts(plan)
    plan = launch(TEXT)
    assert plan.missing() == [0]
    predict_part(plan, 0, workspace, "cpu")
    merge_parts(plan)
    lines = map(json.loads, plan.output.read_text().splitlines())
    assert [line["text"] for line in lines] == TEXT.split("\n\n")
    assert plan.is_merged
    plan.output.write_text("edited")
    assert not plan.is_merged


@pytest.mark.parametrize("other", [(TEXT.replace("Steam", "Smoke"), 2), (TEXT, 1)])
def test_tracks_of_other_input_or_another_cut_are_not_taken_for_done(launch, other):
    earlier = launch(TEXT).tracks(0)
    earlier.parent.mkdir(parents=True)
    earlier.touch()
    assert 0 in launch(*other).missing()
    assert not earlier.exists()


def test_a_task_refuses_a_model_that_has_changed(launch, tmp_path):
    with pytest.raises(JobError, match="has changed since the submission"):
        predict_part(replace(launch(TEXT), model_digest="older"), 0, Workspace(tmp_path), "cpu")
