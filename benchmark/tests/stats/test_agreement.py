"""A verdict, its p and its intervals never contradict each other."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rq_benchmark.stats import Curve, Estimate, compare, compare_means
from rq_benchmark.stats.text import ends, p_text

levels = st.lists(st.integers(-20, 200), min_size=2, max_size=7, unique=True)


def check(measure):
    test, differs = measure.test, measure.verdict in ("better", "worse")
    assert differs == (measure.p_value <= 0.05)
    assert differs != (test.difference.low <= 0 <= test.difference.high)
    assert not test.ratio or differs != (test.ratio.low <= 1 <= test.ratio.high)
    if measure.verdict == "equivalent":
        assert 0.9 < test.ratio.low <= test.ratio.high < 1.1


@settings(derandomize=True, max_examples=150, deadline=None)
@given(levels, levels, st.sampled_from([(0, 0), (0, 100), (0, 300), (1000, 1000)]))
@example([98, 99, 100, 101, 102], [198, 199, 200, 201, 10**9], (0, 0))
@example([1, 2, 3, 4], [1, 2, 3, 4], (100, 900))  # lost to Holm's correction
@example([0, 45, 90, 135, 180], [0, 45, 90, 135, 181], (880, 880))  # within the margin at 90%
def test_every_measure_agrees_with_its_intervals(first, second, offsets):
    def arm(values, offset):
        return [Curve([1, 2], [v + offset] * 2, jumpstart=v + offset) for v in values]

    result = compare(arm(first, offsets[0]), arm(second, offsets[1]))
    for measure in result.area, *result.secondary.values():
        check(measure)


def test_a_one_sided_bound_agrees_with_its_p():
    test = compare_means([900, 901], [100, 101], "less")
    assert test.p_value > 0.05
    assert (test.difference.high, test.ratio.high) == (0, 1)
    assert np.isclose(test.ratio.low, 0.11, atol=0.01)


def test_rounding_never_moves_a_number_across_the_line():
    assert ends(Estimate(1.2, 1.0004, 1.5)) == "1.0004 to 1.50"
    assert ends(Estimate(1.2, 1, 1.5)) == "1.00 to 1.50"
    assert [p_text(p) for p in (0.0504, 0.05, 0.0123)] == ["0.0504", "0.05", "0.012"]
