"""A comparison in words."""

import numpy as np
from tabulate import tabulate

from rq_benchmark.stats.comparison import Comparison, Measure, Reading
from rq_benchmark.stats.inference import Estimate
from rq_benchmark.stats.verdict import ALPHA

ARMS = ("scratch", "transfer")
LABELS = {
    "area": "area (primary)",
    "jumpstart": "jumpstart",
    "final_score": "final score",
    "frames_to_threshold": "frames to threshold",
    "instability": "instability",
    "charged_area": "area, source charged",
}


def headline(comparison: Comparison, arms: tuple[str, str] = ARMS) -> str:
    """The verdict, the size of the effect and, if need be, what would settle it."""
    test, level = comparison.area.test, f"{100 * (1 - comparison.alpha):g}%"
    effect = test.ratio or test.difference
    relation = f"times {arms[0]}'s" if test.ratio else f"from {arms[0]}'s"
    text = (
        f"{comparison.verdict}: {arms[1]}'s area is {number(effect.value)} {relation} "
        f"({level} interval {ends(effect)}, p = {p_text(comparison.p_value, comparison.alpha)})."
    )
    if comparison.verdict == "equivalent":
        text += f" The two are within {100 * comparison.margin:g}% of {arms[0]}'s area."
    if comparison.runs_needed:
        text += f" A fresh experiment needs about {comparison.runs_needed:,} runs an arm."
    return text


def render(comparison: Comparison, arms: tuple[str, str] = ARMS) -> str:
    """The headline, a table of the measures, and the notes."""
    measures = {"area": comparison.area, **comparison.secondary}
    table = tabulate(
        [_row(name, measure, comparison.alpha) for name, measure in measures.items()],
        ["measure", *arms, "ratio", "difference", "p", "verdict"],
        disable_numparse=True,
    )
    span = (
        f"{len(comparison.scratch_runs)} {arms[0]} and {len(comparison.transfer_runs)} {arms[1]} "
        f"runs, {comparison.unit} {comparison.start:,.0f} to {comparison.budget:,.0f}."
    )
    notes = ["Below the first row, p and the intervals have Holm's correction."]
    notes += comparison.notes
    if comparison.runs_needed:
        notes.append("Start afresh: topping up these runs would inflate false verdicts.")
    read = _read(arms[0], comparison.scratch_runs, comparison.scratch_read)
    read += _read(arms[1], comparison.transfer_runs, comparison.transfer_read)
    return "\n".join([headline(comparison, arms), span, "", table, "", *notes, *read])


def _read(arm: str, runs: list[str], reading: Reading | None) -> list[str]:
    if not reading or not reading.read_as:
        return []
    lines = ["", *(f"Read for {arm}: {each}." for each in reading.read_as)]
    lines += [f"  game: {reading.game or 'not stated'}", *(f"  read: {run}" for run in runs)]
    return lines + [f"  left out: {path}" for path in reading.left_out]


def _row(name: str, measure: Measure, alpha: float) -> list[str]:
    test = measure.test
    return [
        LABELS[name],
        number(test.baseline_mean),
        number(test.other_mean),
        _estimate(test.ratio) if test.ratio else "-",
        _estimate(test.difference),
        p_text(measure.p_value, alpha),
        measure.verdict,
    ]


def _estimate(estimate: Estimate) -> str:
    return f"{number(estimate.value)} ({ends(estimate)})"


def ends(estimate: Estimate) -> str:
    """An interval. An end just beside 1 gets the digits that show on which side it lies."""
    low, high = (_apart(number(end), end, 1) for end in (estimate.low, estimate.high))
    return f"{low} to {high}"


def p_text(p_value: float, alpha: float = ALPHA) -> str:
    return _apart(f"{p_value:.2g}", p_value, alpha)


def _apart(text: str, value: float, mark: float) -> str:
    """`text`, or `value` to more digits if rounding has put it on or across `mark`."""
    digits = 3
    while np.sign(float(text.replace(",", "")) - mark) != np.sign(value - mark):
        text, digits = f"{value:.{digits}g}", digits + 1
    return text


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:#.3g}".rstrip(".")
