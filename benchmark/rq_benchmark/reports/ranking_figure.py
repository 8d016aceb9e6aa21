"""A sweep at a glance: each point's score above a grid of its choices."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rq_baselines.published import published
from rq_benchmark.plan.sweeps import final_means
from rq_benchmark.reports.ranking import Entry, Ranking, short, spelled
from rq_benchmark.reports.results import Results
from rq_benchmark.reports.style import BLUE, GREY, RED, add_legend, can_wrap, draw_controls

_MOST_VALUES = 6  # rows of one choice; a range with more is cut into thirds
_APART = ["#e69f00", "#009e73", "#7b3294"]


def ranking_figure(ranking: Ranking, results: Results) -> Figure:
    entries = sorted(ranking.entries, key=lambda each: (each.point.apart, each.mean))
    groups = list(dict.fromkeys(each.point.apart for each in entries))
    x = np.array([place + 1.5 * groups.index(e.point.apart) for place, e in enumerate(entries)])
    colours = np.array([_colour(each.point.apart, groups) for each in entries])
    rows = [(axis, *row) for axis in ranking.axes for row in _rows(axis, entries)]
    figure = Figure((9, 3.6 + 0.15 * len(rows)), layout="constrained")
    (top, corner), (grid, side) = figure.subplots(
        2, 2, sharex="col", width_ratios=[5, 1], height_ratios=[17, len(rows) + 1]
    )
    corner.set_axis_off()
    top.set_title(ranking.title, wrap=can_wrap(ranking.title))
    _draw_scores(top, ranking, entries, x, colours)
    draw_controls(top, results, entries[0].runs)
    s = entries[0].runs.settings
    for row in published(s.task, "paper_rq") * (s.agent == "rq"):
        top.axhline(row.mean, color=RED, lw=1, label=f"The paper: {row.mean:,.0f}")

    means = np.array([each.mean for each in entries])
    can_win = np.array([not each.point.apart for each in entries])
    for y, (axis, _, chosen) in enumerate(rows):
        grid.scatter(x[chosen], np.full(chosen.sum(), y), c=colours[chosen], marker="s", s=14)
        if (chosen & can_win).any():
            applies = np.array([each.value(axis) is not None for each in entries])
            overall = means[applies & can_win].mean()
            side.barh(y, means[chosen & can_win].mean() - overall, 0.7, color=BLUE)
        for panel in (grid, side) * (ranking.axes.index(axis) % 2):
            panel.axhspan(y - 0.5, y + 0.5, color="#f0f0f0", lw=0, zorder=0)
    grid.set_yticks(range(len(rows)), [f"{short(a)}: {label}" for a, label, _ in rows], fontsize=8)
    grid.set(xticks=[], xlabel="points, from the worst to the best")
    side.set(yticks=[], xlabel="mean score, less\nthat of all points")
    side.axvline(0, color=GREY, lw=0.8)
    for panel in grid, side:
        panel.set_ylim(max(len(rows), 1) - 0.5, -0.5)
        panel.grid(visible=False)
    add_legend(figure, 4)
    return figure


def _colour(apart: str, groups: list[str]) -> str:
    return _APART[groups.index(apart) % len(_APART)] if apart else BLUE


def _draw_scores(
    axes: Axes, ranking: Ranking, entries: list[Entry], x: np.ndarray, colours: np.ndarray
) -> None:
    for each, place, colour in zip(entries, x, colours, strict=True):
        axes.plot([place] * len(each.means), each.means, "_-", color=colour, alpha=0.4, lw=0.8)
        label = each.point.apart or "mean, and each run"
        axes.plot(place, each.mean, "o", color=colour, ms=4, label=label)
        again = ranking.again
        if each is ranking.entries[0] and again and (fresh := final_means(again.records)):
            axes.plot(place, fmean(fresh), "k*", ms=9, label="the winner on fresh seeds")
    axes.set_ylabel("frozen score")
    axes.set_ylim(bottom=min(0, axes.dataLim.y0))
    axes.yaxis.set_major_formatter("{x:,g}")


def _rows(axis: str, entries: list[Entry]) -> Iterator[tuple[str, np.ndarray]]:
    """Each value of a choice, and which points have it."""
    values = [each.value(axis) for each in entries]
    known = sorted({value for value in values if value is not None})
    if len(known) <= _MOST_VALUES or isinstance(known[0], str):
        parts = [[value] for value in known]
    else:
        parts = [part.tolist() for part in np.array_split(np.array(known), 3)]
    for part in parts:
        label = " to ".join(dict.fromkeys(map(spelled, (part[0], part[-1]))))
        yield label, np.array([value in part for value in values])
