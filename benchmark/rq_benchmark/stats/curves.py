"""A run's learning curve, and several of them on one grid of frames."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from rq_agent.perception.games import bare_name
from rq_agent.support.errors import InputError

type Floats = NDArray[np.float64]

LARGEST = 1e15  # so that frames stay exact and sums of squares finite
_CURES = {
    "unit": "Give --frame-skip, the frames in a step, or log both in one unit.",
    "metric": "Give logs of one metric, or name both with --score-column.",
    "rows": "Give logs of one kind, or say what a table's rows are with --rows.",
}


class Origin(NamedTuple):
    """How a curve was read, and the files of its arm that were not."""

    read_as: str
    left_out: Sequence[str]
    used: Mapping[str, bool]  # for each option that was given, whether its arm had a use for it
    parts: Mapping[str, str] = {}  # by kind, as in rq-v1


class Curve:
    """Raw game score against the frames so far.

    Each point is an episode, whose score covers the frames since the point before. With
    `snapshots`, each is the level at that moment, and points are joined by straight lines.
    The curve is known from `start` to `end`: its `budget`, where learning stopped, or its last
    point. `conditions`, such as the game, must agree between curves that are compared.
    """

    def __init__(
        self,
        frames: ArrayLike,
        scores: ArrayLike,
        name: str = "a run",
        *,
        jumpstart: float | None = None,
        source_frames: int = 0,
        budget: int | None = None,
        start: float = 0,
        snapshots: bool = False,
        conditions: Mapping[str, str] | None = None,
        origin: Origin | None = None,
    ) -> None:
        self.frames: Floats = np.asarray(frames, dtype=np.float64)
        self.scores: Floats = np.asarray(scores, dtype=np.float64)
        self.name = name
        self.jumpstart = jumpstart
        self.source_frames = source_frames
        self.snapshots = snapshots
        self.conditions = dict(conditions or {})
        self.origin = origin
        self.start = float(start)
        self._check()
        if snapshots:
            self.start = float(self.frames[0])
        self.end = float(self.frames[-1] if budget is None else min(budget, self.frames[-1]))

    def heights(self, edges: ArrayLike) -> Floats:
        """The mean height between each edge and the next. Edges lie from `start` to `end`."""
        at = np.asarray(edges, dtype=np.float64)
        return np.diff(self.integral(at)) / np.diff(at)

    def integral(self, at: Floats) -> Floats:
        """Score × frames, summed from `start` to each of `at`."""
        if self.snapshots:
            knots, left, right = self.frames, self.scores[:-1], self.scores[1:]
        else:
            knots, left, right = np.append(self.start, self.frames), self.scores, self.scores
        widths = np.diff(knots)
        before = np.append(0, np.cumsum(widths * (left + right) / 2))
        piece = np.searchsorted(knots[1:-1], at)
        into = at - knots[piece]
        rise = (right[piece] - left[piece]) * into / widths[piece]
        return np.asarray(before[piece] + into * (left[piece] + rise / 2))

    def _check(self) -> None:
        frames, scores = self.frames, self.scores
        if frames.ndim != 1 or frames.shape != scores.shape:
            raise InputError(f"{self.name} has unequal frames and scores. Give one score a point.")
        if not frames.size or frames[-1] <= 0:
            raise InputError(f"{self.name} has no score after frame 0. Train it for longer.")
        numbers = np.concatenate([frames, scores, [self.jumpstart or 0]])
        if (bad := numbers[~(np.abs(numbers) <= LARGEST)]).size:
            raise InputError(f"{self.name} holds {bad[0]}. Give finite numbers up to {LARGEST:g}.")
        rising = np.diff(frames, prepend=-1 if self.snapshots else self.start) > 0
        if not rising.all():
            raise InputError(
                f"The frames of {self.name} do not rise at {frames[rising.argmin()]:,.0f}. "
                "Give the frames so far, each once, and give each run a name of its own."
            )


def check_alike(curves: Sequence[Curve]) -> None:
    """Refuse curves that differ in a condition that both state, or in what their points are."""
    first: dict[str, tuple[Curve, str]] = {}
    for curve in curves:
        rows = "snapshots" if curve.snapshots else "episodes"
        for key, value in (curve.conditions | {"rows": rows}).items():
            other, theirs = first.setdefault(key, (curve, value))
            if bare_name(theirs) != bare_name(value) if key == "game" else theirs != value:
                raise InputError(
                    f"The runs differ in {key}: {other.name} has {theirs}, {curve.name} has "
                    f"{value}. {_CURES.get(key, f'Compare runs of one {key}.')}"
                )


def common_span(curves: Sequence[Curve], budget: float | None = None) -> tuple[float, float]:
    """The frames that every curve covers, up to `budget` if one is given."""
    shortest = min(curves, key=lambda curve: curve.end)
    latest = max(curves, key=lambda curve: curve.start)
    if budget is not None and budget <= 0:
        raise InputError(f"The budget is {budget:,.0f} frames. Give a positive one.")
    if budget is not None and budget > shortest.end:
        raise InputError(
            f"{shortest.name} ends at frame {shortest.end:,.0f}, before the budget of "
            f"{budget:,.0f}. Lower the budget or train for longer."
        )
    end = shortest.end if budget is None else budget
    if latest.start >= end:
        raise InputError(
            f"The curves do not overlap: {latest.name} begins at frame {latest.start:,.0f}, and "
            f"the comparison ends at {end:,.0f}. Count each run's frames from its own start."
        )
    return latest.start, end


class Band(NamedTuple):
    """Runs on one grid: `runs` has a row a run. One run has no interval."""

    frames: Floats
    runs: Floats
    mean: Floats
    low: Floats | None
    high: Floats | None


def band(curves: Sequence[Curve], budget: float | None = None, bins: int = 40) -> Band:
    """The mean curve at the bins' centres, with a pointwise 95% t interval over runs, for plots."""
    edges = np.linspace(*common_span(curves, budget), bins + 1)
    runs = np.array([curve.heights(edges) for curve in curves])
    centres, mean, count = (edges[:-1] + edges[1:]) / 2, runs.mean(axis=0), len(curves)
    if count == 1:
        return Band(centres, runs, mean, None, None)
    half = stdtrit(count - 1, 0.975) * runs.std(axis=0, ddof=1) / np.sqrt(count)
    return Band(centres, runs, mean, mean - half, mean + half)
