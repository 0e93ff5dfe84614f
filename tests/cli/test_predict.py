import gzip
import json
import os
import sys

import pytest

import real_hpc
from real_hpc.cli import main
from real_hpc.workspace.paths import PACKAGE
from tests.support import real_hpc as real_command
from tests.tracking.untrained import model  # noqa: F401

DEV = PACKAGE / "corpus/sample/dev.jsonl"
DEV_IDS = [json.loads(line)["id"] for line in DEV.read_text().splitlines()]


@pytest.fixture
def predict(model, tmp_path, monkeypatch, capfd):  # noqa: F811
    """The command in this process, which has torch imported already."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments, code=0):
        line = ["real-hpc", "predict", "--model", model, *arguments]
        monkeypatch.setattr(sys, "argv", list(map(str, line)))
        capfd.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capfd.readouterr()
        assert ending.value.code == code, printed.err
        return printed

    return run


def records(lines):
    return [json.loads(line) for line in lines.splitlines()]


def test_a_pipe_and_files_come_out_in_order(model, tmp_path):  # noqa: F811
    (tmp_path / "dev.jsonl.gz").write_bytes(gzip.compress(DEV.read_bytes()))
    piped = "Pour crème into a jug 🧊.\n\nThe water boils.\n"
    arguments = ("predict", "--model", model, "-", "dev.jsonl.gz")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = real_command(*arguments, input=piped, cwd=tmp_path, env=ascii_only)
    tracked = records(result.stdout)
    assert [each["id"] for each in tracked] == ["text-1", "text-2", *DEV_IDS]
    assert tracked[0]["sentences"] == ["Pour crème into a jug 🧊."]
    assert [entity["name"] for entity in tracked[1]["entities"]] == ["water"]
    assert list(tracked[2]) == ["id", "sentences", "entities"]
    assert result.stderr == ""


def test_every_format_holds_the_same_tracks(predict, tmp_path):
    predict(DEV, "--output", "out/tracks.jsonl.gz")
    tracked = records(gzip.decompress((tmp_path / "out/tracks.jsonl.gz").read_bytes()))
    predict(DEV, "--output", "tracks.TSV")
    rows = (tmp_path / "tracks.TSV").read_text()
    assert [row.split("\t") for row in rows.splitlines()] == [
        [each["id"], str(step + 1), entity["name"], action, *entity["locations"][step : step + 2]]
        for each in tracked
        for entity in each["entities"]
        for step, action in enumerate(entity["actions"])
    ]
    assert predict(DEV, "--format", "tsv").out == rows
    assert 0 <= real_hpc.evaluate(tmp_path / "tracks.TSV", DEV)["document"]["f1"] <= 1


def test_a_table_shows_markup_as_text(predict, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"id": "tea", "sentences": ["[/red]", "\\u001b[2J"], "entities": ["[bold]x"]}'
    )
    table = predict("in.jsonl", "--format", "table").out
    assert all(text in table for text in ("tea", "[/red]", "[bold]x"))
    assert "\x1b" not in table


def test_a_bad_record_stops_it_before_the_model_is_loaded(predict, tmp_path, monkeypatch):
    monkeypatch.setattr("real_hpc.stages.predict.load", lambda *_, **__: pytest.fail("loaded"))
    (tmp_path / "in.jsonl").write_text(DEV.read_text() + '{"id": "last"}\n')
    (tmp_path / "out.jsonl").write_text("earlier")
    assert "in.jsonl, line 9" in predict("in.jsonl", "--output", "out.jsonl", code=2).err
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_failure_half_way_leaves_the_old_output(predict, tmp_path, monkeypatch):
    def encoded(result, _):
        if result.id == DEV_IDS[-1]:
            raise OSError("No space left on device")
        return b"x" * 100_000

    monkeypatch.setattr("real_hpc.stages.predict.encoded", encoded)
    (tmp_path / "out.jsonl").write_text("earlier")
    predict(DEV, "--output", "out.jsonl", code=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_skipped_records_are_kept_and_counted(predict, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"id": "icicle", "text": "Again."}\n{oops\n')
    told = predict(DEV, "bad.jsonl", "--output", "out.jsonl", "--skip-bad").err
    assert told == "10 read: 8 tracked into out.jsonl, 2 rejected into out.rejects.jsonl\n"
    assert [each["id"] for each in records((tmp_path / "out.jsonl").read_text())] == DEV_IDS
    repeated, broken = records((tmp_path / "out.rejects.jsonl").read_text())
    assert "repeats the id" in repeated["reason"]
    assert (broken["file"], broken["line"], broken["input"]) == ("bad.jsonl", 2, "{oops")

    predict(DEV, "--output", "out.jsonl", "--skip-bad")
    assert (tmp_path / "out.rejects.jsonl").read_text() == ""
    (tmp_path / "bad.jsonl").write_text("{oops\n")
    assert "All 1 records are bad" in predict("bad.jsonl", "--skip-bad", code=2).err
    assert len(records((tmp_path / "workspace/predictions/rejects.jsonl").read_text())) == 1


def test_a_link_or_a_pipe_is_written_through(predict, tmp_path):
    (tmp_path / "in.txt").write_text("Water boils.")
    (tmp_path / "link").symlink_to("real.jsonl")
    predict("in.txt", "--output", "link")
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:  # noqa: PTH123
        predict("in.txt", "--output", "pipe")
        assert pipe.read() == (tmp_path / "real.jsonl").read_text() != ""


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--output", "in.txt"], "is an input"),
        (["--output", "."], "is a folder"),
        (["--output", "x", "--format", "table"], "goes to the terminal"),
        (["--model", "."], "is no model folder"),
        (["--site", "cpu"], "Give --output"),
    ],
)
def test_a_mistaken_command_is_refused(predict, tmp_path, arguments, complaint):
    (tmp_path / "in.txt").write_text("Water boils.")
    assert complaint in predict("in.txt", *arguments, code=2).err


def test_a_dry_run_prints_the_jobs_and_writes_nothing(predict, tmp_path):
    options = ("--site", "cpu", "--part-size", 3, "--dry-run", "--skip-bad")
    array, merge = predict(DEV, "--output", "out.jsonl", *options).out.splitlines()
    assert "--array=0-2" in array
    assert "--dependency=afterany:PREDICT" in merge
    assert list(tmp_path.iterdir()) == []
