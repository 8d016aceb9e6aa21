"""Two arms of curves, compared on every measure."""

import re
from collections.abc import Sequence

import msgspec
import numpy as np

from rq_agent.support.errors import InputError, refuse_idle
from rq_benchmark.stats import measures
from rq_benchmark.stats.curves import Curve, check_alike, common_span
from rq_benchmark.stats.inference import (
    MOST_RUNS,
    MeanTest,
    compare_means,
    holm,
    holm_level,
    smallest_p,
)
from rq_benchmark.stats.verdict import ALPHA, MARGIN, Verdict, judge, runs_needed

_LOWER_IS_BETTER = ("frames_to_threshold", "instability")

type _Values = tuple[list[float], list[float]]


class Measure(msgspec.Struct, frozen=True, kw_only=True):
    """One measure: a value a run, and the test of transfer against scratch."""

    scratch: list[float]
    transfer: list[float]
    test: MeanTest
    p_value: float  # after Holm's correction, for a secondary measure
    verdict: Verdict  # a secondary measure is never `equivalent`


class Reading(msgspec.Struct, frozen=True, kw_only=True):
    """What was read for an arm."""

    read_as: list[str]  # the format, columns, kind of rows and unit
    game: str | None
    left_out: list[str]


class Comparison(msgspec.Struct, frozen=True, kw_only=True):
    """`verdict` and `p_value` are those of `area`. `secondary` holds whichever apply of
    jumpstart, final_score, frames_to_threshold, instability and charged_area."""

    format: int = 1
    verdict: Verdict
    p_value: float
    runs_needed: int | None  # an arm, in a fresh experiment, where inconclusive
    area: Measure
    secondary: dict[str, Measure]
    start: float
    budget: float
    unit: str  # of start and budget: frames, or steps for logs that count those
    threshold: float | None
    alpha: float
    margin: float
    scratch_runs: list[str]
    transfer_runs: list[str]
    scratch_read: Reading | None = None
    transfer_read: Reading | None = None
    notes: list[str]
    versions: list[str]  # those of the notes that name two versions of the part under test


def compare(
    scratch: Sequence[Curve],
    transfer: Sequence[Curve],
    *,
    budget: float | None = None,
    threshold: float | None = None,
    alpha: float = ALPHA,
    margin: float = MARGIN,
) -> Comparison:
    """Judge `transfer` against `scratch` up to `budget` frames, or the shortest run's end."""
    arms = scratch, transfer
    _check_arms(scratch, transfer)
    if threshold is not None and not np.isfinite(threshold):
        raise InputError(f"The threshold is {threshold}. Give a game score.")
    curves = [*scratch, *transfer]
    _check_options(curves)
    start, end = common_span(curves, budget)
    versions = _check_versions(scratch[0], transfer[0])
    notes = (
        versions + _check_copies(scratch, transfer, end) + _span_notes(curves, start, end, budget)
    )

    areas = [np.array([measures.area(curve, start, end) for curve in arm]) for arm in arms]
    verdict, test = judge(areas[0], areas[1], alpha, margin)
    needed = runs_needed(areas[0], areas[1], alpha, margin) if verdict == "inconclusive" else None
    if (floor := smallest_p(len(scratch), len(transfer))) > alpha:
        notes.append(f"With so few runs p is at least {floor:.2g}: no difference can be shown.")
    if verdict in ("better", "worse") and abs(test.difference.value) < margin * abs(
        test.baseline_mean
    ):
        notes.append(f"The difference is small: under {margin:.0%} of scratch's area.")
    effect, none = (test.ratio, 1) if test.ratio else (test.difference, 0)
    if none in (effect.low, effect.high) and effect.low < effect.high:
        notes.append(f"The interval is widened to {none}, which one of the tests cannot rule out.")

    values, secondary_notes = _secondary_values(scratch, transfer, start, end, threshold)
    return Comparison(
        verdict=verdict,
        p_value=test.p_value,
        runs_needed=needed,
        versions=versions,
        area=Measure(
            scratch=areas[0].tolist(),
            transfer=areas[1].tolist(),
            test=test,
            p_value=test.p_value,
            verdict=verdict,
        ),
        secondary=_test_together(values, alpha),
        start=start,
        budget=end,
        unit=scratch[0].conditions.get("unit", "frames"),
        threshold=threshold,
        alpha=alpha,
        margin=margin,
        scratch_runs=[curve.name for curve in scratch],
        transfer_runs=[curve.name for curve in transfer],
        scratch_read=_reading(scratch),
        transfer_read=_reading(transfer),
        notes=notes + secondary_notes,
    )


