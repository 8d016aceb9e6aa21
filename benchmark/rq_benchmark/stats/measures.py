"""One number a run, over the frames from `start` to `end`."""

import numpy as np

from rq_benchmark.stats.curves import Curve

BINS = 20
FINAL_SHARE = 0.1
_THRESHOLD_CHECKS = 1000


def area(curve: Curve, start: float, end: float) -> float:
    """The curve's mean height."""
    return float(curve.heights([start, end])[0])


def final_score(curve: Curve, start: float, end: float) -> float:
    return area(curve, end - FINAL_SHARE * (end - start), end)


def frames_to(threshold: float, curve: Curve, start: float, end: float) -> float | None:
    """When the mean over the last bin's width of frames first reaches `threshold`, if ever."""
    width = (end - start) / BINS
    at = np.linspace(start + width, end, _THRESHOLD_CHECKS)
    means = (curve.integral(at) - curve.integral(at - width)) / width
    reached = (means >= threshold) | np.isclose(means, threshold, rtol=1e-9)
    return float(at[reached.argmax()]) if reached.any() else None


def instability(curve: Curve, start: float, end: float) -> float | None:
    """The SD of detrended bin means over their mean, where that is positive.

    A bin's trend is the line through its two neighbours, so a steep or bending rise is not
    mistaken for noise. That second difference has six times the variance of one bin.
    """
    heights = curve.heights(np.linspace(start, end, BINS + 1))
    if heights.mean() <= 0:
        return None
    ratio = np.sqrt(np.mean(np.diff(heights, 2) ** 2) / 6) / heights.mean()
    return round(float(ratio), 9)  # a straight line gives 0, not rounding noise to be tested
