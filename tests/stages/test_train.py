"""Training through DeepSpeed in this process, as one rank."""

import os
import resource
import signal
import subprocess
import time

import pytest
import torch
from safetensors.torch import load_file

from real_hpc.config.loading import load_config
from real_hpc.corpus.actions import read_actions
from real_hpc.corpus.jsonl import write_procedures
from real_hpc.errors import InputError, JobError, Stopped
from real_hpc.model.storage import load_model
from real_hpc.stages.preprocess import preprocess
from real_hpc.stages.train import default_name, is_finished, train
from real_hpc.training.checkpoint import Checkpoints
from real_hpc.training.learner import Learner
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import read_metrics, read_outcome
from tests.support import COMMAND
from tests.training.interruptions import before_step, signal_before_step, weights_of


@pytest.fixture
def run(tmp_path):
    return RunFolder(tmp_path / "runs" / "run")


@pytest.fixture(scope="module")
def launch(tiny, prepared):
    def launch(run, *overrides):
        config = load_config(str(tiny), overrides)
        preprocess(config, prepared)
        train(config, prepared, run)
        return config

    return launch


@pytest.fixture(scope="module")
def undisturbed(launch, tmp_path_factory):
    run = RunFolder(tmp_path_factory.mktemp("undisturbed"))
    launch(run)
    return run


def assert_identical(run, reference):
    torch.testing.assert_close(weights_of(run), weights_of(reference), rtol=0, atol=0)
    assert run.metrics.read_text() == reference.metrics.read_text()
    assert run.scores.read_text() == reference.scores.read_text()


def own_data(examples, path):
    write_procedures(path, [example.procedure for example in examples])
    return f"data.train={path}", f"data.dev={path}"


def test_a_finished_run_holds_the_best_epoch(undisturbed):
    names = {path.name for path in undisturbed.path.glob("[!.]*")}
    assert names == {
        *("config.yaml", "provenance.json", "outcome.json", "metrics.jsonl", "scores.json"),
        *("logs", "model", "predictions", "answers"),
    }
    best = max(read_metrics(undisturbed, "epoch"), key=lambda epoch: epoch["dev_f1"])
    scores = read_record(undisturbed.scores)
    assert (scores["epoch"], scores["dev"]["document"]["f1"]) == (best["epoch"], best["dev_f1"])
    steps = [line["step"] for line in read_metrics(undisturbed, "step")]
    assert steps == list(range(1, read_record(undisturbed.provenance)["total_steps"] + 1))


def test_another_seed_gives_another_run(launch, run, undisturbed):
    launch(run, "train.seed=2")
    assert read_metrics(run)[0] != read_metrics(undisturbed)[0]


def test_the_model_overfits_a_few_paragraphs(launch, run, examples, tmp_path):
    data = own_data(examples[:3], tmp_path / "few.jsonl")
    settings = ("model.width=32", "model.dropout=0", "model.location_weight=1", "train.epochs=90")
    launch(run, *data, *settings, "train.head_learning_rate=0.02", "train.select=last")
    assert read_record(run.scores)["dev"]["document"]["f1"] >= 0.97


def test_stopping_twice_repeats_no_step_and_changes_no_bit(launch, run, undisturbed):
    for step, number in [(4, signal.SIGINT), (11, signal.SIGTERM)]:
        with signal_before_step(step, number), pytest.raises(Stopped, match=f"after step {step}"):
            launch(run)
        assert read_outcome(run)["state"] == "stopped"
        assert not run.scores.exists()
    launch(run)
    assert_identical(run, undisturbed)
    assert [a["first_step"] for a in read_record(run.provenance)["attempts"]] == [1, 5, 12]


def test_a_killed_command_carries_on(launch, tiny, prepared, undisturbed):
    run = prepared.run("killed")
    arguments = ["train", tiny, "train.checkpoint_seconds=0.1", "--name", run.name]
    threads = {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    command = [*COMMAND, *arguments, "--workspace", prepared.root]
    with subprocess.Popen(command, env=os.environ | threads) as process:
        while process.poll() is None and not Checkpoints(run.checkpoints).progress().step:
            time.sleep(0.01)
        process.kill()
    assert not run.scores.exists()
    with run.metrics.open("a") as metrics:
        metrics.write('{"kind": "step", "st')
    launch(run)
    assert_identical(run, undisturbed)
    assert read_record(run.provenance)["attempts"][1]["first_step"] > 1


def test_a_full_disk_leaves_the_previous_checkpoint(launch, run, undisturbed):
    with signal_before_step(3), pytest.raises(Stopped):
        launch(run)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(JobError, match="previous checkpoint is intact"):
            # Larger than any file but a checkpoint, and than pytest's own capture.
            resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
            launch(run, "train.checkpoint_seconds=0")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in run.checkpoints.iterdir()] == ["latest.safetensors"]
    launch(run)
    assert_identical(run, undisturbed)


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(launch, run):
    def spoil(learner: Learner):
        learner.engine.model().network.heads.states.emission.bias.data.fill_(float("nan"))

    with before_step(4, spoil), pytest.raises(JobError, match="not finite at step 4"):
        launch(run, "train.checkpoint_seconds=0")
    checkpoints = Checkpoints(run.checkpoints)
    assert checkpoints.progress().step == 3
    assert all(tensor.isfinite().all() for tensor in checkpoints.load_latest().values())
    assert read_outcome(run)["state"] == "failed"
    assert not run.scores.exists()


