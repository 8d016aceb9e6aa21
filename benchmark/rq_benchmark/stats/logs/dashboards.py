"""The CSV downloads of TensorBoard and of Weights & Biases."""

import re

import numpy as np

from rq_agent.support.errors import InputError
from rq_benchmark.stats.curves import Floats
from rq_benchmark.stats.logs.log import RUN_COLUMNS, Log, Options, metric_log, unit_of
from rq_benchmark.stats.logs.sheet import Sheet, plain_name

_TENSORBOARD = ("Wall time", "Step", "Value")
# No episode or evaluation is this short, so steps this close together count calls of the logger.
_COUNTER_GAP = 5


def is_tensorboard(sheet: Sheet) -> bool:
    return all(map(sheet.has, _TENSORBOARD)) and not sheet.has(*RUN_COLUMNS)


def read_tensorboard(sheet: Sheet, options: Options) -> list[Log]:
    columns, _ = sheet.read([sheet.column(name) for name in _TENSORBOARD])
    _, steps, values = columns[:, np.lexsort((columns[1], columns[0]))]
    _check_not_counter(sheet, steps, options)
    # Only a download's name, run-RUN-tag-TAG.csv, says what was logged.
    tag = re.search(r"-tag-(.+?)( ?\(\d+\))?$", sheet.path.stem)
    metric = tag[1] if tag else ""
    read_as = "TensorBoard downloads, columns Step and Value" + f" ({metric})" * bool(tag)
    return [metric_log(str(sheet.path), steps, values, read_as, "steps", metric, options)]


def is_wandb(sheet: Sheet) -> bool:
    others = [heading for heading in sheet.header[1:] if heading]
    return any(f"{name}__min" in sheet.names for name in sheet.names if name) or (
        sheet.names[0].endswith("step") and bool(others) and all(" - " in each for each in others)
    )


def read_wandb(sheet: Sheet, options: Options) -> list[Log]:
    """One column is the chart's x axis. The others are headed "RUN - METRIC"."""
    metrics: dict[str, dict[int, str]] = {}
    axes = []
    for at, (heading, name) in enumerate(zip(sheet.header, sheet.names, strict=True)):
        if name.endswith(("__min", "__max")) or heading.endswith(" - _step"):
            continue
        if " - " in heading or sheet.has(f"{name}__min"):
            run, metric = heading.rsplit(" - ", 1) if " - " in heading else (heading, "")
            metrics.setdefault(plain_name(metric), {})[at] = run
        elif unit_of(name) in ("steps", "frames"):
            axes.append(heading)
    chosen = [name for name in map(plain_name, options.score_column) if name in metrics][:1]
    if len(chosen := chosen if options.score_column else list(metrics)) != 1:
        raise InputError(
            f"{sheet.path} holds the metrics {', '.join(metrics)}. Name one with --score-column."
        )
    metric, runs = chosen[0], metrics[chosen[0]]
    if group := next((run for run in runs.values() if re.match(r"[\w./]+: ", run)), None):
        raise InputError(
            f"{sheet.path}: {group!r} is the mean of a group of runs. "
            "Turn the chart's grouping off, and export it again."
        )
    x_at = sheet.column(*(options.x_column or [*axes, sheet.header[0]]))
    (x, *columns), _ = sheet.read([x_at, *runs], sparse=True)
    unit = unit_of(sheet.header[x_at])
    if sheet.names[x_at] == "step" and not options.x_column:
        _check_not_counter(sheet, x, options)
        unit = "W&B steps"  # calls of wandb.log, unless the program gave it a step
    read_as = f"a Weights & Biases export, columns {sheet.header[x_at]} and {metric or 'each run'}"
    return [
        metric_log(f"run {run} of {sheet.path}", x, values, read_as, unit, metric, options)
        for run, values in zip(runs.values(), columns, strict=True)
    ]


def _check_not_counter(sheet: Sheet, steps: Floats, options: Options) -> None:
    gaps = np.diff(np.unique(steps))
    named = "step" in map(plain_name, options.x_column)
    if gaps.size and np.median(gaps) < _COUNTER_GAP and not named:
        raise InputError(
            f"Step in {sheet.path} rises by about {np.median(gaps):g} a row, like a count of "
            "episodes or of calls to the logger. Export it against the environment's steps, or "
            "give --x-column Step if that is what it counts."
        )
