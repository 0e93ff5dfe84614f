import csv
import re
import shutil
import subprocess
from statistics import fmean, stdev
from xml.etree import ElementTree

import pytest

from real_hpc.corpus.actions import read_actions, write_actions
from real_hpc.corpus.jsonl import write_procedures
from real_hpc.corpus.reading import read_procedures
from real_hpc.errors import InputError
from real_hpc.report.findings import find
from real_hpc.scoring.official import evaluate
from real_hpc.stages.gather import gather
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import write_record
from real_hpc.workspace.runs import write_outcome
from tests.report.support import (
    HOSTILE,
    NO_GRAPH,
    SAMPLE,
    damaged,
    read_json,
    table,
    write_run,
    write_sweep,
)
from tests.support import real_hpc, require

TWO = {"good": ({}, 0.1), "bad": (NO_GRAPH, 0.5)}


def record(*folders, **baselines):
    return find("name", folders, baselines, None).record()


def problems(report):
    return {found["run"]: found["problem"] for found in report["problems"]}


def words_in(svg):
    return {text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")}


def test_the_command_finds_a_sweep_by_name_and_writes_every_file(workspace):
    sweep = write_sweep(workspace.sweep("two"), TWO, seeds=(1, 2, 3))
    result = real_hpc("gather", "two", "--workspace", workspace.root)
    assert result.stdout == f"Report: {sweep / 'report.html'}\n"
    endings = {path.suffix for path in sweep.glob("report.*")}
    assert endings == {".html", ".md", ".json", ".csv", ".tex"}
    f1 = [read_json(p)["test"]["document"]["f1"] for p in sweep.glob("runs/v0-*/scores.json")]
    good = read_json(sweep / "report.json")["variants"][0]["test"]
    assert (good["f1"]["mean"], good["f1"]["sd"]) == pytest.approx((fmean(f1), stdev(f1)), abs=1e-6)
    assert set(good["intervals"]) == {"seeds", "paragraphs", "both"}
    row = table(sweep, "Sample, test")[1]
    assert [*row[:2], row[4]] == [
        "good",
        "3",
        f"{100 * fmean(f1):.1f} \u00b1 {100 * stdev(f1):.1f}",
    ]
    first = next(csv.DictReader((sweep / "report.csv").read_text().splitlines()))
    assert (first["split"], float(first["f1_mean"])) == ("test", good["f1"]["mean"])
    assert {"good", 'over "bad"'} <= words_in(sweep / "figures" / "intervals-1.svg")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["absent"], "is no run or sweep"), (["one", "--baseline", "file.tsv"], "write NAME=FILE")],
)
def test_bad_arguments_are_refused(workspace, arguments, message):
    write_run(workspace.runs / "one")
    assert message in real_hpc("gather", *arguments, "--workspace", workspace.root, code=2).stderr


def test_folds_are_pooled_into_one_official_score_and_a_paired_test(tmp_path):
    sweep = write_sweep(tmp_path / "cv", TWO, folds=3)
    files = sweep.glob("runs/v0-seed-2-*/predictions/dev.tsv")
    write_actions(tmp_path / "all.tsv", {k: v for f in files for k, v in read_actions(f).items()})
    write_procedures(tmp_path / "all.jsonl", SAMPLE["train"] + SAMPLE["dev"])
    report = record(sweep)
    good, (test,) = report["variants"][0], report["comparisons"]
    whole = evaluate(tmp_path / "all.tsv", tmp_path / "all.jsonl")
    assert good["dev"]["f1"]["by_seed"][2] == whole["document"]["f1"]
    assert (good["dev"]["paragraphs"], good["dev"]["f1"]["seeds"]) == (52, 2)
    assert "test" not in good
    assert (test["variant"], test["against"]) == ("good", "bad")
    assert test["p_paragraphs"] < 0.001 and test["intervals"]["both"][0] > 0


def test_a_seed_that_lacks_a_fold_is_left_out_by_name(tmp_path):
    sweep = write_sweep(tmp_path, {"only": ({}, 0.2)}, folds=2)
    shutil.rmtree(sweep / "runs" / "v0-seed-2-fold-1")
    report = record(sweep)
    assert list(report["variants"][0]["dev"]["f1"]["by_seed"]) == [1]
    assert problems(report)["v0-seed-2-fold-1"].startswith("missing")
    assert "only 1 of its seed's 2 folds" in problems(report)["v0-seed-2-fold-0"]