def test_the_same_name_with_another_config_is_refused(launch, undisturbed):
    with pytest.raises(InputError, match=r"model.heads \(was 3, now 2\); train.seed \(was 1"):
        launch(undisturbed, "train.seed=2", "model.heads=2")
    assert read_outcome(undisturbed)["state"] == "done"


def test_a_folder_in_training_is_refused(launch, run):
    with exclusive(run.lock, ""), pytest.raises(InputError, match="another process"):
        launch(run)


def test_changed_data_is_refused(launch, run, examples, tmp_path):
    with signal_before_step(1), pytest.raises(Stopped):
        launch(run, *own_data(examples[:8], tmp_path / "own.jsonl"))
    with pytest.raises(InputError, match="other shards"):
        launch(run, *own_data(examples[1:9], tmp_path / "own.jsonl"))


def test_test_can_be_scored_later_without_training(launch, run, undisturbed, tiny):
    launch(run, "score_test=false")
    assert "test" not in read_record(run.scores)
    assert not run.predictions("test").exists()
    assert not is_finished(load_config(str(tiny)), run)
    assert is_finished(launch(run), run)
    assert_identical(run, undisturbed)
    assert len(read_record(run.provenance)["attempts"]) == 1


def test_frozen_runs_share_a_cache_and_save_a_whole_model(launch, run, prepared, tmp_path):
    earlier = set(prepared.features.glob("*.h5"))
    config = launch(run, "encoder.frozen=true", "encoder.layers=[0,1]")
    written = {path: path.stat().st_mtime_ns for path in prepared.features.glob("*.h5")}
    launch(
        RunFolder(tmp_path / "other"), "encoder.frozen=true", "encoder.layers=[0,1]", "train.seed=2"
    )
    assert written == {path: path.stat().st_mtime_ns for path in prepared.features.glob("*.h5")}

    shards = preprocess(config, prepared)
    assert len(written.keys() - earlier) == len(shards.shards)
    dev, scored = shards.split("dev"), read_actions(run.predictions("dev"))
    for example, predictions in zip(dev, load_model(run.model, "cpu").predict(dev), strict=True):
        assert [p.track for p in predictions] == list(scored[example.procedure.id].values())


def test_training_can_start_from_a_model_of_another_shape(run, prepared, undisturbed):
    overrides = [f"train.start_from={undisturbed.model}", "train.epochs=1", "train.precision=fp32"]
    rates = ["train.learning_rate=1e-9", "train.head_learning_rate=1e-9"]
    train(load_config("sample", [*overrides, *rates]), prepared, run)
    torch.testing.assert_close(weights_of(run), weights_of(undisturbed), rtol=0, atol=1e-6)


def test_mixed_precision_keeps_fp32_weights(launch, run, undisturbed):
    launch(run, "train.precision=bf16")
    assert {weight.dtype for weight in weights_of(run).values()} == {torch.float32}
    mixed, full = (
        [line["loss"] for line in read_metrics(each, "step")] for each in (run, undisturbed)
    )
    assert mixed != full
    assert mixed == pytest.approx(full, rel=0.02)


def test_adapters_change_linear_layers_alone_and_are_merged(launch, run, tiny):
    with signal_before_step(2), pytest.raises(Stopped):
        launch(run, "encoder.adapter_rank=2")
    saved = load_file(run.checkpoints / "latest.safetensors")
    assert {"lora" in name for name in saved if "encoder." in name} == {True}
    launch(run, "encoder.adapter_rank=2")
    before, after = (load_file(f / "encoder/model.safetensors") for f in (tiny.parent, run.model))
    changed = {name for name in after if not torch.equal(before[name], after[name])}
    linear = ("query.weight", "key.weight", "value.weight", "dense.weight")
    assert changed == {name for name in after if name.endswith(linear)} != set()


def test_a_users_deepspeed_file_is_merged_in(launch, run, tmp_path):
    path = tmp_path / "ds.json"
    path.write_text('{"train_batch_size": "auto", "zero_optimization": {"no_such_key": 1}}')
    with pytest.raises(InputError, match=r"(?s)DeepSpeed refuses.*no_such_key"):
        launch(run, f"train.deepspeed={path}", "train.zero_stage=1")


def test_default_names():
    assert default_name("conf/my.yaml", []) == "my"
    assert default_name("propara", ["train.epochs=2", "score_test=false"]) == "propara-epochs=2"
    first, second = (default_name("sample", [f"data.train=a{c}b"]) for c in "/ ")
    assert first != second
    assert first.startswith("sample-train=a_b-")
