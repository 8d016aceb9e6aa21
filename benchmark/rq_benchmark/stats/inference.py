"""Tests on one number a run."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil, comb, copysign, exp, log, sqrt
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit

from rq_agent.support.errors import InputError
from rq_benchmark.stats.curves import Floats

type Alternative = Literal["two-sided", "greater", "less"]

MOST_RUNS = 1000
_POWER = 0.8
_SPLITS = 5000
_ROUNDING = 1e-9
# How far a skewness of 1 moves the t statistic's 2.5% point: Edgeworth's first term.
_SKEW_SHIFT = (2 * 1.96**2 + 1) / 6


class Estimate(msgspec.Struct, frozen=True):
    value: float
    low: float
    high: float


class MeanTest(msgspec.Struct, frozen=True, kw_only=True):
    """The other arm's mean against the baseline's. `p_value` is the largest of the three."""

    baseline_mean: float
    other_mean: float
    difference: Estimate
    ratio: Estimate | None  # None if a value is negative or a mean is 0
    p_value: float
    p_welch: float
    p_permutation: float
    p_ratio: float | None


def compare_means(
    baseline: ArrayLike,
    other: ArrayLike,
    alternative: Alternative = "two-sided",
    alpha: float = 0.05,
) -> MeanTest:
    """Test `other` against `baseline`: "less" asks whether `other` is lower.

    Intervals cover at least 1 − alpha, and leave out "no difference" exactly when p ≤ alpha.
    For a one-sided test, each end alone is a 1 − alpha bound.
    """
    if not 0 < alpha < 0.5:
        raise InputError(f"Alpha is {alpha:g}. Give a level between 0 and 0.5, like 0.05.")
    first, second = _sample(baseline), _sample(other)
    tail = alpha / 2 if alternative == "two-sided" else alpha
    sizes = len(first), len(second)
    means = float(first.mean()), float(second.mean())
    variances = float(first.var(ddof=1)) / sizes[0], float(second.var(ddof=1)) / sizes[1]
    if abs(means[1] - means[0]) <= _ROUNDING * abs(means[0]):
        means = means[0], means[0]

    difference, p_welch = welch(means[1] - means[0], variances, sizes, alternative, tail)
    p_permutation = _permute(first, second, alternative)
    ratio = p_ratio = None
    if min(first[0], second[0]) >= 0 and min(means) > 0:
        # Skewed runs that miss their long tail look both low and steady, which fools the other
        # two tests. On the log scale a low mean no longer shrinks its own standard error.
        relative = variances[0] / means[0] ** 2, variances[1] / means[1] ** 2
        slack = _SKEW_SHIFT * _imbalance(relative, sizes)
        logs, p_ratio = welch(log(means[1] / means[0]), relative, sizes, alternative, tail, slack)
        ratio = Estimate(exp(logs.value), exp(logs.low), exp(min(logs.high, 700)))
    p_value = max(p_welch, p_permutation, p_ratio or 0)
    if p_value > alpha:
        # An interval comes from one test, but any of the three can keep "no difference" standing.
        difference = _reaching(0.0, difference, alternative)
        ratio = ratio and _reaching(1.0, ratio, alternative)
    return MeanTest(
        baseline_mean=means[0],
        other_mean=means[1],
        difference=difference,
        ratio=ratio,
        p_value=p_value,
        p_welch=p_welch,
        p_permutation=p_permutation,
        p_ratio=p_ratio,
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in adjusted[np.argsort(order)]]


def holm_level(adjusted: Sequence[float], alpha: float) -> float:
    """The level at which Holm's procedure stops, from its adjusted p-values.

    The tests that it rejects are exactly those that reject alone at this level, so intervals at
    this level agree with it.
    """
    return alpha / max(1, sum(p > alpha for p in adjusted))


def smallest_p(baseline_runs: int, other_runs: int) -> float:
    """The lowest two-sided p that the permutation test can give."""
    splits = comb(baseline_runs + other_runs, other_runs)
    return (2 if baseline_runs == other_runs and splits <= _SPLITS else 1) / min(splits, _SPLITS)


def runs_for_power(effect: float, alpha: float) -> int:
    """Runs an arm to find `effect`: a difference over the root of the arms' summed variances."""
    # Two more than the normal approximation, for the estimated SDs and the third test.
    runs = ceil(((ndtri(1 - alpha / 2) + ndtri(_POWER)) / effect) ** 2) + 2
    while smallest_p(runs, runs) > max(alpha, 1 / _SPLITS):
        runs += 1
    return int(runs)