def test_only_runs_that_differ_in_no_more_than_the_seed_are_averaged(tmp_path):
    runs = [
        write_run(tmp_path / "a-seed-1"),
        write_run(tmp_path / "a-seed-2", {"train.seed": 2, "train.device": "cpu"}),
        write_run(tmp_path / "longer", {"train.seed": 3, "train.epochs": 99}),
        write_run(tmp_path / "other-data", {"train.seed": 4}, data="other"),
        write_run(tmp_path / "again"),
    ]
    report = record(*(run.path for run in runs))
    seeds = [list(variant["dev"]["f1"]["by_seed"]) for variant in report["variants"]]
    assert seeds == [[1, 2], [3], [4]]
    assert report["variants"][0]["name"] == "a"
    assert "has the config and the seed of a-seed-1" in problems(report)["again"]


def test_a_sweeps_run_with_an_edited_config_is_shown_apart(tmp_path):
    sweep = write_sweep(tmp_path, {"only": ({}, 0.2)})
    write_run(sweep / "runs" / "v0-seed-2", {"train.seed": 2, "train.epochs": 99})
    report = record(sweep)
    assert [variant["name"] for variant in report["variants"]] == ["only", "only (2)"]
    assert "train.epochs" in problems(report)["v0-seed-2"]


@pytest.mark.parametrize("content", [None, b"", b"{", b"\xff\xfe[]", b'{"format_version": 1}\n'])
@pytest.mark.parametrize(
    "file",
    ["config.yaml", "provenance.json", "scores.json", "predictions/dev.tsv", "answers/test.jsonl"],
)
def test_a_damaged_run_is_listed_and_the_rest_is_gathered(tmp_path, file, content):
    sweep = write_sweep(tmp_path, {"only": ({}, 0.2)})
    path = sweep / "runs" / "v0-seed-1" / file
    path.unlink() if content is None else path.write_bytes(content)
    findings = find("name", [sweep], {}, None)
    assert [run.name for run in findings.runs] == ["v0-seed-2"]
    assert findings.listing.problems[0]["problem"].startswith("damaged")


def test_a_sweep_in_which_nothing_finished_still_gets_its_report(workspace):
    sweep = write_sweep(workspace.sweep("lost"), {"only": ({}, 0.2)}, entry={"searched": True})
    for path in sweep.glob("runs/*/scores.json"):
        path.unlink()
        write_outcome(RunFolder(path.parent), "failed", "out of memory")
    gather([sweep], workspace)
    assert table(sweep, "Missing")[1] == ["v0-seed-1", "failed: out of memory"]
    assert "failed: out of memory" in (sweep / "report.html").read_text()


def test_predictions_are_rescored_and_not_taken_on_trust(tmp_path):
    run = write_run(tmp_path)
    write_actions(run.predictions("dev"), damaged(SAMPLE["dev"], 0, 0))
    report = record(run.path)
    assert report["variants"][0]["dev"]["f1"]["mean"] == 1
    assert "no longer give its scores.json" in problems(report)[run.name]


def test_time_restarts_and_mixed_code_are_reported(tmp_path):
    run = write_run(tmp_path)
    provenance = read_json(run.provenance)
    provenance["attempts"].append(provenance["attempts"][0] | {"code": "other", "ranks": 2})
    write_record(run.provenance, provenance)
    report = record(run.path)
    assert (report["runs"][0]["seconds"], report["runs"][0]["restarts"]) == (122, 1)
    assert len(report["runs"][0]["hardware"]) == 2
    assert "2 versions of the code" in report["notes"][0]


def test_a_baseline_joins_the_split_that_it_predicts(tmp_path, workspace):
    run, theirs = write_run(tmp_path / "ours"), tmp_path / "theirs.tsv"
    # It stops a step short, which the official score allows.
    write_actions(theirs, damaged(SAMPLE["test"], 0.3, 0))
    rows = theirs.read_text().splitlines(keepends=True)
    theirs.write_text("".join(row for row in rows if int(row.split("\t")[1]) < 4))
    report = read_json(gather([run.path], workspace, {"theirs": theirs}) / "report.json")
    expected = evaluate(theirs, run.answers("test"))["document"]["f1"]
    assert report["baselines"][0]["test"]["f1"]["mean"] == expected
    assert [(t["split"], t["against"]) for t in report["comparisons"]] == [("test", "theirs")]
    write_actions(theirs, damaged(SAMPLE["train"], 0.3, 0))
    with pytest.raises(InputError, match="fits none of the scored splits"):
        record(run.path, theirs=theirs)


