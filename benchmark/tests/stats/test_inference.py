import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from rq_agent.support.errors import InputError
from rq_benchmark.stats import compare_means, holm
from rq_benchmark.stats.inference import smallest_p
from rq_benchmark.stats.verdict import judge

samples = st.lists(st.integers(-50, 200), min_size=2, max_size=9)


def welch_t(first, second, axis):
    return stats.ttest_ind(first, second, equal_var=False, axis=axis).statistic


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_welch_agrees_with_scipy(alternative):
    baseline, other = [3, 9, 4, 7], [8, 20, 11, 6, 15]
    ours = compare_means(baseline, other, alternative)
    theirs = stats.ttest_ind(other, baseline, equal_var=False, alternative=alternative)
    assert ours.p_welch == pytest.approx(theirs.pvalue)
    low, high = theirs.confidence_interval()
    assert alternative == "less" or ours.difference.low == pytest.approx(low)
    assert alternative == "greater" or ours.difference.high == pytest.approx(high)


@pytest.mark.parametrize(
    ("alternative", "sizes"),
    [("two-sided", (5, 5)), ("greater", (4, 7)), ("less", (4, 7)), ("two-sided", (8, 8))],
)
@pytest.mark.parametrize("shift", [-1, 1])
def test_permutation_agrees_with_scipy(alternative, sizes, shift):
    rng = np.random.default_rng(0)
    baseline, other = rng.normal(size=sizes[0]), rng.normal(shift, 2, sizes[1])
    exact = stats.permutation_test(
        (other, baseline), welch_t, alternative=alternative, n_resamples=np.inf
    )
    tolerance = 0.02 if sizes == (8, 8) else 1e-9
    ours = compare_means(baseline, other, alternative)
    assert ours.p_permutation == pytest.approx(exact.pvalue, abs=tolerance)


@pytest.mark.parametrize("sizes", [(2, 2), (3, 3), (3, 5), (5, 5), (12, 12)])
def test_separated_arms_reach_the_smallest_p(sizes):
    test = compare_means(np.arange(sizes[0]), 1000 + np.arange(sizes[1]))
    assert test.p_permutation == pytest.approx(smallest_p(*sizes))


@settings(derandomize=True, max_examples=80, deadline=None)
@given(samples, samples)
def test_p_ignores_units_order_and_which_arm_is_first(first, second):
    p = compare_means(first, second).p_value
    assert 0 < p <= 1
    assert compare_means(second, first[::-1]).p_value == pytest.approx(p)
    scaled = compare_means(np.multiply(first, 1024), np.multiply(second, 1024))
    assert scaled.p_value == pytest.approx(p)


def test_the_ratio_test_vetoes_a_wide_arm_that_may_have_missed_its_tail():
    test = compare_means([100, 104, 96, 102, 98], [35, 50, 65, 80, 95])
    assert max(test.p_welch, test.p_permutation) < 0.05 < test.p_value
    assert test.ratio.low < 1 < test.ratio.high


def test_one_run_near_zero_does_not_veto_a_tenfold_gain():
    assert compare_means([0, 80, 100, 110, 120], [950, 980, 1000, 1020, 1050]).p_value < 0.01


@pytest.mark.parametrize("values", [[1], [1, np.nan], range(1001)])
def test_unusable_samples_are_refused(values):
    with pytest.raises(InputError):
        compare_means(values, [1, 2])


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.7, 0.8]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize(
    ("level", "spread", "shift", "verdict"),
    [
        (100, 1, 50, "better"),
        (100, 1, -50, "worse"),
        (100, 1, 0.5, "equivalent"),
        (100, 20, 0.5, "inconclusive"),
        (-20, 0.1, 5, "better"),
        (-20, 0.1, 0.05, "equivalent"),
    ],
)
def test_verdicts(level, spread, shift, verdict):
    scratch = level + spread * np.arange(-2.0, 3)
    assert judge(scratch, scratch + shift)[0] == verdict
