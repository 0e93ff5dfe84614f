import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.errors import InputError, JobError
from real_hpc.graph.workers.backends import FLAIR, STAGED, selected_backends, worker_identity
from real_hpc.stages import annotator_environments, annotator_models
from real_hpc.stages.annotator_environments import _install_requirements
from real_hpc.stages.annotators import missing_workers, stage_workers
from real_hpc.workspace.records import read_record
from tests.graph.workers.offline import forbid_the_network
from tests.graph.workers.stand_in import install_environments
from tests.support import CHECKOUT

COMMIT = "c" * 40


def archive(config, extra=()):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as members:
        for name, data in [("config.json", json.dumps(config).encode()), *extra]:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            members.addfile(member, io.BytesIO(data))
    return content.getvalue()


def roles(encoder):
    model = {"type": "srl_bert", "bert_model": encoder}
    return {"dataset_reader": {"bert_model_name": encoder}, "model": model}


COREFERENCE = archive({"model": {"type": "coref"}}, [("weights.th", os.urandom(9000))])


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    forbid_the_network(monkeypatch)


@pytest.fixture
def server():
    """Serves its `files` on loopback, and notes what was `asked` for."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = self.path.partition("?")[0]
            site.asked.append(path)
            body = site.files.get(path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", len(body) + 100 * ("short" in path))
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files, site.asked, site.url = {}, [], f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        yield site
        site.shutdown()


def publish_on_hub(server, name, revision, files):
    listing = [
        {"type": "file", "path": f, "size": len(data), "oid": f} for f, data in files.items()
    ]
    info = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}
    server.files[f"/api/models/{name}/revision/{revision}"] = json.dumps(info).encode()
    server.files[f"/api/models/{name}/tree/{COMMIT}"] = json.dumps(listing).encode()
    server.files |= {f"/{name}/resolve/{COMMIT}/{file}": data for file, data in files.items()}


def coreference(model, models):
    config = AnnotatorConfig(coreference="allennlp", coreference_model=str(model))
    install_environments(config, models)
    return config


def test_a_published_archive_is_downloaded_and_unpacked_once(server, tmp_path, monkeypatch):
    monkeypatch.setattr(annotator_models, "ALLENNLP_MODELS", server.url)
    server.files["/coref-small-2021.03.10.tar.gz"] = COREFERENCE
    config = coreference("coref-small-2021.03.10", tmp_path)
    assert missing_workers(config, tmp_path) == ["the allennlp model coref-small-2021.03.10"]
    stage_workers(config, tmp_path)
    stage_workers(config, tmp_path)
    folder = selected_backends(config)[0].folder(tmp_path)
    assert {path.name for path in folder.iterdir()} == {"config.json", "weights.th", STAGED}
    assert read_record(folder / STAGED)["sha256"] == hashlib.sha256(COREFERENCE).hexdigest()
    assert (len(server.asked), missing_workers(config, tmp_path)) == (1, [])


def test_a_tagger_and_an_archives_encoder_come_from_the_hub(server, tmp_path):
    publish_on_hub(server, "tests/tagger", "v2", {"pytorch_model.bin": b"tagger", "loss.tsv": b"1"})
    encoder = {"config.json": b'{"hidden_size": 8}', "vocab.txt": b"a", "pytorch_model.bin": b"big"}
    publish_on_hub(server, "tests/uncased", "main", encoder)
    server.files["/roles.tar.gz"] = archive(roles("tests/uncased"))
    config = AnnotatorConfig(
        tagger="flair",
        flair_model="tests/tagger@v2",
        frames="allennlp",
        frames_model=f"{server.url}/roles.tar.gz",
    )
    install_environments(config, tmp_path)
    # The Hub's client reads its address when it is imported.
    script = (
        "from pathlib import *; from real_hpc.stages.annotators import *\n"
        "from real_hpc.config.experiment import AnnotatorConfig\n"
        "from tests.graph.workers.offline import *; forbid_the_network(pytest.MonkeyPatch())\n"
        f"stage_workers({config!r}, {tmp_path!r})"
    )
    variables = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "home")}
    subprocess.run([sys.executable, "-c", script], env=variables, cwd=CHECKOUT, check=True)
    tagger, labeller = (backend.folder(tmp_path) for backend in selected_backends(config))
    assert (tagger / "tagger.pt").read_bytes() == b"tagger"
    settings = json.loads((labeller / "config.json").read_text())
    assert settings["model"]["bert_model"] == {"hidden_size": 8}
    assert (labeller / settings["dataset_reader"]["bert_model_name"] / "vocab.txt").is_file()
    assert not [path for path in server.asked if "uncased" in path and path.endswith(".bin")]


@pytest.mark.parametrize(
    ("name", "content", "error", "message"),
    [
        ("absent", b"", JobError, "404"),
        ("short", COREFERENCE, JobError, "last 100 bytes never came"),
        ("page", b"<html>Log in</html>", InputError, "could not be unpacked"),
        ("cut", COREFERENCE[:5000], InputError, "could not be unpacked"),
        ("list", archive([]), InputError, "could not be unpacked"),
        ("escape", archive({}, [("../outside", b"x")]), InputError, "OutsideDestination"),
        ("roles", archive(roles({})), InputError, "type srl_bert. Name a coref model"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_bad_download_leaves_nothing_behind(server, tmp_path, name, content, error, message):
    server.files[f"/{name}"] = content
    config = coreference(f"{server.url}/{name}", tmp_path)
    before = set((tmp_path / "annotators").iterdir())
    with pytest.raises(error, match=message) as refusal:
        stage_workers(config, tmp_path)
    assert "data.annotator.coreference_model" in str(refusal.value)
    assert {path.name for path in set((tmp_path / "annotators").iterdir()) - before} <= {".lock"}


@pytest.mark.parametrize("model", ["models/tagger.pt", "/no/such", "pos", "~/x", "."])
def test_a_mistyped_file_is_refused_before_anything_is_built(tmp_path, model):
    with pytest.raises(InputError, match="flair_model: there is no file"):
        stage_workers(AnnotatorConfig(tagger="flair", flair_model=model), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_local_model_that_changes_must_be_fetched_again(tmp_path):
    (tmp_path / "my model.tar.gz").write_bytes(COREFERENCE)
    config = coreference(tmp_path / "my model.tar.gz", tmp_path)
    stage_workers(config, tmp_path)
    before = worker_identity(config)
    (tmp_path / "my model.tar.gz").write_bytes(archive({"model": {"type": "coref"}}))
    assert worker_identity(config) != before
    assert len(missing_workers(config, tmp_path)) == 1


def test_an_environment_that_pip_cannot_finish_is_not_left_looking_built(tmp_path, monkeypatch):
    async def install_python(version, folder, scratch):
        (folder / "bin").mkdir()
        (folder / "bin" / "python").write_text("#!/bin/sh\necho No space left >&2; exit 1")
        (folder / "bin" / "python").chmod(0o755)

    monkeypatch.setattr(annotator_environments, "_install_python", install_python)
    monkeypatch.setattr(annotator_environments, "_install_requirements", _install_requirements)
    with pytest.raises(JobError, match=r"(?s)flair-requirements.txt.*No space left"):
        annotator_environments.build_environment(FLAIR, tmp_path)
    assert not FLAIR.folder(tmp_path).exists()
