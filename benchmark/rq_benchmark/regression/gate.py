"""Both layers as one outcome, and that outcome as text."""

from pathlib import Path

from msgspec import Struct
from tabulate import tabulate

from rq_benchmark.regression import drops, exact, pool
from rq_benchmark.regression.pins import NotComparableError
from rq_benchmark.stats.text import p_text

FINE, REGRESSION, NOT_COMPARABLE = 0, 1, 3


class Outcome(Struct, frozen=True, kw_only=True):
    exit_code: int
    changed: list[str]  # the stages
    stages: exact.Changes  # empty if not comparable
    scores: pool.Judgement | None
    not_comparable: list[str]


def check(pins: Path, out: Path | None) -> Outcome:
    """The exact layer and, given the records in `out`, the statistical one."""
    stages, judgement, not_comparable = {}, None, []
    try:
        judgement = pool.check(pins, out) if out else None
    except NotComparableError as error:
        not_comparable.append(str(error))
    try:
        stages = exact.check(pins)
    except NotComparableError as error:
        not_comparable.append(str(error))
    changed = [stage for stage, broken in stages.items() if broken]
    failed = changed or (judgement and judgement.verdict == "worse")
    return Outcome(
        exit_code=REGRESSION if failed else NOT_COMPARABLE if not_comparable else FINE,
        changed=changed,
        stages=stages,
        scores=judgement,
        not_comparable=not_comparable,
    )


def render(outcome: Outcome) -> str:
    lines = [
        f"{stage:<10} {'CHANGED: ' + '; '.join(broken) if broken else 'as pinned'}"
        for stage, broken in outcome.stages.items()
    ]
    if judgement := outcome.scores:
        rows = [
            (name, f"{f.pinned_mean:,.0f}", f"{f.mean:,.0f}", p_text(f.p_value), f.verdict)
            for name, f in judgement.pins.items()
        ]
        headers = "arm", "pinned area", "area", "p (Holm)", "verdict"
        lines += [f"{'scores':<10} {judgement.verdict}", ""]
        lines += [tabulate(rows, headers, disable_numparse=True), ""]
        lines.append(render_calibration(judgement.calibration))
    elif not outcome.not_comparable:
        lines.append(f"{'scores':<10} not checked: give --scores DIR")
    lines += [f"Not comparable: {reason}" for reason in outcome.not_comparable]
    if outcome.changed:
        lines += ["", "If the change is meant, accept it with `rqbench regress --update`."]
    return "\n".join(lines)


def render_calibration(calibration: drops.Calibration) -> str:
    lines = [
        f"False alarms, in {calibration.trials:,} resamplings of the pinned pool: "
        f"{calibration.false_alarms:.1%}.",
        f"The smallest drop that is caught {drops.POWER:.0%} of the time:",
    ]
    for name, drop in calibration.smallest_drop.items():
        lines.append(f"  {name}: {'none, for want of runs' if drop is None else f'{drop}%'}")
    return "\n".join(lines)
