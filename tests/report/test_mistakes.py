import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from real_hpc.corpus.actions import write_actions
from real_hpc.corpus.jsonl import procedure_from_record, track_through
from real_hpc.report.mistakes import costs, is_named
from real_hpc.report.rescoring import Paragraph, Rescorer
from tests.report.support import SAMPLE, damaged

RAIN = {
    "id": "rain",
    "sentences": ["Water leaves the cloud.", "It hits the ground.", "Water runs into a river."],
    "entities": ["water"],
}


def scored(folder, procedures, predicted, task):
    write_actions(folder / "predicted.tsv", predicted)
    answers = {procedure.id: Paragraph(procedure) for procedure in procedures}
    return Rescorer(None).score(folder / "predicted.tsv", answers, task, False)


@pytest.mark.parametrize("task", ["propara", "recipes"])
@pytest.mark.parametrize(
    ("gold", "predicted", "cause"),
    [
        ("cloud cloud cloud river", "cloud cloud cloud cloud", "missed"),
        ("cloud cloud ground ground", "cloud cloud cloud cloud", "missed, not named"),
        ("cloud cloud cloud cloud", "cloud cloud cloud river", "spurious"),
        ("cloud cloud cloud river", "cloud cloud river river", "wrong step"),
        ("cloud cloud cloud river", "cloud cloud cloud ground", "wrong place"),
        ("cloud cloud cloud sea", "cloud cloud cloud ground", "place not in the text"),
        ("cloud cloud cloud river", "cloud cloud cloud ?", "? for a place"),
        ("cloud cloud cloud ?", "cloud cloud cloud river", "a place for ?"),
    ],
)
def test_causes(tmp_path, task, gold, predicted, cause):
    procedure = procedure_from_record(RAIN | {"locations": [gold.split()]}, "", task)
    grids = {"rain": {"water": track_through(predicted.split(), task)}}
    assert [cost["cause"] for cost in costs([scored(tmp_path, [procedure], grids, task)])] == [
        cause
    ]


def test_a_wrong_origin_costs_a_third_of_one_list(tmp_path):
    procedure = procedure_from_record(RAIN | {"locations": [["cloud"] * 3 + ["river"]]}, "")
    grids = {"rain": {"water": track_through(["?"] * 3 + ["river"], "propara")}}
    lost = pytest.approx(1 / 12, abs=1e-6)
    assert costs([scored(tmp_path, [procedure], grids, "propara")]) == [
        {"list": "moves", "cause": "wrong origin", "precision": lost, "recall": lost}
    ]


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.floats(0, 1))
def test_the_causes_add_up_to_what_the_official_score_lost(tmp_path_factory, seed, noise):
    folder, gold = tmp_path_factory.getbasetemp(), SAMPLE["dev"]
    result = scored(folder, gold, damaged(gold, noise, seed), "propara")
    for measure in ("precision", "recall"):
        lost = sum(cost[measure] for cost in costs([result]))
        assert lost == pytest.approx(1 - result.official[measure], abs=0.0011)


def test_an_entity_is_named_by_the_head_of_any_alias():
    assert is_named("plant; dead animals", "An animal dies.")
    assert is_named("remains of plants", "The remains sink.")
    assert not is_named("remains of plants", "Plants grow.")
