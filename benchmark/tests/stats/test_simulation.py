import numpy as np
import pytest

from rq_benchmark.stats.simulation import Scenario, simulate
from rq_benchmark.stats.verdict import runs_needed


@pytest.mark.parametrize("runs", [5, 10])
def test_few_false_verdicts_and_honest_intervals_at_equal_spread(runs):
    shares = simulate(Scenario(runs), 600)
    assert shares["decided"] <= 0.06
    assert min(shares["ratio covered"], shares["difference covered"]) >= 0.93


def test_the_ratio_test_is_what_holds_the_level_at_fourfold_spread():
    shares = simulate(Scenario(5, "lognormal", 0.15, 0.6), 5000)
    assert shares["decided"] <= 0.06 < shares["two tests"]


def test_the_runs_said_to_be_needed_give_about_the_promised_power():
    scratch = 1 + 0.35 * np.array([-1.0, 0, 1])
    runs = runs_needed(scratch, 1.5 * scratch)
    assert 0.75 <= simulate(Scenario(runs, ratio=1.5), 200)["better"] <= 0.95
