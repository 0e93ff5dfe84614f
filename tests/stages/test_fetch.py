"""Staging, from local copies and from a server on this machine that stands where GitHub does."""

import os
import shlex
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from real_hpc.config.loading import load_config
from real_hpc.corpus.published import PUBLISHED, PublishedFile
from real_hpc.errors import InputError, JobError
from real_hpc.stages import fetch_data, staging
from real_hpc.stages.fetch import ensure_staged, fetch, require_staged
from real_hpc.workspace.paths import Workspace
from tests.support import real_hpc


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "models"))
    return Workspace(tmp_path / "workspace")


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """The folder that every download comes from."""
    folder = tmp_path / "served"
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(fetch_data, "RAW_FILES", address)
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


@pytest.fixture
def local_models(tmp_path):
    """Overrides that leave only the corpus to stage."""
    (tmp_path / "config.json").write_text("{}")
    return [f"encoder.name={tmp_path}", f"data.annotator.spacy_model={tmp_path}"]


@pytest.fixture
def config(local_models):
    return load_config("propara-paper", local_models)


@pytest.fixture
def copy(shared, tmp_path):
    target = tmp_path / "copy"
    return shutil.copytree(shared / "data" / "propara", target, copy_function=shutil.copyfile)


def publish(copy, served):
    for file in PUBLISHED["propara"]:
        (served / file.origin / file.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(copy / file.name, served / file.origin / file.name)


def test_a_local_copy_is_staged_as_published(copy, config, local_models, workspace):
    where = ["--workspace", workspace.root]
    result = real_hpc("fetch", "propara-paper", *local_models, "--from", copy, *where)
    assert "is staged" in result.stdout and "not as published" not in result.stderr
    require_staged(config, workspace)
    assert not staging.data_differs_from_published(config, workspace)
    assert staging.sentence_gold(config, workspace) == workspace.data / "propara"


def test_a_copy_that_differs_is_marked_and_not_refused(copy, config, workspace, capsys):
    path = copy / "grids.v1.dev.json"
    path.write_text(path.read_text().replace("oil", "gas"))
    fetch(config, workspace, copy)
    assert "not as published: grids.v1.dev.json." in capsys.readouterr().err
    assert staging.data_differs_from_published(config, workspace)


def test_the_tables_alone_will_do(copy, config, workspace):
    for path in copy.glob("*.*"):
        path.unlink()
    fetch(config, workspace, copy)
    assert staging.split_files(config, workspace)["dev"] == workspace.data / "propara" / "dev"
    assert staging.sentence_gold(config, workspace) is None


def test_a_bad_copy_leaves_the_staged_one_alone(copy, config, workspace, tmp_path):
    fetch(config, workspace, copy)
    (copy / "grids.v1.dev.json").write_text('{"sentence_texts": []}\n')
    with pytest.raises(InputError, match=r"grids\.v1\.dev\.json, line 1"):
        fetch(config, workspace, copy)
    with pytest.raises(InputError, match=r"lacks grids\.v1\.train\.json"):
        fetch(config, workspace, tmp_path)
    assert not staging.data_differs_from_published(config, workspace)


def test_recipes_is_staged_from_a_copy(shared, local_models, workspace):
    config = load_config("recipes-paper", local_models)
    fetch(config, workspace, shared / "data" / "recipes")
    assert all(path.is_file() for path in staging.split_files(config, workspace).values())


def test_what_is_missing_or_was_purged_is_downloaded_once(copy, served, config, workspace):
    publish(copy, served)
    ensure_staged(config, workspace)
    purged = staging.split_files(config, workspace)["dev"]
    purged.unlink()
    with pytest.raises(InputError, match=r"Not staged: the propara corpus\..*real-hpc fetch"):
        require_staged(config, workspace)
    ensure_staged(config, workspace)
    shutil.rmtree(served)
    ensure_staged(config, workspace)
    assert purged.read_bytes() == (copy / purged.name).read_bytes()


def test_a_wrong_checksum_stages_nothing(copy, served, config, workspace):
    (copy / "para_id.test.txt").write_text("1\n")
    publish(copy, served)
    with pytest.raises(JobError, match=r"para_id\.test\.txt arrived with the wrong checksum"):
        fetch(config, workspace)
    assert {path.name for path in workspace.data.iterdir()} <= {".fetch.lock"}


def test_without_a_network_a_command_says_which_fetch_to_run(config, workspace):
    with pytest.raises(InputError, match=r"Could not download.*run: real-hpc fetch propara"):
        ensure_staged(config, workspace)


@pytest.mark.parametrize("preset", ["sample", "propara", "propara-paper", "recipes-paper"])
def test_that_fetch_stages_the_same_corpus_and_encoder(preset, workspace):
    config = load_config(preset)
    with pytest.raises(InputError) as refusal:
        require_staged(config, workspace)
    name, *overrides, _, _ = shlex.split(str(refusal.value).partition("real-hpc fetch ")[2])
    advised = load_config(name, overrides)
    assert (advised.data.corpus, advised.encoder.name) == (config.data.corpus, config.encoder.name)


def test_an_encoder_that_cannot_be_had_gets_a_message(local_models, workspace):
    arguments = ["sample", local_models[1], "--workspace", workspace.root]
    result = real_hpc("fetch", *arguments, code=1, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert "Could not download sentence-transformers" in result.stderr
    assert "Traceback" not in result.stderr


def test_from_needs_a_published_corpus(local_models, workspace, tmp_path):
    with pytest.raises(InputError, match="uses neither"):
        fetch(load_config("sample", local_models), workspace, tmp_path)


def test_a_git_blob_id_is_gits():
    file = PublishedFile("", "", "ce013625030ba8dba906f756967f9e9ca394464a", "git blob")
    assert file.matches(b"hello\n") and not file.matches(b"hello")
