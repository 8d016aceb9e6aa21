"""Have the scores dropped? The test, and what resampling says that it can and cannot see."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from msgspec import Struct

from rq_benchmark.stats import compare_means, holm

ALPHA = 0.05  # for all pins together
POWER = 0.8
LOOSEST_BOUND = 25  # percent: runs that cannot rule out a larger drop are inconclusive
TRIALS = 2000

type Scores = Mapping[str, Sequence[float]]  # for each pin, one number a run


class Finding(Struct, frozen=True, kw_only=True):
    verdict: str
    pinned_mean: float
    mean: float
    p_value: float  # after Holm's correction
    largest_drop: int  # percent of the pinned mean: a one-sided bound


class Calibration(Struct, frozen=True, kw_only=True):
    trials: int
    false_alarms: float  # the share of trials in which any pin is called worse
    smallest_drop: dict[str, int | None]  # percent, caught with POWER; None if none is


def judge(pinned: Scores, now: Scores) -> dict[str, Finding]:
    tests = {name: compare_means(pinned[name], now[name], "less", ALPHA) for name in pinned}
    adjusted = holm([test.p_value for test in tests.values()])
    findings = {}
    for (name, test), p_value in zip(tests.items(), adjusted, strict=True):
        by_difference = -test.difference.low / (abs(test.baseline_mean) or 1)
        drop = ceil(100 * max(0, by_difference, 1 - test.ratio.low if test.ratio else 0))
        findings[name] = Finding(
            verdict=_verdict(p_value, drop),
            pinned_mean=test.baseline_mean,
            mean=test.other_mean,
            p_value=p_value,
            largest_drop=drop,
        )
    return findings


def overall(findings: Mapping[str, Finding]) -> str:
    each = findings.values()
    return _verdict(min(f.p_value for f in each), max(f.largest_drop for f in each))


def _verdict(p_value: float, drop: int) -> str:
    if p_value <= ALPHA:
        return "worse"
    return f"no drop larger than {drop}%" if drop <= LOOSEST_BOUND else "inconclusive"


def calibrate(pool: Scores, runs: Mapping[str, int], trials: int = TRIALS) -> Calibration:
    """Deal the pool's seeds again and again into `runs` new runs and a pinned rest.

    All pins get the same deal, since runs of one seed may be related.
    """
    names = list(pool)
    table = np.array([pool[name] for name in names])
    deals = np.random.default_rng(0).random((trials, table.shape[1])).argsort()

    def p_values(pin: int, drop: int) -> list[float]:
        new, rest = np.split(table[pin, deals], [runs[names[pin]]], axis=1)
        pairs = zip(rest, new * (1 - drop / 100), strict=True)
        return [compare_means(*pair, "less").p_value for pair in pairs]

    unchanged = np.transpose([p_values(pin, 0) for pin in range(len(names))])

    def smallest_drop(pin: int) -> int | None:
        def caught(drop: int) -> bool:
            dropped = unchanged.copy()
            dropped[:, pin] = p_values(pin, drop)
            return bool(np.mean([holm(row)[pin] <= ALPHA for row in dropped]) >= POWER)

        drop = bisect_left(range(100), True, key=caught)
        return drop if drop < 100 else None

    return Calibration(
        trials=trials,
        false_alarms=float(np.mean([min(holm(row)) <= ALPHA for row in unchanged])),
        smallest_drop={name: smallest_drop(pin) for pin, name in enumerate(names)},
    )
