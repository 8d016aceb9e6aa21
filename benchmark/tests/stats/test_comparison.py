import msgspec
import numpy as np
import pytest

from rq_agent.support.errors import InputError
from rq_benchmark.stats import Comparison, Curve, compare, holm, render


def arm(level, runs=6, seed=0, noise=0.05, episodes=100, **options):
    rng = np.random.default_rng([seed, level])
    return [
        Curve(
            rng.integers(900, 1100, episodes).cumsum(),
            level * rng.normal(1, 0.03) * rng.normal(1, noise, episodes),
            f"{level}-{run}",
            **options,
        )
        for run in range(runs)
    ]


def flat(level, frames=(10, 20, 30), runs=5):
    return [Curve(frames, [level] * len(frames))] * runs


def test_every_measure_points_the_right_way():
    scratch = arm(100, noise=0.3, jumpstart=10)
    transfer = arm(200, runs=7, jumpstart=90, source_frames=20_000)
    result = compare(scratch, transfer, threshold=170)
    assert result.verdict == "better"
    assert result.area.test.ratio.low < 2 < result.area.test.ratio.high
    assert len(result.secondary) == 5
    assert {measure.verdict for measure in result.secondary.values()} == {"better"}
    assert "6 scratch and 0 transfer runs never reached 170" in render(result)
    assert [each.p_value for each in result.secondary.values()] == holm(
        [each.test.p_value for each in result.secondary.values()]
    )
    assert msgspec.json.decode(msgspec.json.encode(result), type=Comparison) == result
    swapped = compare(transfer, scratch, threshold=170)
    assert {each.verdict for each in [swapped.area, *swapped.secondary.values()]} == {"worse"}


def test_charging_the_source_can_turn_a_gain_into_a_loss():
    frames = np.arange(1, 101) * 100

    def lines(offset, source):
        return [Curve(frames, frames + offset + run, source_frames=source) for run in range(6)]

    result = compare(lines(0, 0), lines(2000, 5000))
    assert (result.verdict, result.secondary["charged_area"].verdict) == ("better", "worse")
    assert result.secondary["charged_area"].test.difference.value == pytest.approx(-3000)
    too_long = compare(lines(0, 0), lines(2000, 10_000))
    assert "charged_area" not in too_long.secondary
    assert "not charged" in render(too_long)


def test_three_runs_an_arm_show_nothing_however_far_apart():
    result = compare(arm(100, runs=3), arm(900, runs=3))
    assert (result.verdict, result.p_value, result.runs_needed) == ("inconclusive", 0.1, 4)
    assert "p is at least 0.1" in render(result)


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [(0.1, 0.1, "equivalent"), (100, 200, "better"), (5, 0, "worse"), (0, 0, "inconclusive")],
)
def test_constant_curves(first, second, verdict):
    result = compare(flat(first), flat(second, frames=(3, 7, 11, 23, 30)))
    assert result.verdict == verdict
    assert (result.p_value == 1) == (first == second)
    assert "flat and identical" in render(result)


def test_an_arm_against_itself_is_no_difference():
    result = compare(arm(100), arm(100))
    assert (result.verdict, result.p_value) == ("equivalent", 1)
    assert "6 of their curves in common" in render(result)


def test_a_longer_run_gains_nothing_from_its_extra_frames():
    frames = np.arange(1, 201)
    short, long = ([Curve(frames[:n], frames[:n] + run) for run in range(5)] for n in (100, 200))
    result = compare(short, long)
    assert (result.budget, result.p_value) == (100, 1)
    assert "others reach 200" in render(result)


@pytest.mark.parametrize(
    ("transfer", "options", "message"),
    [
        (arm(200, runs=1), {}, "transfer arm has one run, 200-0"),
        (arm(200) + arm(200, runs=1), {}, "200-0 repeats 200-0"),
        (arm(200, conditions={"game": "b"}), {}, "differ in game: 100-0 has a, 200-0 has b"),
        (flat(1, frames=(1e6, 2e6)), {}, "do not overlap"),
        (arm(200), {"budget": 10**6}, "before the budget of 1,000,000"),
        (arm(200), {"budget": 0}, "Give a positive"),
        (arm(200), {"alpha": 5}, "Alpha is 5"),
        (arm(200), {"margin": 10}, "margin is 10"),
        (arm(200), {"threshold": np.nan}, "threshold is nan"),
    ],
)
def test_refusals(transfer, options, message):
    with pytest.raises(InputError, match=message):
        compare(arm(100, conditions={"game": "a"}), transfer, **options)
