from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

from real_hpc.graph.workers.passages import PASSAGE_WORDS, joined, passages
from real_hpc.graph.workers.program import window_around


@given(st.lists(st.integers(1, 30) | st.integers(1, 900), max_size=60))
def test_passages_are_bounded_unbroken_overlapping_and_cover_the_text(lengths):
    sentences = [range(*pair) for pair in pairwise(accumulate(lengths, initial=0))]
    found = [[word for piece in passage for word in piece] for passage in passages(sentences)]
    assert all(each == list(range(each[0], each[-1] + 1)) for each in found)
    assert all(len(each) <= PASSAGE_WORDS for each in found)
    assert all(earlier[0] < later[0] <= earlier[-1] for earlier, later in pairwise(found))
    assert set().union(*found) == set(range(sum(lengths)))
    assert (len(found) > 1) == (sum(lengths) > PASSAGE_WORDS)


def test_clusters_that_share_a_phrase_are_joined():
    a, b, c, d, e, f = (range(n, n + 1) for n in range(6))
    assert joined([[e, f], [b, d], [a, c], [c, e]]) == [[a, c, e, f], [b, d]]


@given(st.lists(st.integers(1, 9), min_size=1), st.integers(0), st.integers(9, 60))
def test_a_window_keeps_its_verb_and_fits(sizes, position, room):
    verb = position % len(sizes)
    kept = window_around(verb, sizes, room)
    assert verb in kept
    assert min(sum(sizes), room - 8) <= sum(sizes[n] for n in kept) <= room
