"""What all figures share: their style, axes and files."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rq_benchmark.display.counts import format_count
from rq_benchmark.reports.results import Results, Runs, control_name
from rq_benchmark.reports.scores import scores

RED, BLUE, GREY = "#d62728", "#1f5fbf", "#555555"

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # a $ in a user's name is a $
    "pdf.fonttype": 42,  # journals refuse Type 3
}


@contextmanager
def house_style() -> Iterator[None]:
    with mpl.rc_context(_STYLE):
        yield


def can_wrap(title: str) -> bool:
    """To wrap text, matplotlib reads $...$ as mathematics, whatever the style says."""
    return title.count("$") < 2


def panel(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure((5, 3.9), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.set_title(title, wrap=can_wrap(title))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda value, _: format_count(value))
    axes.yaxis.set_major_formatter("{x:,g}")
    return figure, axes


def draw_controls(axes: Axes, results: Results, like: Runs) -> None:
    for agent, dashes in (("random", ":"), ("constant", "--")):
        if control := results.control(agent, like.settings):
            level = scores(control)[0].mean
            axes.axhline(level, color=GREY, linestyle=dashes, lw=1, label=control_name(control))


def add_legend(figure: Figure, columns: int) -> None:
    """One entry a label, under all the panels."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(entries.values(), list(entries), loc="outside lower center", ncols=columns)


def render(figure: Figure) -> dict[str, bytes]:
    """The same figure gives the same bytes."""
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=200)
    figure.set_layout_engine("none")  # laying out is the slow part: once will do
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}