def _check_versions(one: Curve, other: Curve) -> list[str]:
    """A part may have two versions only if it is the part under test: nothing else differs."""
    if not (one.origin and other.origin):
        return []
    olds, news = one.origin.parts, other.origin.parts
    differing = {k: (olds[k], news[k]) for k in olds if news.get(k, olds[k]) != olds[k]}
    # One edit to a user's file changes the digest of each part in it.
    tested = {"own" if re.search(r"-v\w{16}$", old) else k for k, (old, _) in differing.items()}
    notes = [
        f"{kind} is {old} in the first arm and {new} in the second"
        for kind, (old, new) in differing.items()
        if old.rpartition("-v")[0] == new.rpartition("-v")[0] != ""
    ]
    if notes and len(tested) > 1:
        raise InputError(
            f"The {notes[0]}, and the arms differ in more than that: {', '.join(differing)}. "
            "Run one arm again, so that only the part under test differs."
        )
    return [f"The {note}." for note in notes]


def _check_options(curves: Sequence[Curve]) -> None:
    """An option may serve one arm alone, but not neither."""
    uses = [use for curve in curves if curve.origin for use in curve.origin.used.items()]
    idle = {option: True for option, _ in uses if (option, True) not in uses}
    refuse_idle("on these logs, whose format settles it", **idle)


def _check_arms(scratch: Sequence[Curve], transfer: Sequence[Curve]) -> None:
    for label, arm in (("scratch", scratch), ("transfer", transfer)):
        if len(arm) < 2:
            found = f"one run, {arm[0].name}" if arm else "no runs"
            raise InputError(
                f"The {label} arm has {found}, so chance cannot be told from a real difference. "
                "Give several independent runs an arm, best 5 or more."
            )
        if len(arm) > MOST_RUNS:
            raise InputError(f"The {label} arm has {len(arm):,} runs. Give at most {MOST_RUNS:,}.")
    check_alike([*scratch, *transfer])


def _reading(arm: Sequence[Curve]) -> Reading:
    origins = [curve.origin for curve in arm if curve.origin]
    games = [curve.conditions["game"] for curve in arm if "game" in curve.conditions]
    return Reading(
        read_as=list(dict.fromkeys(origin.read_as for origin in origins)),
        game=games[0] if games else None,
        left_out=sorted({path for origin in origins for path in origin.left_out}),
    )


def _check_copies(scratch: Sequence[Curve], transfer: Sequence[Curve], end: float) -> list[str]:
    """Refuse a run that an arm counts twice. Flat runs may be alike honestly: they get a note."""
    notes = set()
    seen: list[dict[bytes, Curve]] = [{}, {}]
    for arm, known in zip((scratch, transfer), seen, strict=True):
        for curve in arm:
            count = np.searchsorted(curve.frames, end) + 1
            key = curve.frames[:count].tobytes() + curve.scores[:count].tobytes()
            if key in known and np.ptp(curve.scores[:count]):
                raise InputError(
                    f"{curve.name} repeats {known[key].name} point for point. A run counted "
                    "twice fakes certainty: remove the copy, or give each run its own seed."
                )
            if key in known:
                notes.add("Some runs are flat and identical. They count as independent runs.")
            known[key] = curve
    if shared := len(seen[0].keys() & seen[1].keys()):
        notes.add(f"The arms have {shared} of their curves in common, point for point.")
    return sorted(notes)