def test_propara_has_its_sentence_level_and_the_published_scores(shared, workspace):
    data = shared / "data" / "propara"
    shutil.copytree(data, workspace.data / "propara")
    splits = {split: read_procedures(data / f"grids.v1.{split}.json") for split in ("dev", "test")}
    run = write_run(workspace.runs / "ours", splits=splits, preset="propara-paper")
    gather([run.path], workspace, {"ProStruct": shared / "reference" / "prostruct.tsv"})
    (theirs,) = read_json(run.path / "report.json")["baselines"]
    assert (theirs["test"]["f1"]["mean"], theirs["test"]["sentence"]["macro"]["mean"]) == (
        0.545,
        26.18,
    )
    assert ["REAL (published)", "", "81.9", "61.9", "70.5", ""] in table(run.path, "ProPara, test")
    assert "MeeT (published)" in words_in(run.path / "figures" / "intervals-1.svg")
    assert "MeeT (published)" not in words_in(run.path / "figures" / "intervals-2.svg")


def test_recipes_goes_through_every_part(shared, workspace):
    data = shared / "data" / "recipes"
    splits = {
        split: read_procedures(data / f"{split}.json", "recipes") for split in ("dev", "test")
    }
    run = write_run(workspace.runs / "ours", {"score_test": False}, 0.05, splits, "recipes-paper")
    gather([run.path], workspace, {"MeeT": shared / "reference" / "recipes-meet.dev.tsv"}, True)
    (theirs,) = read_json(run.path / "report.json")["baselines"]
    assert theirs["dev"]["f1"]["mean"] == 0.698
    assert (
        theirs["dev"]["intervals"]["paragraphs"][0]
        < 0.698
        < theirs["dev"]["intervals"]["paragraphs"][1]
    )
    assert sum(e["recall"] for e in theirs["dev"]["errors"]) == pytest.approx(
        1 - 907 / 1268, abs=1e-4
    )
    ours = read_json(run.scores)["dev"]["recipes"]["f1"]
    assert table(run.path, "Table 3")[2][6] == f"{100 * ours:.1f}"


@pytest.mark.parametrize("widths", [[8, 16], list(range(8, 28, 2))], ids=["grid", "panels"])
def test_a_search_is_drawn(workspace, widths):
    points = {f"w{n}": ({"model.dropout": n / 100, "model.width": n}, 0.2) for n in widths}
    entry = {"searched": True, "phase": "search"}
    sweep = write_sweep(workspace.sweep("s"), points, [1], plan={"winner": "w8"}, entry=entry)
    words = words_in(gather([sweep], workspace) / "figures" / "search.svg")
    f1 = read_json(sweep / "runs" / "v0-seed-1" / "scores.json")["dev"]["document"]["f1"]
    assert {"model.width", f"{100 * f1:.1f}" if len(widths) == 2 else "model.dropout"} <= words


def test_names_stay_text_in_csv_markdown_and_svg(hostile_report):
    first = next(csv.DictReader((hostile_report / "report.csv").read_text().splitlines()))
    assert first["variant"] == f"'{HOSTILE}"
    assert (
        r"=\<img src=x onerror=alert(1)\>\</script\>\$x^\_" in table(hostile_report, "Sample")[1][0]
    )
    assert "=<img src=x" in str(words_in(hostile_report / "figures" / "intervals-1.svg"))


def test_the_latex_compiles_and_fits_its_pages(hostile_report, tmp_path):
    require(shutil.which("pdflatex"), "needs pdflatex")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", hostile_report / "report.tex"]
    result = subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True, timeout=300)
    assert result.returncode == 0, result.stdout.decode(errors="replace")
    assert b"too large" not in result.stdout
    # One long word may overflow its cell, which is one line of the source, but no table its page.
    assert not re.search(rb"Overfull.*lines (\d+)--(?!\1)", result.stdout)
    assert r"\textbackslash{}input" in (hostile_report / "report.tex").read_text()
