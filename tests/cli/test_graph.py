import json
import sys
from xml.etree import ElementTree

import pytest

import real_hpc
from real_hpc.cli import main
from tests.support import CHECKOUT
from tests.tracking.untrained import model  # noqa: F401

TEXT = "The rain falls into a lake. It freezes.\n\nPour the tea into a cup.\n"


@pytest.fixture
def graph(tmp_path, monkeypatch, capsys):
    """The command in this process, which has spaCy and torch imported already."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text(TEXT)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["real-hpc", "graph", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        assert ending.value.code == code, printed.err
        return printed

    return run


def test_a_procedure_is_chosen_by_its_id_and_given_entities(graph, tmp_path):
    printed = graph("text.txt", "--id", "text-2", "--output", "new/tea.HTML")
    assert printed.out == "Drew text-2 into new/tea.HTML\n"
    page = (tmp_path / "new" / "tea.HTML").read_text()
    assert page.startswith("<!doctype html>")
    assert "entity: tea (exact)" in page
    assert "argument: Pour to cup (destination)<" in page
    assert "lake" not in page


def test_a_model_adds_its_tracks_and_its_attention(graph, model, tmp_path):  # noqa: F811
    graph("text.txt", "--model", model, "--output", "rain.svg")
    picture = ElementTree.parse(tmp_path / "rain.svg")
    columns = [
        [cell.text for cell in column if cell.get("class", "").startswith("place")]
        for column in picture.findall("{*}g[@class='track']")
    ]
    with real_hpc.load(model) as tracker:
        entities = tracker.track(TEXT.split("\n")[0]).entities
    assert columns == [[entity.name, *entity.locations] for entity in entities] != []
    assert all("attention" in each.text for each in picture.findall(".//{*}path/{*}title"))


def test_a_text_in_which_nothing_is_found_is_still_drawn(graph, model, tmp_path):  # noqa: F811
    (tmp_path / "text.txt").write_text("Yes")
    graph("text.txt", "--model", model, "--output", "yes.svg")
    assert ">Yes<" in (tmp_path / "yes.svg").read_text()


def test_the_picture_in_the_docs_is_the_one_that_the_command_draws(graph, tmp_path):
    images = CHECKOUT / "docs" / "images"
    graph(images / "graph.jsonl", "--output", "graph.svg")
    assert (tmp_path / "graph.svg").read_text() == (images / "graph.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("text.txt --output old.png", "End --output with .svg or .html"),
        ("absent.txt --output old.svg", "absent.txt: No such file"),
        ("text.txt --id tea --output old.svg", "no procedure 'tea'. Give --id one of its ids"),
        ("bad.jsonl --output old.svg", "bad.jsonl, line 1"),
        ("text.txt --model nowhere --output old.svg", "nowhere"),
        ("old.svg --output old.svg", "is an input"),
    ],
)
def test_bad_input_leaves_an_older_picture_alone(graph, tmp_path, arguments, message):
    (tmp_path / "old.svg").write_text("old")
    (tmp_path / "bad.jsonl").write_text(json.dumps({"id": "a", "sentences": 3}))
    assert message in graph(*arguments.split(), code=2).err
    assert (tmp_path / "old.svg").read_text() == "old"
