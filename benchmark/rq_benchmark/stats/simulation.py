"""How often the verdict errs: `python -m rq_benchmark.stats.simulation [TRIALS]`."""

import sys
from collections import Counter
from typing import Literal, NamedTuple

import numpy as np
from scipy.signal import lfilter
from tabulate import tabulate

from rq_benchmark.stats.curves import Curve, Floats
from rq_benchmark.stats.measures import area
from rq_benchmark.stats.verdict import ALPHA, judge

type Shape = Literal["lognormal", "gamma", "left-skewed"]

BUDGET = 200_000
_EPISODES = 120
_CORRELATION = 0.8  # from one episode to the next


class Scenario(NamedTuple):
    """Runs an arm, the shape and CV of a run's level in each arm, and the true ratio of areas."""

    runs: int
    shape: Shape = "lognormal"
    scratch_cv: float = 0.35
    transfer_cv: float = 0.35
    ratio: float = 1


def draw_curves(rng: np.random.Generator, runs: int, shape: Shape, cv: float) -> list[Curve]:
    """Rising curves: a level a run, times skewed and autocorrelated noise an episode.

    Level and noise have mean 1, so the expected area is the same for every shape and CV.
    Both scale with `cv`, so arms keep the ratio of their spreads.
    """
    shocks = rng.normal(size=(runs, _EPISODES))
    shocks[:, 1:] *= np.sqrt(1 - _CORRELATION**2)
    noise = _lognormal(lfilter([1], [1, -_CORRELATION], shocks), cv / 2)
    frames = rng.integers(1700, 4000, (runs, _EPISODES)).cumsum(axis=1)
    if shape == "gamma":
        levels = rng.gamma(cv**-2, cv**2, runs)
    else:
        levels = _lognormal(rng.normal(size=runs), cv)
        if shape == "left-skewed":
            levels = 2 - levels
    scores = levels[:, None] * noise * (3000 - 2500 * np.exp(-3 * frames / BUDGET))
    return [Curve(*run) for run in zip(frames, scores, strict=True)]


def simulate(scenario: Scenario, trials: int, seed: int = 0) -> dict[str, float]:
    """The share of trials with each verdict, with each test rejecting, and with each covering."""
    rng = np.random.default_rng(seed)

    def areas(cv: float) -> Floats:
        curves = draw_curves(rng, scenario.runs, scenario.shape, cv)
        return np.array([area(curve, 0, BUDGET) for curve in curves])

    counts: Counter[str] = Counter()
    differences = []
    scratch_total = 0.0
    for _ in range(trials):
        scratch, transfer = areas(scenario.scratch_cv), areas(scenario.transfer_cv)
        verdict, test = judge(scratch, scenario.ratio * transfer)
        counts[verdict] += 1
        counts["decided"] += verdict in ("better", "worse")
        counts["welch"] += test.p_welch <= ALPHA
        counts["two tests"] += max(test.p_welch, test.p_permutation) <= ALPHA
        if test.ratio:
            counts["ratios"] += 1
            counts["ratio covered"] += test.ratio.low <= scenario.ratio <= test.ratio.high
        differences.append(test.difference)
        scratch_total += test.baseline_mean
    truth = (scenario.ratio - 1) * scratch_total / trials
    counts["difference covered"] = sum(each.low <= truth <= each.high for each in differences)
    shares = {name: counts[name] / trials for name in _COLUMNS}
    return shares | {"ratio covered": counts["ratio covered"] / max(counts["ratios"], 1)}


def _lognormal(normal: Floats, cv: float) -> Floats:
    variance = np.log1p(cv**2)
    return np.asarray(np.exp(np.sqrt(variance) * normal - variance / 2))


_COLUMNS = {
    "welch": "Welch alone",
    "two tests": "Welch and permutation",
    "decided": "`better` or `worse`",
    "ratio covered": "ratio's interval covers",
    "difference covered": "difference's interval covers",
    "better": "`better`",
    "equivalent": "`equivalent`",
}
_SPREADS: list[tuple[Shape, float, float]] = [
    ("lognormal", 0.35, 0.35),
    ("lognormal", 0.15, 0.6),
    ("gamma", 0.15, 0.6),
    ("lognormal", 0.25, 1),
    ("left-skewed", 0.075, 0.3),
    ("left-skewed", 0.15, 0.6),
]
_NO_DIFFERENCE = [Scenario(runs, *spread) for spread in _SPREADS for runs in (5, 10)]
_POWER = [Scenario(runs, ratio=ratio) for ratio in (1.25, 1.5, 2, 3) for runs in (5, 10)]
_EQUIVALENCE = [Scenario(10, "lognormal", 0.05, 0.05, ratio) for ratio in (1, 0.9, 1.1)]


def main(trials: int = 10_000) -> None:
    """Print the tables of docs/statistics.md."""
    null = ["welch", "two tests", "decided", "ratio covered", "difference covered"]
    for title, scenarios, count, columns in (
        ("No true difference", _NO_DIFFERENCE, trials, null),
        ("Power", _POWER, trials // 5, ["two tests", "better", "ratio covered"]),
        ("Equivalence", _EQUIVALENCE, trials // 5, ["equivalent"]),
    ):
        rows = []
        for scenario in scenarios:
            shares = simulate(scenario, count)
            rows.append([*scenario, *(f"{shares[column]:.1%}" for column in columns)])
        headers = ["runs", "level", "scratch CV", "transfer CV", "true ratio"]
        headers += [_COLUMNS[column] for column in columns]
        print(f"{title}, {count:,} trials a row:\n\n{tabulate(rows, headers, 'github')}\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
