"""The published predictions score what the docs say, and the presets are what made them."""

from statistics import fmean, stdev

import pytest

from real_hpc import evaluate
from real_hpc.config.loading import differences, load_config
from real_hpc.scoring.official import headline
from real_hpc.workspace.records import read_record
from tests.support import CHECKOUT

RESULTS = CHECKOUT / "docs" / "results"
# PRESET, or PRESET/KEY=VALUE,... for a variant of its model.
FOLDERS = sorted({str(path.parent.relative_to(RESULTS)) for path in RESULTS.rglob("*.test.tsv")})


def row_of(folder, page):
    label = f"](results/{folder}) |" if "/" in folder else f"| `{folder}` |"
    row = next(line for line in (CHECKOUT / page).read_text().splitlines() if label in line)
    return [cell.strip(" *") for cell in row.split("|")]


def rescored(path, shared):
    if str(path.relative_to(RESULTS)).startswith("recipes"):
        return evaluate(path, shared / "data/recipes/test.json")
    return evaluate(path, shared / "data/propara/test/answers.tsv", shared / "data/propara")


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_tables_hold_what_the_predictions_score(folder, shared):
    count = len(list((RESULTS / folder).glob("*.test.tsv")))
    stems = [RESULTS / folder / f"seed-{seed}" for seed in range(1, count + 1)]
    scores = [rescored(stem.with_suffix(".test.tsv"), shared) for stem in stems]
    assert scores == [read_record(stem.with_suffix(".scores.json"))["test"] for stem in stems]

    f1 = [100 * headline(each) for each in scores]
    mean = f"{fmean(f1):.1f} ± {stdev(f1):.1f}" if count > 1 else f"{f1[0]:.1f}"
    wanted = {mean, ", ".join(f"{value:.1f}" for value in f1)}
    if "sentence" in scores[0]:
        wanted.add(f"{fmean(each['sentence']['macro'] for each in scores):.1f}")
    assert wanted <= set(row_of(folder, "docs/results.md"))
    assert "/" in folder or mean in row_of(folder, "README.md")


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_preset_is_still_what_was_published(folder):
    preset, _, variant = folder.partition("/")
    overrides = [f"model.{change}" for change in variant.split(",") if change]
    published = load_config(str(RESULTS / folder / "seed-1.config.yaml"))
    assert differences(published, load_config(preset, overrides)) == []
