from collections import Counter
from itertools import combinations

import pytest

from real_hpc.errors import InputError
from real_hpc.sweep.plan import make_plan
from real_hpc.workspace.paths import Workspace, shipped
from tests.support import real_hpc
from tests.sweep.support import write_sweep

SHIPPED_RUNS = {
    "changes-cv": 25,
    "ablations": 12,
    "graph-cv": 10,
    "nightly": 3,
    "paper": 24,
    "paper-grid": 31,
    "paper-grid-9": 13,
    "seeds": 5,
    "smoke": 3,
}


@pytest.fixture
def plan_of(tmp_path):
    def plan(sweep=None, overrides=(), seeds=None, **document):
        path = sweep or write_sweep(tmp_path, **document)
        return make_plan(str(path), Workspace(tmp_path / "workspace"), overrides, seeds=seeds)

    return plan


@pytest.mark.parametrize("name", sorted(path.stem for path in shipped("sweeps").glob("*.yaml")))
def test_every_shipped_sweep_is_valid(plan_of, name):
    plan = plan_of(name)
    repeats = plan.repeats(plan.points[0]) if plan.points else []
    trials = plan.search_trials() + plan.named_trials() + repeats
    assert len({trial.name for trial in trials}) == SHIPPED_RUNS[name]


def test_the_nine_trials_are_an_orthogonal_array_within_the_grid(plan_of):
    nine = [point.settings for point in plan_of("paper-grid-9").points]
    grid = [point.settings for point in plan_of("paper-grid").points]
    assert len(grid) == 27 and all(point in grid for point in nine)
    for first, second in combinations(nine[0], 2):
        assert len({(point[first], point[second]) for point in nine}) == 9


def test_the_paper_has_each_ablation_on_each_corpus(plan_of):
    plan = plan_of("paper", ["train.epochs=1"])
    graphs = {"REAL": (1, 1), "-Location": (1, 0), "-State": (0, 1), "-Graph": (0, 0)}
    found = {
        v.name: (
            v.config.data.corpus,
            v.config.model.graph_for_state,
            v.config.model.graph_for_location,
        )
        for v in plan.named
    }
    assert found == {f"{c}/{n}": (c, *g) for c in ("propara", "recipes") for n, g in graphs.items()}
    assert {config.train.epochs for config in plan.configs} == {1}


def test_only_repeated_and_named_variants_score_test(plan_of):
    plan = plan_of(
        search={"grid": {"model.width": [8, 16]}}, variants={"plain": None}, seeds=[7, 3]
    )
    assert [(t.name, t.config.scored_splits) for t in plan.search_trials()] == [
        ("width=8-seed-7", ("dev",)),
        ("width=16-seed-7", ("dev",)),
    ]
    final = plan.repeats(plan.points[1]) + plan.named_trials()
    assert [t.name for t in final] == [
        "width=16-seed-7",
        "width=16-seed-3",
        "plain-seed-7",
        "plain-seed-3",
    ]
    assert {trial.config.scored_splits for trial in final} == {("dev", "test")}


def test_score_test_false_reaches_every_run(plan_of):
    plan = plan_of("paper-grid-9", ["score_test=false"])
    assert {trial.config.scored_splits for trial in plan.repeats(plan.points[0])} == {("dev",)}


def test_without_a_second_phase_every_point_runs_on_every_seed(plan_of):
    plan = plan_of(search={"grid": {"model.width": [8, 16]}, "repeat_winner": False}, seeds=3)
    assert Counter(t.config.train.seed for t in plan.search_trials()) == {1: 2, 2: 2, 3: 2}
    assert plan.repeats(plan.points[0]) == []


def test_folds_hold_out_each_part_and_take_the_last_epoch(plan_of):
    trials = plan_of("graph-cv").named_trials()
    assert Counter(trial.config.fold.index for trial in trials) == dict.fromkeys(range(5), 2)
    for config in (trial.config for trial in trials):
        assert config.encoder.frozen and config.train.select == "last"
        assert not config.score_test and not config.train.keep_model
    assert plan_of("graph-cv", ["train.select=best"]).base.train.select == "best"


def test_a_variant_beats_an_override_which_beats_set(plan_of):
    plan = plan_of(
        overrides=["train.epochs=4"],
        set={"train": {"epochs": 3, "batch_size": 2}},
        variants={"a": {}, 5: {"train": {"epochs": 5}}},
    )
    found = {v.name: (v.config.train.epochs, v.config.train.batch_size) for v in plan.named}
    assert found == {"a": (4, 2), "5": (5, 2)}