def _reaching(none: float, estimate: Estimate, alternative: Alternative) -> Estimate:
    low = estimate.low if alternative == "less" else min(estimate.low, none)
    high = estimate.high if alternative == "greater" else max(estimate.high, none)
    return Estimate(estimate.value, low, high)


def _sample(values: ArrayLike) -> Floats:
    sample = np.sort(np.asarray(values, dtype=np.float64))
    if not 2 <= len(sample) <= MOST_RUNS:
        raise InputError(f"An arm has {len(sample)} runs. Give from 2 to {MOST_RUNS:,}.")
    if not np.isfinite(sample).all():
        raise InputError("A run's value is NaN or infinite. Give a finite number for each run.")
    return sample


def welch(
    gap: float,
    variances: tuple[float, float],
    sizes: tuple[int, int],
    alternative: Alternative,
    tail: float,
    slack: float = 0,
) -> tuple[Estimate, float]:
    """Welch's interval and p from the two means' variances, with `slack` more standard errors."""
    total = sum(variances)
    if total:
        freedom = 1 / sum((v / total) ** 2 / (n - 1) for v, n in zip(variances, sizes, strict=True))
        t = copysign(max(abs(gap) / sqrt(total) - slack, 0), gap)
    else:
        freedom, t = 1, gap and copysign(np.inf, gap)
    half = float(stdtrit(freedom, 1 - tail) + slack) * sqrt(total)
    below, above = float(stdtr(freedom, t)), float(stdtr(freedom, -t))
    p = {"less": below, "greater": above, "two-sided": 2 * min(below, above)}[alternative]
    return Estimate(gap, gap - half, gap + half), p


def _imbalance(variances: tuple[float, float], sizes: tuple[int, int]) -> float:
    """The skewness of a difference of means if both arms have skewness 1: 0 for like arms."""
    total = sum(variances) or 1
    first, second = ((v / total) ** 1.5 / sqrt(n) for v, n in zip(variances, sizes, strict=True))
    return float(abs(first - second))


def _permute(baseline: Floats, other: Floats, alternative: Alternative) -> float:
    """The share of ways to deal the runs to the arms whose Welch t is at least as extreme."""
    # The higher arm goes first, so that swapping the arms draws the same splits.
    sign = 1 if other.mean() >= baseline.mean() else -1
    high, low = (other, baseline)[::sign]
    pooled = np.concatenate([high, low])
    pooled = (pooled - pooled.mean()) / (pooled.std() or 1)
    n, m = len(high), len(low)
    splits = _splits(n, m)
    sums, squares = splits @ pooled, splits @ pooled**2
    rest, rest_squares = pooled.sum() - sums, pooled @ pooled - squares
    variance = (squares - sums**2 / n) / (n * n - n) + (rest_squares - rest**2 / m) / (m * m - m)
    t = (sums / n - rest / m) / np.sqrt(np.maximum(variance, _ROUNDING))
    extreme = {"two-sided": np.abs(t), "greater": sign * t, "less": -sign * t}[alternative]
    return float(np.mean(extreme >= extreme[0] - 1e-6 * (1 + abs(extreme[0]))))


@lru_cache(maxsize=4)
def _splits(n: int, m: int) -> Floats:
    """A row a split, 1 for the first arm, the observed one first: all, or a fixed random draw."""
    observed = (np.arange(n + m) < n).astype(np.float64)
    if comb(n + m, n) <= _SPLITS:
        chosen = np.array(list(combinations(range(n + m), n)))
        splits = np.zeros((len(chosen), n + m))
        np.put_along_axis(splits, chosen, 1, axis=1)
        return splits
    shuffled = np.random.default_rng(0).permuted(np.tile(observed, (_SPLITS - 1, 1)), axis=1)
    return np.vstack([observed, shuffled])
