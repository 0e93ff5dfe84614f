import json
import os
import subprocess
import sys

import pytest

from real_hpc import evaluate
from tests.support import real_hpc

ROWS = "7\t1\twater\tMOVE\tcloud\t{}\n7\t2\twater\tDESTROY\t{}\t-\n"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "answers.tsv").write_text(ROWS.format("soil", "soil"))
    (tmp_path / "mine.tsv").write_text(ROWS.format("sea", "sea"))
    return ["--predictions", tmp_path / "mine.tsv", "--answers", tmp_path / "answers.tsv"]


def test_it_prints_the_scores_without_importing_a_heavy_library(files):
    result = real_hpc("evaluate", *files, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    rows = [line.split() for line in result.stdout.splitlines()]
    assert rows[-2:] == [["moves", *["0.667"] * 3], ["overall", *["0.917"] * 3]]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "scipy", "spacy", "ray", "matplotlib"}


def test_json_is_what_the_api_returns(files):
    assert json.loads(real_hpc("evaluate", *files, "--json").stdout) == evaluate(*files[1::2])


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (None, "mine.tsv: No such file"),
        ("8\t1\twater\tNONE\t?\t?\n", "mine.tsv: paragraph 7 is missing"),
        ("7\t1\tWater\tNONE\t?\t?\n", "lacks ['water'] and has ['Water']"),
        ("7\t1\twater\tFLY\t?\t?\n", "mine.tsv, line 1"),
    ],
)
def test_bad_predictions_get_one_message(files, rows, complaint):
    files[1].write_text(rows) if rows else files[1].unlink()
    result = real_hpc("evaluate", *files, code=2)
    assert complaint in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


def test_nltk_is_whole_after_its_stemmers_were_loaded_alone():
    program = (
        "from real_hpc.scoring.stemming import porter_stem, snowball_stem\n"
        "print(porter_stem('dying'), snowball_stem('organism'))\n"
        "from nltk import PorterStemmer, SnowballStemmer\n"
        "print(PorterStemmer().stem('dying'), SnowballStemmer('english').stem('organism'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == ["die organ"] * 2