def test_files_are_found_from_the_sweep_file(plan_of, tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: sample\nmodel: {width: 10}\n")
    plan = plan_of(base="mine.yaml", set={"data.train": "a.jsonl", "data.dev": "b.jsonl"})
    assert (plan.base.model.width, plan.base.data.train) == (10, tmp_path / "a.jsonl")
    assert [trial.name for trial in plan.named_trials()] == ["mine-seed-1"]


def test_spellings_of_one_value_are_one_point(plan_of, tmp_path):
    path = tmp_path / "typed.yaml"
    text = "\ufeffbase: sample\nsearch:\n  grid:\n    train:\n"
    text += "      learning_rate: [3e-5, 3.0e-5, 0.00003]\n"
    path.write_bytes(text.replace("\n", "\r\n").encode())
    (point,) = plan_of(path).points
    assert (point.name, point.settings) == ("learning_rate=3e-05", {"train.learning_rate": 3e-5})


def test_any_variant_name_gives_one_folder_inside_the_sweep(plan_of):
    names = ["../up", ".hidden", "a/b; $(c)", "é" * 300, "é" * 301]
    plan = plan_of(variants={name: {} for name in names})
    folders = {trial.run.path for trial in plan.named_trials()}
    assert len(folders) == len(names)
    for folder in folders:
        folder.mkdir(parents=True)
        assert folder.resolve().parent == plan.folder / "runs" and folder.name[0] != "."


GRID = {"model.width": [8, 16]}


def random(dimension):
    return {"search": {"random": {"trials": 2, "space": {"model.dropout": dimension}}}}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"seed": 3}, "unknown key seed. Did you mean seeds"),
        ({"search": {"gird": GRID}}, "Did you mean search.grid"),
        ({"search": {"lists": [{}]}}, "Did you mean search.list"),
        ({"search": {"grid": {"model.dropuot": [0.1]}}}, "Did you mean model.dropout"),
        ({"variants": {"a": {"trian.epochs": 1}}}, "variants.a: unknown key trian"),
        ({"set": {"train.epoch": 1}}, "set: unknown key train.epoch"),
        ({"search": {"grid": {"model.dropout": [0.1, 7]}}}, "model.dropout.*not 7"),
        ({"search": None}, "exactly one of grid, list and random"),
        ({"search": {"grid": None}}, "exactly one of grid, list and random"),
        ({"search": {"grid": GRID, "list": [{}]}}, "exactly one of grid, list and random"),
        ({"search": {"grid": {}}}, "search.grid.*at least 1"),
        ({"search": {"grid": {"model.width": []}}}, "search.grid.model.width.*at least 1"),
        ({"search": {"grid": GRID | {"model.dropout": None}}}, "model.dropout.*at least 1"),
        ({"search": {"grid": GRID | {"model.dropout": {}}}}, "model.dropout.*at least 1"),
        ({"search": {"list": []}}, "search.list.*at least 1"),
        ({"variants": {}}, "variants.*at least 1"),
        (random([]), "give model.dropout a list of values"),
        (random({"low": 0.5, "high": 0.1}), "low must be below high"),
        (random({"low": 0, "high": 0.1, "log": True}), "must start above 0"),
        (random({"low": 0.1}), "model.dropout.high"),
        ({"seeds": 0}, "a count from 1"),
        ({"seeds": [1, 1]}, "each seed once"),
        ({"folds": 1}, "folds"),
        ({"search": {"grid": {"train.seed": [1, 2]}}}, "sets train.seed itself"),
        ({"search": {"grid": GRID, "early_stopping": {}}, "folds": 2}, "compares single runs"),
        ({"variants": {"a b": {}, "a/b": {}}}, "would share a folder"),
        ({"variants": {"a": {"base": "nowhere"}}}, "nowhere is neither a file"),
        ({"search": {"grid": {f"k{n}": list(range(10)) for n in range(12)}}}, "limit is 10,000"),
    ],
)
def test_a_bad_sweep_file_is_refused_with_its_cause(plan_of, document, message):
    with pytest.raises(InputError, match=message):
        plan_of(**document)


@pytest.mark.parametrize(
    ("override", "message"),
    [("model.dropout=0.2", "varies model.dropout"), ("train.seed=4", "--seeds")],
)
def test_an_override_that_would_be_ignored_is_refused(plan_of, override, message):
    with pytest.raises(InputError, match=message):
        plan_of("smoke", [override])


def test_the_command_refuses_before_it_writes_or_starts_anything(tmp_path):
    sweep = write_sweep(tmp_path, search={"grid": {"model.widht": [8]}})
    result = real_hpc("sweep", sweep, "--workspace", tmp_path / "workspace", code=2)
    assert str(sweep) in result.stderr and "model.width" in result.stderr
    assert not (tmp_path / "workspace").exists()
