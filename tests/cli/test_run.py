"""`run`, `train`, `preprocess`, `check` and `status` on this machine, without SLURM."""

import json
import os
import shutil

import pytest

from real_hpc.cluster import preflight
from real_hpc.config.loading import load_config
from real_hpc.errors import InputError
from real_hpc.workspace.paths import Workspace
from tests.support import real_hpc


@pytest.fixture(scope="module")
def finished(tiny, prepared, tmp_path_factory):
    workspace = tmp_path_factory.mktemp("local")
    return workspace, real_hpc("run", tiny, "--name", "demo", "--workspace", workspace)


def status_of(workspace, name):
    listing = real_hpc("status", name, "--json", "--workspace", workspace).stdout
    return json.loads(listing)["statuses"][0]


def test_run_goes_from_the_corpus_to_a_report(finished):
    workspace, result = finished
    run = Workspace(workspace).run("demo")
    f1 = json.loads(run.scores.read_text())["dev"]["document"]["f1"]
    assert f"{f1:.3f}" in result.stdout
    assert str(run.path / "report.html") in result.stdout and (run.path / "report.html").exists()
    assert status_of(workspace, "demo")["state"] == "done"


def test_a_finished_run_is_shown_and_another_config_refused(finished, tiny):
    workspace, _ = finished
    run, options = Workspace(workspace).run("demo"), ("--name", "demo", "--workspace", workspace)
    before = run.provenance.read_bytes()
    assert "overall" in real_hpc("train", tiny, *options).stdout
    assert (
        "train.seed (was 1, now 2)"
        in real_hpc("run", tiny, "train.seed=2", *options, code=2).stderr
    )
    assert run.provenance.read_bytes() == before


def test_preprocess_builds_only_what_is_missing(finished, tiny):
    workspace, _ = finished
    lost, *kept = sorted(workspace.glob("shards/*/*.h5"))
    times = [path.stat().st_mtime_ns for path in kept]
    lost.unlink()
    printed = real_hpc("preprocess", tiny, "--workspace", workspace).stdout
    assert f"1 of {len(kept) + 1} shards to build" in printed and "candidate recall" in printed
    assert lost.exists() and [path.stat().st_mtime_ns for path in kept] == times


def test_status_and_cancel_know_a_killed_run_and_a_misspelt_name(finished, tmp_path):
    run = Workspace(tmp_path).run("killed")
    shutil.copytree(finished[0] / "runs" / "demo", run.path)
    run.scores.unlink()
    run.outcome.unlink()
    table = real_hpc("status", "--workspace", tmp_path).stdout
    assert "step 22 of 22" in table and "killed: its process was killed" in table
    assert "Nothing to cancel" in real_hpc("cancel", "killed", "--workspace", tmp_path).stdout
    assert (
        "Did you mean killed" in real_hpc("cancel", "kiled", "--workspace", tmp_path, code=2).stderr
    )


def test_a_dry_run_trains_nothing(tiny, prepared, tmp_path):
    assert "would build" in real_hpc("run", tiny, "--dry-run", "--workspace", tmp_path).stdout
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_bad_corpus_is_refused_by_its_line(command, tiny, prepared, tmp_path):
    corpus = tmp_path / "mine.jsonl"
    corpus.write_text("\n{not json}\n")
    data = (f"data.train={corpus}", f"data.dev={corpus}")
    message = real_hpc(command, tiny, *data, "--workspace", tmp_path, code=2).stderr
    assert "mine.jsonl" in message and "line 2" in message
    assert not (tmp_path / "runs").exists()


def test_check_names_a_bad_key_and_a_workspace_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    result = real_hpc("check", "sample", "train.sed=1", "--workspace", tmp_path / "file/w", code=2)
    assert "Did you mean train.seed" in result.stderr and "cannot be written" in result.stderr


def test_check_compares_the_disk_with_what_a_run_takes(tiny, prepared, finished, monkeypatch):
    config, used = load_config(str(tiny)), finished[0] / "runs" / "demo" / "model"
    assert "are free" in preflight.room(config, prepared)
    # Room for the finished model, but not for its checkpoints.
    free = sum(path.stat().st_size for path in used.rglob("*"))
    usage = shutil.disk_usage(prepared.root)._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match="Make room"):
        preflight.room(config, prepared)


def test_a_site_without_slurm_is_no_local_run(tiny, prepared, tmp_path):
    # An empty PATH holds no SLURM client that could be started.
    options = ("--site", "cpu", "--workspace", tmp_path)
    result = real_hpc("run", tiny, *options, env={**os.environ, "PATH": str(tmp_path)}, code=2)
    assert "Use a SLURM login node" in result.stderr
    assert not (tmp_path / "runs").exists()
