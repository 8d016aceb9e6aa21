import numpy as np
import pytest

from rq_benchmark.regression import drops

PINS = ("a", "b", "c")


def runs(rng, count, spread=0.1):
    return {pin: 1000 * rng.lognormal(0, spread, count) for pin in PINS}


@pytest.mark.parametrize(
    ("spread", "factor", "verdict"),
    [(0.05, 0.7, "worse"), (0.05, 1, "no drop"), (0.05, 2, "no drop"), (0.6, 1, "inconclusive")],
)
def test_verdicts(spread, factor, verdict):
    rng = np.random.default_rng(0)
    pinned, now = runs(rng, 15, spread), runs(rng, 5, spread)
    now["b"] *= factor
    findings = drops.judge(pinned, now)
    assert drops.overall(findings).startswith(verdict)
    assert findings["a"].verdict != "worse"


def test_the_bound_covers_the_true_drop():
    rng = np.random.default_rng(1)
    trials = (
        drops.judge(runs(rng, 15), {p: 0.9 * x for p, x in runs(rng, 5).items()})
        for _ in range(150)
    )
    assert np.mean([each.largest_drop >= 10 for trial in trials for each in trial.values()]) > 0.93


def test_calibration_foretells_what_fresh_runs_do():
    rng = np.random.default_rng(2)
    calibration = drops.calibrate(runs(rng, 15), dict.fromkeys(PINS, 5), trials=200)
    assert 0 < calibration.false_alarms < 0.08

    def alarms(percent):
        trials = ((runs(rng, 15), runs(rng, 5)) for _ in range(200))
        return np.mean(
            [
                drops.overall(drops.judge(pinned, now | {"a": now["a"] * (1 - percent / 100)}))
                == "worse"
                for pinned, now in trials
            ]
        )

    drop = np.mean(list(calibration.smallest_drop.values()))
    assert alarms(0) < 0.08
    assert alarms(drop / 2) < 0.6 < alarms(drop)


def test_too_few_runs_catch_nothing():
    pool = runs(np.random.default_rng(3), 4)
    calibration = drops.calibrate(pool, dict.fromkeys(PINS, 2), trials=10)
    assert set(calibration.smallest_drop.values()) == {None}
