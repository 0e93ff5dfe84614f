import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchcrf import CRF

from real_hpc.corpus.procedure import Track
from real_hpc.model.chain import Chain
from real_hpc.model.decoding import decode_slots, make_track, without_moves_to_unknown
from real_hpc.model.states import (
    CREATE,
    DESTROY,
    EXISTS,
    GONE,
    MOVE,
    NOT_YET,
    STATE_SPACES,
    states_of,
)

SPACE = STATE_SPACES["propara"]
seeds = st.integers(0, 2**31)


def random_chain(seed):
    torch.manual_seed(seed)
    crf = CRF(len(SPACE))
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter, std=2)
    return Chain.of([crf], SPACE)


@given(seeds, st.integers(1, 4))
def test_viterbi_and_marginals_agree_with_listing_every_path(seed, steps):
    chain, emissions = random_chain(seed), np.random.default_rng(seed).normal(size=(1, steps, 6))
    paths = np.array(list(itertools.product(range(6), repeat=steps)))
    scores = chain.start[paths[:, 0]] + chain.end[paths[:, -1]]
    scores += chain.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    scores += emissions[0, np.arange(steps), paths].sum(1)
    probabilities = np.exp(scores) / np.exp(scores).sum()

    assert chain.best(emissions)[0].tolist() == paths[scores.argmax()].tolist()
    expected = np.einsum("p,pts->ts", probabilities, np.eye(6)[paths])
    np.testing.assert_allclose(chain.marginals(emissions)[0], expected, atol=1e-9)


@given(seeds, st.integers(1, 12), st.integers(2, 5), st.sampled_from([1, 1e6]))
def test_any_scores_give_a_track_that_tells_its_states(seed, steps, candidates, scale):
    random = np.random.default_rng(seed)
    states = random_chain(seed).best(random.normal(size=(1, steps, 6)) * scale)[0].tolist()
    slots = decode_slots(states, random.normal(size=(steps + 1, candidates)), "propara")
    track = make_track(states, slots, ["?", *"abcd"], "propara")
    assert states_of(track, "propara") == states


def test_an_entity_may_exist_again_after_its_destruction():
    states = states_of(Track.from_locations(["-", "-", "a", "a", "b", "-", "-", "?"]), "propara")
    assert states == [NOT_YET, CREATE, EXISTS, MOVE, DESTROY, GONE, CREATE]
    assert all(SPACE.legal[a, b] for a, b in itertools.pairwise([-1, *states]))


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [
        ([[0.4, 0.5, 0.1], [0.02, 0.9, 0.08]], [0, 1]),
        ([[0.05, 0.9, 0.05], [0.1, 0.5, 0.4]], [1, 2]),
        ([[1.0], [1.0]], [0, 0]),
    ],
)
def test_the_less_certain_end_of_a_move_gives_way(probabilities, expected):
    assert decode_slots([MOVE], np.log(probabilities), "propara") == expected


def test_an_ingredient_changes_place_only_when_it_takes_part():
    states, places = [0, 1, 0, 1, 1], np.eye(3)[[1, 1, 0, 2, 2, 2]]
    track = make_track(states, decode_slots(states, places, "recipes"), "?ab", "recipes")
    assert track == Track(tuple("OEOEE"), tuple("--??bb"))


def test_an_ingredient_can_keep_its_last_named_place():
    assert without_moves_to_unknown([-1, -1, 0, 2, 0, 0, 1, 0]) == [-1, -1, 0, 2, 2, 2, 1, 1]
