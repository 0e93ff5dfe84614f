from statistics import median

from hypothesis import given
from hypothesis import strategies as st

from real_hpc.sweep.definition import Search
from real_hpc.sweep.space import count_points, point_name, points


def draws(space, trials, seed=0):
    return list(points(Search(random={"trials": trials, "seed": seed, "space": space})))


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4))
def test_a_grid_has_each_combination_once(sizes):
    search = Search(grid={f"key{n}": list(range(size)) for n, size in enumerate(sizes)})
    names = [point_name(point) for point in points(search)]
    assert len(set(names)) == len(names) == count_points(search)


@given(st.floats(1e-9, 1e3), st.floats(1.0001, 1e4), st.booleans(), st.integers(0, 99))
def test_draws_stay_in_range_and_more_trials_keep_the_first(low, factor, log, seed):
    space = {"x": {"low": low, "high": low * factor, "log": log}, "y": ["a", "b"]}
    many = draws(space, 12, seed)
    assert all(low <= point["x"] <= low * factor for point in many)
    assert draws(space, 5, seed) == many[:5]


def test_whole_ends_give_every_whole_number():
    assert {point["n"] for point in draws({"n": {"low": 2, "high": 5}}, 200)} == {2, 3, 4, 5}


def test_a_log_range_centres_on_its_geometric_mean():
    # YAML hands over 1e-6 as text.
    space = {"rate": {"low": "1e-6", "high": "1e-2", "log": True}}
    assert 5e-5 < median(point["rate"] for point in draws(space, 500)) < 2e-4
    assert draws(space, 3, seed=1) != draws(space, 3, seed=2)


def test_names_use_whole_keys_only_where_endings_clash():
    assert point_name({"b.x": 1, "a.x": 2, "a.y": 3}) == "a.x=2,b.x=1,y=3"
