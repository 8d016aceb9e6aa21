"""The verdict on the primary measure."""

from math import hypot, log
from typing import Literal

import numpy as np

from rq_agent.support.errors import InputError
from rq_benchmark.stats.curves import Floats
from rq_benchmark.stats.inference import MeanTest, compare_means, runs_for_power

type Verdict = Literal["better", "worse", "equivalent", "inconclusive"]

ALPHA = 0.05
MARGIN = 0.1


def judge(
    scratch: Floats, transfer: Floats, alpha: float = ALPHA, margin: float = MARGIN
) -> tuple[Verdict, MeanTest]:
    """The verdict on `transfer` from one number a run, where higher is better."""
    if not 0 < margin < 1:
        raise InputError(f"The margin is {margin:g}. Give a share between 0 and 1, like 0.1.")
    test = compare_means(scratch, transfer, alpha=alpha)
    if test.p_value <= alpha:
        return ("better" if test.difference.value > 0 else "worse"), test
    reach, gap, ratio = margin * abs(test.baseline_mean), test.difference, test.ratio
    within = -reach < gap.low and gap.high < reach
    if ratio:
        within = within and 1 - margin < ratio.low and ratio.high < 1 + margin
    return ("equivalent" if within else "inconclusive"), test


def runs_needed(
    scratch: Floats, transfer: Floats, alpha: float = ALPHA, margin: float = MARGIN
) -> int | None:
    """Runs an arm for an 80% chance to find the difference seen, or the margin if that is more.

    None where there is neither: scratch's mean is 0, and so is the difference.
    """
    means = float(scratch.mean()), float(transfer.mean())
    sds = float(scratch.std(ddof=1)), float(transfer.std(ddof=1))
    gap = max(abs(means[1] - means[0]), margin * abs(means[0]))
    if not gap:
        return None
    noise = hypot(*sds) / gap
    if compare_means(scratch, transfer).ratio:
        log_gap = max(abs(log(means[1] / means[0])), log(1 + margin))
        noise = max(noise, hypot(sds[0] / means[0], sds[1] / means[1]) / log_gap)
    return runs_for_power(1 / noise if noise else np.inf, alpha)
