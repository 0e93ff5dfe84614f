import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.corpus.procedure import Track
from real_hpc.model.chain import Chain
from real_hpc.model.decoding import NOWHERE, locations_of
from real_hpc.model.minimum_risk import RECALL_WEIGHT, least_risky, likely_changes
from real_hpc.model.sampling import draw_slots
from real_hpc.model.states import CREATE, DESTROY, STATE_SPACES, states_of
from real_hpc.model.stays import CREATED_IN, DESTROYED_IN, ENDS
from real_hpc.scoring.document import paragraph_scores

PLACES = ("?", "pan", "pot")
_LEGAL = np.where(STATE_SPACES["propara"].legal, 0.0, -np.inf)
CHAIN = Chain(_LEGAL[-1], _LEGAL[:-1], np.zeros(6))


def tracks_of(grid):
    return [Track.from_locations(locations_of(route, PLACES)) for route in grid.tolist()]


def test_states_are_drawn_as_often_as_they_are_probable():
    random = np.random.default_rng(0)
    emissions = random.normal(size=(1, 4, 6))
    slots = draw_slots(emissions, random.normal(size=(1, 5, ENDS, 3)), CHAIN, 4000)
    states = [states_of(track, "propara") for track in tracks_of(slots[:, 0])]
    np.testing.assert_allclose(np.eye(6)[states].mean(0), CHAIN.marginals(emissions)[0], atol=0.03)


def test_a_place_is_drawn_by_both_ends_of_its_stay():
    emissions, places = 50 * np.eye(6)[[[CREATE, DESTROY]]], np.zeros((1, 3, ENDS, 3))
    places[0, 1, CREATED_IN], places[0, 2, DESTROYED_IN] = np.log([1, 2, 1]), np.log([1, 3, 3])
    counts = Counter(map(tuple, draw_slots(emissions, places, CHAIN, 4000)[:, 0].tolist()))
    shares = [counts[NOWHERE, slot, NOWHERE] / 4000 for slot in range(3)]
    assert shares == pytest.approx([0.1, 0.6, 0.3], abs=0.03)


@given(st.integers(0, 2**31), st.integers(1, 5))
def test_one_entity_gets_the_drawn_track_that_the_official_scorer_likes_best(seed, steps):
    random = np.random.default_rng(seed)
    slots = random.integers(NOWHERE, 3, (8, 1, steps + 1))
    drawn = [tracks_of(grid) for grid in slots]
    chosen = least_risky(drawn[0], slots, PLACES)
    best = max(gain(tracks, drawn) for tracks in drawn)
    assert gain(chosen, drawn) == pytest.approx(best)


@given(st.integers(0, 2**31))
def test_several_entities_never_score_worse_than_at_the_start(seed):
    slots = np.random.default_rng(seed).integers(NOWHERE, 3, (6, 3, 5))
    drawn = [tracks_of(grid) for grid in slots]
    assert gain(least_risky(drawn[0], slots, PLACES), drawn) >= gain(drawn[0], drawn) - 1e-9


def gain(tracks, drawn):
    grids = [dict(zip("abc", each, strict=False)) for each in (tracks, *drawn)]
    pairs = itertools.chain.from_iterable(paragraph_scores(grids[0], gold) for gold in grids[1:])
    return sum((1 - RECALL_WEIGHT) * p + RECALL_WEIGHT * r for p, r in pairs)


def test_a_recipe_keeps_the_changes_that_enough_draws_hold():
    routes = [[-1, -1, 0, 0, 0]] * 3 + [[-1, -1, 0, 1, 1]] * 4 + [[-1, 0, 0, 0, 2]] * 3
    (track,) = likely_changes(np.array([[0.6, 1, 0.4, 0.9]]), np.array(routes)[:, None], PLACES)
    assert track == Track(tuple("OEEE"), ("-", "-", "?", "pan", "pan"))
