import pytest

from real_hpc.errors import InputError
from real_hpc.sweep.ledger import Ledger
from real_hpc.sweep.plan import make_plan
from real_hpc.workspace.paths import Workspace
from tests.sweep.support import finish, planned, write_sweep

SEARCH = {"grid": {"model.width": [8, 16]}, "early_stopping": {}}


@pytest.fixture
def launch(tmp_path):
    def ledger(*overrides, **document):
        sweep = write_sweep(tmp_path, **{"search": SEARCH, "variants": {"v": {}}} | document)
        return Ledger(make_plan(str(sweep), Workspace(tmp_path), overrides))

    return ledger


@pytest.fixture
def started(launch):
    ledger = launch()
    ledger.pruned["width=8-seed-1"] = 2
    ledger.choose(ledger.search[1].variant)
    for trial in ledger.trials[1:]:
        finish(trial, 0.5, 0.5)
    ledger.save()


def test_a_relaunch_remembers_its_decisions_and_adds_only_new_seeds(started, launch, tmp_path):
    ledger = launch(seeds=2)
    ledger.save()
    runs = planned(tmp_path / "sweeps" / "trial")
    assert {name: (run["phase"], run["searched"], run["pruned"]) for name, run in runs.items()} == {
        "width=8-seed-1": ("search", True, True),
        "width=16-seed-1": ("final", True, False),
        "width=16-seed-2": ("final", False, False),
        "v-seed-1": ("final", False, False),
        "v-seed-2": ("final", False, False),
    }
    assert [t.name for t in ledger.trials if t.is_done()] == ["width=16-seed-1", "v-seed-1"]


def test_without_early_stopping_a_stopped_trial_carries_on(started, launch):
    assert launch(search={"grid": SEARCH["grid"]}).pruned == {}


def test_a_changed_base_or_variant_is_refused_by_key(started, launch):
    with pytest.raises(
        InputError, match=r"base config: model.heads \(was 3, now 1\), train.epochs"
    ):
        launch("train.epochs=3", "model.heads=1")
    with pytest.raises(InputError, match=r"config for v: model.heads .*--name"):
        launch(variants={"v": {"model.heads": 1}})


def test_how_a_run_is_carried_out_may_change(started, launch):
    assert launch("train.zero_stage=2").repeats[0].is_done()


def test_the_base_may_change_until_a_run_exists(launch):
    launch().save()
    assert launch("train.epochs=3").trials[0].config.train.epochs == 3
