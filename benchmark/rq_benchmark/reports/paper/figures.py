"""The paper's Figures 5 and 6, other learning curves, and the picture of all pairs."""

from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rq_benchmark.reports.results import Results, Runs, counted
from rq_benchmark.reports.scores import mean_interval
from rq_benchmark.reports.style import BLUE, RED, add_legend, can_wrap, draw_controls, panel
from rq_benchmark.reports.tables import Table
from rq_benchmark.reports.transfer import RIVALS, Transfer
from rq_benchmark.stats import band
from rq_benchmark.stats.curves import Floats, common_span
from rq_benchmark.stats.measures import BINS

WINDOW = 1000  # episodes that the paper's Figure 6 averages over
BY_FRAMES = (
    "As in the area, an episode counts by its length, which usually lifts a curve above the plain "
    "mean of its episodes. The flat lines are plain means. A band is a pointwise 95% interval over "
    "runs, where there are several."
)
_COLOURS = {"scratch": RED, "transfer": BLUE, "shuffled": "#e69f00", "blind": "#009e73"}


def figure5(runs: Runs, results: Results) -> Figure:
    s = runs.settings
    start = results.arms[runs.arm.source].title if runs.arm.source else "scratch"
    figure, axes = panel(
        f"{runs.label} on {runs.title}" + f", from {start}" * (runs.arm.role != "train"),
        "training episodes" if s.episodes else "training frames",
        f"mean score of {counted(s.evaluation_episodes, 'frozen episode')}",
    )
    tests = [record.evaluations for record in runs.records]
    means = np.array([[each.mean for each in run] for run in tests])
    # A test waits for the episode's end, so it can come later than the frame asked for.
    x = np.mean([[e.episodes if s.episodes else e.frames for e in run] for run in tests], axis=0)
    label = f"mean of {counted(len(means), 'run')}"
    axes.plot(x, means.mean(axis=0), "o-", color=BLUE, markersize=4, label=label)
    axes.plot(x, means.T, color=BLUE, alpha=0.3, lw=0.7)
    draw_controls(axes, results, runs)
    gaps = [mean_interval(point.tolist()) for point in means.T]
    if ends := [(gap.low, gap.high) for gap in gaps if gap]:
        _shade(axes, x, *np.transpose(ends), colour=BLUE)
    _settle_scale(axes, means)
    add_legend(figure, 3)
    return figure


def figure6_by_episodes(transfer: Transfer) -> Figure:
    roles = "scratch", "transfer"
    longest = max(len(curve.scores) for role in roles for curve in transfer.arms[role].curves)
    averaged = f"the last {WINDOW:,} episodes" if longest > WINDOW else "all episodes so far"
    figure, axes = panel(transfer.title, "episodes", f"mean score of {averaged}")
    for role in roles:
        lines = [running_mean(curve.scores) for curve in transfer.arms[role].curves]
        for line in lines:
            axes.plot(np.arange(len(line)) + 1, line, color=_COLOURS[role], alpha=0.3, lw=0.7)
        shortest = min(map(len, lines))
        mean = np.mean([line[:shortest] for line in lines], axis=0)
        label = f"{role}, {counted(len(lines), 'run')}"
        axes.plot(np.arange(shortest) + 1, mean, color=_COLOURS[role], lw=2, label=label)
    axes.set_ylim(bottom=min(0, axes.dataLim.y0))
    add_legend(figure, 2)
    return figure


def running_mean(scores: Floats) -> Floats:
    """Over the last WINDOW scores, or all so far."""
    sums = np.cumsum(scores)
    sums[WINDOW:] -= sums[:-WINDOW].copy()
    return sums / np.minimum(np.arange(len(sums)) + 1, WINDOW)


def figure6_by_frames(transfer: Transfer, results: Results) -> Figure:
    lines = [
        _Line(runs, RIVALS.get(role, role), _COLOURS[role], role in ("scratch", "transfer"))
        for role, runs in transfer.arms.items()
        if runs.records
    ]
    return _by_frames(transfer.title, lines, results)


def arms_figure(title: str, arms: dict[str, Runs], results: Results) -> Figure:
    """Arms by their labels. The first is red and the last blue, like scratch and transfer."""
    between = islice(cycle(["#e69f00", "#009e73", "#7b3294"]), len(arms) - 2)
    colours = [RED, *between, BLUE]
    lines = [_Line(arms[label], label, c, True) for label, c in zip(arms, colours, strict=True)]
    return _by_frames(title, lines, results)


class _Line(NamedTuple):
    runs: Runs
    label: str
    colour: str
    thick: bool


def _by_frames(title: str, lines: list[_Line], results: Results) -> Figure:
    figure, axes = panel(title, "training frames", "training score, weighted by frames")
    end = common_span([curve for line in lines for curve in line.runs.curves])[1]
    means = []
    for runs, label, colour, thick in lines:
        drawn = band(runs.curves, end, BINS)
        axes.plot(drawn.frames, drawn.mean, color=colour, lw=2 if thick else 1.2, label=label)
        if drawn.low is not None and drawn.high is not None:
            _shade(axes, drawn.frames, drawn.low, drawn.high, colour=colour)
        means.append(drawn.mean)
    draw_controls(axes, results, lines[0].runs)
    axes.set_xlim(0, end)
    _settle_scale(axes, np.array(means))
    add_legend(figure, 3)
    return figure


def _shade(axes: Axes, x: Floats, *ends: Floats, colour: str) -> None:
    axes.fill_between(x, ends[0], ends[1], color=colour, alpha=0.13, lw=0)


def _settle_scale(axes: Axes, scores: Floats) -> None:
    """From zero, and not so high that the wide interval of two runs flattens the lines."""
    if scores.min() >= 0 and scores.max() > 0:
        highest = max(np.max(np.asarray(line.get_ydata())) for line in axes.lines)
        axes.set_ylim(0, 1.05 * min(max(axes.dataLim.y1, highest), 2 * highest))


def pairs_figure(table: Table, ratios: list[list[float | None]]) -> Figure:
    targets, sources = table.headers[1:], [row[0] for row in table.rows]
    size = max(5, 2 + 0.75 * len(targets)), 1.7 + 0.45 * len(sources)
    figure = Figure(size, layout="constrained")
    axes = figure.add_subplot(xlabel="target", ylabel="source")
    figure.suptitle(table.title, fontsize=10, wrap=can_wrap(table.title))
    logs = np.log2(np.clip(np.array(ratios, float), 1 / 4, 4))  # None becomes NaN, a blank
    axes.pcolormesh(logs, cmap="RdBu", vmin=-2, vmax=2, edgecolors="white", lw=2)
    for (y, x), log in np.ndenumerate(logs):
        colour = "white" if abs(log) > 1.2 else "black"
        axes.text(x + 0.5, y + 0.5, table.rows[y][x + 1], ha="center", va="center", color=colour)
    axes.set_xticks(np.arange(len(targets)) + 0.5, targets, rotation=30, ha="right")
    axes.set_yticks(np.arange(len(sources)) + 0.5, sources)
    axes.invert_yaxis()
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
    return figure
