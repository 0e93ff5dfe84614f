import json
import re
import shlex

from typer.testing import CliRunner

from real_hpc.cli import app
from real_hpc.model.spec import read_spec
from tests.support import CHECKOUT
from tests.tracking.untrained import write_untrained_model

PAGE = (CHECKOUT / "docs/own-labels.md").read_text()


def test_the_page_can_be_followed(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for name, content in re.findall(r"^`([\w.]+)`.*:\n\n```(?:json|yaml)\n([^`]+)", PAGE, re.M):
        (tmp_path / name).write_text(content.replace("extends: sample", f"extends: {tiny}"))
    runs = tmp_path / "workspace/runs"
    write_untrained_model(tiny, runs / "propara/model", "model.width=8")

    for line in re.findall(r"^real-hpc (.*)", PAGE, re.M):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == 0, result.output

    assert [read_spec(runs / name / "model").model.width for name in ("mine", "tuned")] == [16, 8]
    assert (tmp_path / "tracks.tsv").read_text() == (runs / "mine/predictions/dev.tsv").read_text()
    f1 = json.loads((runs / "mine/scores.json").read_text())["dev"]["document"]["f1"]
    assert any(f"{f1 * scale:.{digits}f}" in result.stdout for scale, digits in [(1, 3), (100, 1)])
