from real_hpc.sweep.choice import drop_beaten_models, ranking
from real_hpc.sweep.plan import make_plan
from real_hpc.workspace.paths import Workspace
from tests.sweep.support import finish, write_sweep


def trials_of(tmp_path, variants, seeds):
    sweep = write_sweep(tmp_path, variants=variants, seeds=seeds)
    return {t.name: t for t in make_plan(str(sweep), Workspace(tmp_path)).named_trials()}


def test_the_mean_on_dev_decides_among_variants_that_have_finished(tmp_path):
    trials = trials_of(tmp_path, {name: {} for name in "abcd"}, seeds=2)
    for name, dev, test in [
        ("a-seed-1", 0.7, 0.9),
        ("a-seed-2", 0.0, 0.9),
        ("b-seed-1", 0.5, 0.1),
        ("b-seed-2", 0.5, 0.1),
        ("c-seed-1", 0.9, 0.9),
        ("d-seed-1", 0.9, 0.9),
        ("d-seed-2", 0.9, 0.9),
    ]:
        finish(trials[name], dev, test)
    trials["d-seed-2"].run.scores.write_text("{")
    assert [variant.name for variant in ranking(trials.values())] == ["b", "a"]
    drop_beaten_models(list(trials.values()))
    assert {name[0] for name, trial in trials.items() if trial.run.model.exists()} == set("bcd")


def test_each_corpus_keeps_a_winner(tmp_path):
    variants = {"a": {}, "b": {}, "other": {"data": "recipes"}}
    trials = list(trials_of(tmp_path, variants, seeds=1).values())
    for trial, dev in zip(trials, (0.8, 0.9, 0.1), strict=True):
        finish(trial, dev)
    drop_beaten_models(trials)
    assert [trial.run.model.exists() for trial in trials] == [False, True, True]
