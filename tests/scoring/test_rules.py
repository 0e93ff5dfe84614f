"""The rules and quirks of docs/scoring.md, one at a time, and what must hold for any tracks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.corpus.jsonl import track_through
from real_hpc.corpus.procedure import Track
from real_hpc.scoring.document import LISTS, event_score, normal_place, paragraph_scores
from real_hpc.scoring.events import Event, events_of
from real_hpc.scoring.official import score
from real_hpc.scoring.sentence_gold import _within_edits
from tests.corpus.strategies import grid_pairs, grids


def grid(**tracks):
    return {name: Track.from_locations(places.split()) for name, places in tracks.items()}


def test_inputs_and_outputs():
    events = events_of(grid(a="x y - -", b="- x y y", back="x - x -", brief="- x - -"))
    assert (events.inputs, events.outputs) == ([Event(0, ("a",))], [Event(0, ("b",))])


def test_a_conversion_may_take_two_steps_but_not_the_last_two():
    assert events_of(grid(a="x - - -", b="- - y y")).conversions == [
        Event(1, ("a", "b"), ("x AND y",))
    ]
    assert events_of(grid(a="x x - -", b="- - - y")).conversions == []


def test_a_place_is_stemmed_as_one_word_after_one_article():
    places = ["The Rivers", "the other ponds", "rivers bends", " the sea", ""]
    assert list(map(normal_place, places)) == ["river", "other pond", "rivers bend", "the sea", ""]


def test_a_groups_score_counts_pairs_and_so_can_pass_one():
    one, other = Event(0, ("a OR b AND a OR c",)), Event(0, ("a AND b",))
    assert event_score(one, other) == 3 / (2 + 2 - 3)


def test_empty_lists():
    moving, still = grid(a="x y"), grid(a="x x")
    pairs = [(still, still), (moving, still), (still, moving)]
    assert [paragraph_scores(*pair)[-1] for pair in pairs] == [(1, 1), (0, 1), (1, 0)]


def test_lists_of_one_length_share_precisions_sum():
    predicted, gold = grid(a="x y y", b="x y y"), grid(a="x y z", b="x x x")
    assert paragraph_scores(predicted, gold)[-1] == pytest.approx((5 / 6, 5 / 6))


def test_recipes_counts_a_change_to_unknown_but_none_in_state_o():
    gold = {"1": {"salt": track_through(["-", "?", "pan"], "recipes")}}
    predicted = {"1": {"salt": Track(("E", "O"), ("-", "?", "pan"))}}
    scores = score("recipes", predicted, gold)["recipes"]
    assert [scores[key] for key in ("predicted", "gold", "correct", "f1")] == [1, 2, 1, 0.667]


@given(grids())
def test_gold_scores_one(gold):
    assert paragraph_scores(gold, gold) == ((1, 1),) * len(LISTS)


@given(st.lists(grid_pairs(), min_size=1, max_size=4))
def test_order_and_extra_paragraphs_change_nothing(pairs):
    predicted, gold = ({str(n): pair[side] for n, pair in enumerate(pairs)} for side in (0, 1))
    turned = [
        {k: dict(reversed(g.items())) for k, g in reversed(s.items())} for s in (predicted, gold)
    ]
    turned[0]["extra"] = grid(a="x y")
    assert score("propara", *turned) == score("propara", predicted, gold)


@given(grid_pairs())
def test_swapping_the_files_swaps_recipes_precision_and_recall(pair):
    one, other = ({"1": side} for side in pair)
    forward, back = score("recipes", one, other)["recipes"], score("recipes", other, one)["recipes"]
    assert (forward["precision"], forward["f1"]) == (back["recall"], back["f1"])
    assert 0 <= forward["f1"] <= 1


@given(st.text("ab ", max_size=6), st.text("ab ", max_size=6))
def test_near_names_are_those_within_two_edits(one, other):
    distances = list(range(len(other) + 1))
    for a in one:
        above, distances = distances, [distances[0] + 1]
        for n, b in enumerate(other):
            distances.append(min(above[n] + (a != b), above[n + 1] + 1, distances[n] + 1))
    assert _within_edits(one, other, 2) == (distances[-1] <= 2)
