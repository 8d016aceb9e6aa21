"""The paper's Figure 7, from data: a causal model's edges, in a panel for each action."""

from collections import defaultdict
from math import ceil
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rq_agent.learners.causal_graph import ENDS, ON_SCREEN, REWARD, Edge, contrast, size
from rq_benchmark.records.folder import Record
from rq_benchmark.reports.style import BLUE, GREY, RED, can_wrap

SHOWN = 10  # edges a panel
KEY = (
    f"A panel has up to {SHOWN} of an action's edges, from what holds now to what follows, "
    "starting with the best supported into each outcome. A blue arrow makes its outcome more "
    "likely and a dashed red one less, by the percentage points shown. Reward is in its own units."
)
_SPECIAL = {ON_SCREEN: "#e4f2e4", REWARD: "#fdf0cf"}


def common_edges(records: list[Record]) -> list[Edge]:
    """Those that over half of the runs hold, averaged over the runs that do."""
    copies = defaultdict(list)
    for edge in (edge for record in records for edge in record.edges or ()):
        copies[edge.context, edge.action, edge.outcome].append(edge)
    edges = [
        Edge(
            *names,
            effect=fmean(edge.effect for edge in found),
            trials=round(fmean(edge.trials for edge in found)),
            evidence=fmean(edge.evidence for edge in found),
        )
        for names, found in copies.items()
        if 2 * len(found) > len(records)
    ]
    return sorted(edges, key=lambda edge: -edge.evidence)


def figure7(edges: list[Edge], title: str) -> Figure:
    """`edges` has the best supported first."""
    panels = {end: found for end in ENDS if (found := [e for e in edges if e.action == end])}
    columns = min(len(panels), 2)
    rows = ceil(len(panels) / columns)
    figure = Figure((6 * columns, 0.4 + 3.6 * rows), layout="constrained")
    figure.suptitle(title, fontsize=11, wrap=can_wrap(title))
    for place, (action, found) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place, xlim=(-1, 2), ylim=(1, 0))
        count = f"{min(len(found), SHOWN)} of {len(found)}"
        axes.set_title(f"{contrast(action).capitalize()} ({count})")
        axes.set_axis_off()
        _draw(axes, _varied(found))
    return figure


def _varied(edges: list[Edge]) -> list[Edge]:
    """One strong effect holds in many contexts, and would fill the panel."""
    best = {edge.outcome: edge for edge in reversed(edges)}
    ranked = sorted(edges, key=lambda e: (best[e.outcome] is not e, e.outcome not in _SPECIAL))
    return ranked[:SHOWN]


def _draw(axes: Axes, edges: list[Edge]) -> None:
    """Each outcome is written once for each arrow into it, so that no two arrows cross."""
    contexts = list(dict.fromkeys(edge.context for edge in edges))
    edges = sorted(edges, key=lambda edge: contexts.index(edge.context))
    heights = [(row + 0.5) / SHOWN for row in range(len(edges))]
    for context in contexts:
        own = [(edge, y) for edge, y in zip(edges, heights, strict=True) if edge.context == context]
        middle = fmean(y for _, y in own)
        _node(axes, -0.03, middle, context, "anywhere" if context == ON_SCREEN else context)
        for edge, y in own:
            colour, dashes = (BLUE, "-") if edge.effect > 0 else (RED, "--")
            arrow = {"arrowstyle": "-|>", "color": colour, "linestyle": dashes, "lw": 1.2}
            axes.annotate("", (0.6, y), (0, middle), arrowprops=arrow)
            axes.text(0.82, y, size(edge), ha="right", va="center", color=colour, fontsize=8)
            _node(axes, 0.88, y, edge.outcome, edge.outcome)


def _node(axes: Axes, x: float, y: float, name: str, text: str) -> None:
    box = {"boxstyle": "round", "fc": _SPECIAL.get(name, "#f4f4f4"), "ec": GREY, "lw": 0.5}
    axes.text(x, y, text, ha="right" if x < 0 else "left", va="center", fontsize=8, bbox=box)