def _span_notes(curves: list[Curve], start: float, end: float, budget: float | None) -> list[str]:
    notes = []
    longest = max(curve.end for curve in curves)
    if budget is None and end < 0.9 * longest:
        shortest = min(curves, key=lambda curve: curve.end)
        notes.append(
            f"The shortest run, {shortest.name}, sets the end; others reach {longest:,.0f}."
        )
    for curve in curves:
        # The first episode may outlast a tiny budget, but a whole log past it says nothing.
        if curve.frames[0] > end and curve.end > curve.frames[0]:
            raise InputError(
                f"The curves do not overlap: {curve.name} has its first score at frame "
                f"{curve.frames[0]:,.0f}, and the comparison ends at {end:,.0f}. Give longer runs."
            )
    if start:
        notes.append(f"Frames before {start:,.0f} are left out: not every run has scores there.")
    return notes


def _secondary_values(
    scratch: Sequence[Curve],
    transfer: Sequence[Curve],
    start: float,
    end: float,
    threshold: float | None,
) -> tuple[dict[str, _Values], list[str]]:
    curves, split = [*scratch, *transfer], len(scratch)
    values: dict[str, _Values] = {}
    notes = []

    def add(name: str, found: Sequence[float | None]) -> bool:
        whole = [value for value in found if value is not None]
        if len(whole) == len(curves):
            values[name] = whole[:split], whole[split:]
        return name in values

    jumpstarts = [curve.jumpstart for curve in curves]
    if not add("jumpstart", jumpstarts) and any(each is not None for each in jumpstarts):
        notes.append("No jumpstart: only some runs have a score at frame 0.")
    add("final_score", [measures.final_score(curve, start, end) for curve in curves])
    if threshold is not None:
        times = [measures.frames_to(threshold, curve, start, end) for curve in curves]
        add("frames_to_threshold", [end if time is None else time for time in times])
        if None in times:
            notes.append(
                f"{times[:split].count(None)} scratch and {times[split:].count(None)} transfer "
                f"runs never reached {threshold:g}. They count as reaching it at the budget."
            )
    points = min(np.diff(np.searchsorted(c.frames, [start, end], "right"))[0] for c in curves)
    if points < measures.BINS:
        notes.append(
            f"No instability: it needs {measures.BINS} points a run, and one has {points}."
        )
    elif not add("instability", [measures.instability(curve, start, end) for curve in curves]):
        notes.append("No instability: it needs a positive mean score in every run.")

    head_start = max(c.source_frames for c in transfer) - max(c.source_frames for c in scratch)
    if head_start > 0:
        stop = min(end, min(curve.end for curve in scratch) - head_start)
        if stop > start:
            later = [measures.area(c, start + head_start, stop + head_start) for c in scratch]
            add("charged_area", later + [measures.area(c, start, stop) for c in transfer])
            notes.append(
                f"Source charged: scratch starts {head_start:,} frames ahead, "
                f"and the next {stop - start:,.0f} are compared."
            )
        else:
            notes.append(
                f"The source's {head_start:,} frames are not charged: scratch ends before "
                "transfer would have begun. Charging them needs scratch runs longer than that."
            )
    return values, notes


def _test_together(values: dict[str, _Values], alpha: float) -> dict[str, Measure]:
    adjusted = holm([compare_means(*arms).p_value for arms in values.values()])
    level = holm_level(adjusted, alpha)
    tested = {}
    for (name, (scratch, transfer)), p_value in zip(values.items(), adjusted, strict=True):
        test = compare_means(scratch, transfer, alpha=level)
        verdict: Verdict = "inconclusive"
        if p_value <= alpha:
            gain = (test.difference.value > 0) != (name in _LOWER_IS_BETTER)
            verdict = "better" if gain else "worse"
        tested[name] = Measure(
            scratch=scratch, transfer=transfer, test=test, p_value=p_value, verdict=verdict
        )
    return tested
