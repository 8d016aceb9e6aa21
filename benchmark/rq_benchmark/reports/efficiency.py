"""Score against frames, with the published points: one panel a game."""

from collections import defaultdict
from itertools import cycle
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from rq_baselines.published import AGENTS, published
from rq_benchmark.display.counts import format_count
from rq_benchmark.reports.results import Results, Runs
from rq_benchmark.reports.scores import frozen_score, scores
from rq_benchmark.reports.style import GREY, add_legend
from rq_benchmark.stats.curves import Curve, Floats, common_span

_MARKERS = {
    "dqn": "s",
    "paper_rq": "D",
    "sarsa": "v",
    "rainbow": "P",
    "iqn": "<",
    "dreamerv3": "^",
    "btr": "X",
    "bbf_rr2": "p",
    "bbf_rr8": "*",
}
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b3294", "#8c510a"]
_BINS = 12


def efficiency_figure(by_game: dict[str, list[Runs]], results: Results) -> Figure:
    columns = min(len(by_game), 3)
    rows = ceil(len(by_game) / columns)
    figure = Figure((max(6, 3.4 * columns), 1.6 + 2.5 * rows), layout="constrained")
    colours: dict[str, str] = defaultdict(cycle(_COLOURS).__next__)
    for index, (game, arms) in enumerate(by_game.items()):
        axes = figure.add_subplot(rows, columns, index + 1, title=arms[0].title, xscale="log")
        axes.set(xlabel="training frames", ylabel="" if index % columns else "score")
        for runs, label in zip(arms, _labels(arms), strict=True):
            _draw_ours(axes, runs, label, colours[label])
        if random := results.control("random", arms[0].settings):
            level = scores(random)[0].mean
            axes.axhline(level, color=GREY, linestyle=":", lw=1, label="Random play")
        _draw_published(axes, game)
        _scale(axes)
    add_legend(figure, max(2, columns + 1))
    return figure


def _labels(arms: list[Runs]) -> list[str]:
    """With the budget where two arms would otherwise share a colour."""
    names = [f"{runs.label} ({runs.reward}, {runs.settings.protocol})" for runs in arms]
    return [
        f"{name}, {runs.budget}" if names.count(name) > 1 else name
        for name, runs in zip(names, arms, strict=True)
    ]


def _draw_ours(axes: Axes, runs: Runs, label: str, colour: str) -> None:
    end = common_span(runs.curves)[1]
    edges = np.geomspace(min(10_000, end / 10), end, _BINS + 1)
    mean = np.mean([_episode_means(curve, edges) for curve in runs.curves], axis=0)
    centres, known = (edges[:-1] + edges[1:]) / 2, ~np.isnan(mean)
    axes.plot(centres[known], mean[known], color=colour, lw=1.6, label=label)
    if frozen := frozen_score(runs):
        axes.plot(runs.frames, frozen.mean, "o", color=colour, mec="white", ms=7)


def _episode_means(curve: Curve, edges: Floats) -> Floats:
    """Episodes count equally, as in published scores. A curve's height favours the long ones."""
    ends = np.minimum(curve.frames, curve.end)
    totals, counts = (np.histogram(ends, edges, weights=each)[0] for each in (curve.scores, None))
    return np.asarray(totals / np.where(counts, counts, np.nan))


def _draw_published(axes: Axes, game: str) -> None:
    for agent, marker in _MARKERS.items():
        if rows := published(game, agent):
            points = np.transpose([(row.frames or 0, row.mean) for row in rows])
            size = 9 if marker == "*" else 4.5
            label = "RQ-learning (the paper)" if agent == "paper_rq" else rows[0].name
            axes.plot(*points, color=GREY, marker=marker, mfc="none", ms=size, lw=0.5, label=label)
    for human in published(game, "human"):
        axes.axhline(human.mean, color=GREY, linestyle="--", lw=1, label=human.name)


def _scale(axes: Axes) -> None:
    limits = axes.dataLim
    _mark_powers(axes.xaxis, (1,) if limits.x1 > 100 * limits.x0 else (1, 2, 5))
    if 0 < 5 * limits.y0 < limits.y1:
        axes.set_yscale("log")
        _mark_powers(axes.yaxis, (1, 3))
    axes.minorticks_off()


def _mark_powers(axis: Axis, multiples: tuple[int, ...]) -> None:
    axis.set_major_locator(LogLocator(subs=multiples, numticks=12))
    axis.set_major_formatter(lambda value, _: format_count(value))


def published_caption(games: list[str]) -> str:
    """How each published agent in the figure was measured."""
    parts = []
    for agent in (*_MARKERS, "human"):
        if any(published(game, agent) for game in games):
            name, source = AGENTS[agent]
            differs = f", but {source.differences}" if source.differences else ""
            parts.append(f"{name} ({source.short_citation}): protocol {source.nearest}{differs}.")
    return " ".join(parts)
