"""The paper's Figures 2 and 3, and the cost of detection errors."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rq_agent.support.files import write
from rq_agent.support.stored import write_json
from rq_benchmark.labelling.measurements import Errors, Level, Training, training_files
from rq_benchmark.labelling.overlay import draw_boxes
from rq_benchmark.plan.expansion import own_titles
from rq_benchmark.reports.results import counted, file_name, game_title
from rq_benchmark.reports.scores import mean_interval
from rq_benchmark.reports.style import BLUE, RED, add_legend, house_style, panel, render


def total_loss(training: Training) -> list[float]:
    return [sum(parts) for parts in zip(*training.losses.values(), strict=True)]


def loss_figure(training: Training) -> Figure:
    figure, axes = panel(f"Training of {training.detector}", "epoch", "mean training loss")
    total = total_loss(training)
    epochs = np.arange(len(total)) + 1
    marker = "o" if len(total) == 1 else ""  # one point makes no line
    axes.plot(epochs, total, color="black", lw=2, marker=marker, label="total")
    for name, losses in training.losses.items():
        axes.plot(epochs, losses, lw=1, marker=marker, label=name)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    add_legend(figure, 3)
    return figure


def detections_figure(training: Training) -> Figure:
    figure = Figure((2.5 * len(training.examples), 3.3), layout="constrained")
    panels = figure.subplots(1, len(training.examples), squeeze=False)[0]
    for axes, example in zip(panels, training.examples, strict=True):
        picture = draw_boxes(example.screen, example.objects).convert("RGB")
        axes.imshow(picture, interpolation="none")
        axes.set_axis_off()
    return figure


def errors_figure(errors: Errors, titles: dict[str, str]) -> Figure:
    figure = Figure((9, 3.9), layout="constrained")
    figure.suptitle(f"{file_name(errors.agent)} on {game_title(errors.game, titles)}", fontsize=10)
    misses, jitter = figure.subplots(1, 2, sharey=True)
    misses.set(xlabel="objects missed", ylabel="mean score of frozen play")
    misses.xaxis.set_major_formatter("{x:.0%}")
    misses.yaxis.set_major_formatter("{x:,g}")
    jitter.set(xlabel="mean centroid error, pixels")
    label = f"injected, {counted(len(errors.clean), 'episode')} a point"
    for axes, levels in (misses, errors.misses), (jitter, errors.jitter):
        _draw_levels(axes, [Level(0, errors.clean), *levels], "o-", BLUE, label)
    if mark := errors.mark:
        played = f"played on it, {counted(len(mark.scores), 'episode')}"
        measured = f"measured for {mark.detector}" + "\non frames not held out" * (
            not mark.held_out
        )
        for axes, error in (misses, mark.missed), (jitter, mark.centroid_error):
            axes.axvline(error, color=RED, ls="--", lw=1, label=measured)
            if mark.scores:
                _draw_levels(axes, [Level(error, mark.scores)], "D", RED, played)
    misses.set_ylim(bottom=min(0, misses.dataLim.y0, jitter.dataLim.y0))
    add_legend(figure, 3)
    return figure


def margin(scores: list[int]) -> float | None:
    """Half the width of the mean's 95% interval."""
    interval = mean_interval(scores)
    return (interval.high - interval.low) / 2 if interval else None


def _draw_levels(axes: Axes, levels: list[Level], style: str, colour: str, label: str) -> None:
    axes.errorbar(
        [level.error for level in levels],
        [np.mean(level.scores) for level in levels],
        [margin(level.scores) or 0 for level in levels],
        fmt=style,
        color=colour,
        markersize=4,
        capsize=2,
        label=label,
    )


def save_training(training: Training, detector: Path) -> list[Path]:
    """Write the record and its figures beside the detector, and return their paths."""
    path, loss, detections = training_files(detector)
    write_json(path, training)
    with house_style():
        write(loss, render(loss_figure(training))["png"])
        write(detections, render(detections_figure(training))["png"])
    return [path, loss, detections]


def save_errors(errors: Errors, path: Path) -> list[Path]:
    write_json(path, errors)
    with house_style():
        write(
            path.with_suffix(".png"),
            render(errors_figure(errors, own_titles([errors.game])))["png"],
        )
    return [path, path.with_suffix(".png")]
