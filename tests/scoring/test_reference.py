"""What the official programs printed for known files, to the last digit."""

import json
import random

import pytest

from real_hpc import InputError, evaluate


def test_every_reference_entry(shared):
    entries = json.loads((shared / "reference" / "expected.json").read_text())
    assert len(entries) >= 11
    for entry in entries:
        files = shared / entry.pop("predictions"), shared / entry.pop("answers")
        if entry.get("document") == "rejected":
            with pytest.raises(InputError):
                evaluate(*files)
        else:
            gold = shared / "data" / "propara" if "sentence" in entry else None
            assert evaluate(*files, gold) == entry, files


def test_a_file_from_a_spreadsheet_scores_as_the_clean_one(shared, tmp_path):
    data, clean = shared / "data" / "propara", shared / "reference" / "damaged-3.tsv"
    for name, source in {"predictions": clean, "answers": data / "test" / "answers.tsv"}.items():
        rows = [*source.read_text().splitlines(), "", "\t\t\t"]
        random.Random(name).shuffle(rows)
        (tmp_path / name).write_text("\t\t\r\n".join(rows), encoding="utf-8-sig", newline="")
    expected = evaluate(clean, data / "test" / "answers.tsv", data)
    assert evaluate(tmp_path / "predictions", tmp_path / "answers", data) == expected
    assert evaluate(clean, data / "grids.v1.test.json", data) == expected


@pytest.mark.parametrize(
    ("file", "split", "reason"),
    [("dummy-predictions", "test", "has a blank location"), ("answers", "dev", "test split")],
)
def test_the_sentence_level_is_left_out_with_its_reason(shared, caplog, file, split, reason):
    data = shared / "data" / "propara"
    scores = evaluate(data / split / f"{file}.tsv", data / split / "answers.tsv", data)
    assert list(scores) == ["document"] and reason in caplog.text


def test_recipes_refuses_an_extra_recipe(shared, tmp_path):
    rows = (shared / "reference" / "recipes-meet.dev.tsv").read_text()
    (tmp_path / "more.tsv").write_text(rows + "9999\t1\tsalt\tO\t-\t-\n")
    with pytest.raises(InputError, match="9999"):
        evaluate(tmp_path / "more.tsv", shared / "data" / "recipes" / "dev.json")
