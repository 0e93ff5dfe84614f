"""Real processes over gloo. Nine paragraphs in fours leave a last batch of one."""

import json
import os
import subprocess
import sys
from itertools import product

import pytest
import torch

from real_hpc.config.loading import load_config
from real_hpc.corpus.jsonl import write_procedures
from real_hpc.stages.preprocess import preprocess
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import read_metrics
from tests.support import CHECKOUT
from tests.tiny_model import JOINT
from tests.training.interruptions import weights_of
from tests.training.rank import take_part

STAGES = (0, 1, 2, 3)


@pytest.fixture(scope="module")
def runs(tiny, prepared, examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    for split, part in [("train", examples[:9]), ("dev", examples[9:11])]:
        write_procedures(folder / f"{split}.jsonl", [example.procedure for example in part])
    noisy = [f"data.{split}={folder / split}.jsonl" for split in ("train", "dev")]
    noisy += ["train.select=last", "train.max_gradient_norm=0.5"]
    exact = [*noisy, "model.dropout=0", "train.encoder_dropout=false"]
    preprocess(load_config(str(tiny), exact), prepared)

    def at(stage, settings=exact):
        return [*settings, f"train.zero_stage={stage}"]

    def launch(size, launches):
        launches += [(f"{size}-ranks-zero-{stage}", at(stage), None) for stage in STAGES]
        if size == 1:
            return take_part(str(tiny), prepared, 0, 1, launches)
        command = [sys.executable, "-m", "tests.training.rank", tiny, prepared.root]
        options = {"cwd": CHECKOUT, "env": os.environ | {"OMP_NUM_THREADS": "1"}}
        ranks = [
            subprocess.Popen([*command, str(rank), str(size), json.dumps(launches)], **options)
            for rank in range(size)
        ]
        try:
            assert [rank.wait(timeout=600) for rank in ranks] == [0] * size
        finally:
            for rank in ranks:
                rank.kill()
        return None

    resumed = [(f"resumed-{s}", at(s, noisy), stop) for s in STAGES for stop in (2, None)]
    straight = [(f"straight-{stage}", at(stage, noisy), None) for stage in STAGES]
    joint = [*exact, *JOINT, "model.members=2", "model.known_places=true"]
    joints = [(f"joint-{stage}", at(stage, joint), stop) for stage in (0, 3) for stop in (2, None)]
    launch(2, [*resumed, *straight, *joints, ("wandering", at(2), 2)])
    take_part(str(tiny), prepared, 0, 1, [("joint-alone", joint, None)])
    launch(3, [("wandering", at(3), 4), ("frozen-3", [*at(1), "encoder.frozen=true"], None)])
    launch(1, [("wandering", at(0), None), ("frozen-1", [*at(0), "encoder.frozen=true"], None)])
    return prepared.run


def assert_agree(run, reference):
    # A softmax cancels these, so their gradient is rounding noise, which Adam scales up.
    idle = ("key.bias", "att_dst", "project.bias", "salience.bias")
    ours, theirs = (
        {name: weight for name, weight in weights_of(each).items() if not name.endswith(idle)}
        for each in (run, reference)
    )
    torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-4)
    losses = [[line["loss"] for line in read_metrics(each)] for each in (run, reference)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)
    assert run.predictions("dev").read_text() == reference.predictions("dev").read_text()


@pytest.mark.parametrize(("size", "stage"), list(product([1, 2, 3], STAGES))[1:])
def test_the_result_depends_on_neither_ranks_nor_stage(runs, size, stage):
    assert_agree(runs(f"{size}-ranks-zero-{stage}"), runs("1-ranks-zero-0"))


def test_ranks_share_out_the_feature_cache(runs):
    assert_agree(runs("frozen-3"), runs("frozen-1"))


@pytest.mark.parametrize("stage", [0, 3])
def test_an_ensemble_of_joint_heads_resumes_and_agrees_too(runs, stage):
    assert_agree(runs(f"joint-{stage}"), runs("joint-alone"))


@pytest.mark.parametrize("stage", STAGES)
def test_two_ranks_resume_to_the_bit(runs, stage):
    resumed, straight = runs(f"resumed-{stage}"), runs(f"straight-{stage}")
    assert [a["first_step"] for a in read_record(resumed.provenance)["attempts"]] == [1, 3]
    torch.testing.assert_close(weights_of(resumed), weights_of(straight), rtol=0, atol=0)
    assert resumed.metrics.read_text() == straight.metrics.read_text()


def test_a_run_resumes_on_other_ranks_and_stages(runs):
    attempts = read_record(runs("wandering").provenance)["attempts"]
    assert [(a["ranks"], a["first_step"]) for a in attempts] == [(2, 1), (3, 3), (1, 5)]
    assert_agree(runs("wandering"), runs("1-ranks-zero-0"))
