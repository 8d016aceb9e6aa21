"""A comparison in words."""

from tabulate import tabulate

from rq_benchmark.stats.comparison import Comparison, Measure
from rq_benchmark.stats.inference import Estimate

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
        f"({level} interval {_ends(effect)}, p = {comparison.p_value:.2g})."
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
        [_row(name, measure) for name, measure in measures.items()],
        ["measure", *arms, "ratio", "difference", "p", "verdict"],
        disable_numparse=True,
    )
    span = (
        f"{len(comparison.scratch_runs)} {arms[0]} and {len(comparison.transfer_runs)} {arms[1]} "
        f"runs, {comparison.unit} {comparison.start:,.0f} to {comparison.budget:,.0f}."
    )
    notes = ["Below the first row, p has Holm's correction and the intervals have none."]
    notes += comparison.notes
    if comparison.runs_needed:
        notes.append("Start afresh: topping up these runs would inflate false verdicts.")
    return "\n".join([headline(comparison, arms), span, "", table, "", *notes])


def _row(name: str, measure: Measure) -> list[str]:
    test = measure.test
    return [
        LABELS[name],
        number(test.baseline_mean),
        number(test.other_mean),
        _estimate(test.ratio) if test.ratio else "-",
        _estimate(test.difference),
        f"{measure.p_value:.2g}",
        measure.verdict,
    ]


def _estimate(estimate: Estimate) -> str:
    return f"{number(estimate.value)} ({_ends(estimate)})"


def _ends(estimate: Estimate) -> str:
    return f"{number(estimate.low)} to {number(estimate.high)}"


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:#.3g}".rstrip(".")
