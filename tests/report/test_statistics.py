import numpy as np
import pytest
from scipy import stats

from real_hpc.report import statistics
from real_hpc.report.boards import Entry, compare, resample


def system(paragraphs, seed, seeds=1, level=0.6):
    tallies = np.ones((seeds, paragraphs, 4))
    shares = np.random.default_rng(seed).normal(level, 0.2, (seeds, paragraphs, 2))
    tallies[..., ::2] = shares.clip(0, 1)
    return tallies


def f1(tallies, chosen):
    """Written apart from the code under test. `chosen` is [..., paragraphs] of indices."""
    sums = tallies[chosen.astype(int)].sum(axis=-2)
    return 2 / (sums[..., 1] / sums[..., 0] + sums[..., 3] / sums[..., 2])


def scipy_interval(statistic, count):
    options = {"method": "percentile", "n_resamples": 20_000, "random_state": 5}
    return tuple(stats.bootstrap((np.arange(count),), statistic, **options).confidence_interval)


def entries(*systems):
    made = [Entry("", dict(enumerate(statistics.f1_of(s.sum(axis=1)))), s) for s in systems]
    resample(made)
    return made


def test_the_interval_over_paragraphs_is_scipys_bootstrap():
    (entry,) = entries(tallies := system(54, 1, seeds=2))
    expected = scipy_interval(
        lambda rows, axis: (f1(tallies[0], rows) + f1(tallies[1], rows)) / 2, 54
    )
    found = statistics.percentile_interval(entry.resampled["paragraphs"])
    assert found == pytest.approx(expected, abs=0.0015)


def test_the_interval_of_a_gain_is_paired():
    one = system(54, 1)
    other = one * 0.8 + 0.2 * system(54, 2, level=0.3)
    expected = scipy_interval(lambda rows, axis: f1(one[0], rows) - f1(other[0], rows), 54)
    found = compare(*entries(one, other))["intervals"]
    assert found == {"paragraphs": pytest.approx(expected, abs=0.0005)}


def test_seeds_that_disagree_widen_only_the_interval_that_covers_them():
    (entry,) = entries(np.concatenate([system(200, 1, level=x) for x in (0.4, 0.6, 0.8)]))
    widths = {k: np.ptp(statistics.percentile_interval(v)) for k, v in entry.resampled.items()}
    assert widths["paragraphs"] < 0.05 < 0.3 < widths["both"]


@pytest.mark.parametrize(("paragraphs", "tolerance"), [(10, 1e-9), (54, 0.015)])
def test_the_permutation_test_is_scipys(paragraphs, tolerance):
    one, other = system(paragraphs, 3), system(paragraphs, 4, level=0.57)
    both, rows = np.concatenate([one[0], other[0]]), np.arange(paragraphs)
    expected = stats.permutation_test(
        (rows, rows + paragraphs),
        lambda ours, theirs, axis: f1(both, ours) - f1(both, theirs),
        permutation_type="samples",
        n_resamples=40_000,
        random_state=1,
    ).pvalue
    assert 0.02 < expected < 0.98
    assert statistics.permutation_test(one, other) == pytest.approx(expected, abs=tolerance)


def test_the_interval_and_the_test_over_seeds_are_scipys():
    one, other = np.array([0.701, 0.684, 0.712, 0.695]), np.array([0.662, 0.671, 0.655, 0.69])
    expected = stats.ttest_1samp(one, 0).confidence_interval()
    assert statistics.t_interval(list(one)) == pytest.approx(tuple(expected))
    p = stats.ttest_rel(one, other).pvalue
    assert statistics.paired_t_test(list(one - other)) == pytest.approx(p)


def test_equal_systems_do_not_differ():
    test = compare(*entries(system(30, 1, seeds=3), system(30, 1, seeds=3)))
    assert (test["difference"], test["p_paragraphs"], test["p_seeds"]) == (0, 1, None)
    assert test["intervals"]["paragraphs"] == [0, 0]


def test_holm():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
