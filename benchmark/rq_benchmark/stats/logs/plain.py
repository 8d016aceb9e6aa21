"""A table with the columns run, frames and score, or with columns that the user names."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from rq_agent.support.errors import InputError
from rq_benchmark.stats.curves import Floats
from rq_benchmark.stats.logs.log import (
    ARM_LABELS,
    RUN_COLUMNS,
    Log,
    Options,
    Rows,
    conditions_of,
    label_columns,
    labels,
    pick,
    unit_of,
)
from rq_benchmark.stats.logs.sheet import Sheet

_STEPS = ("steps", "step", "timesteps")
_X = ("frames", "frame", *_STEPS, "l")
_SCORE = ("score", "scores", "return", "r")
_LONGEST_EPISODE = 108_000  # frames: half an hour, the emulator's usual cap


def is_plain(sheet: Sheet, options: Options) -> bool:
    named = sheet.has(*options.run_column, *options.x_column, *options.score_column)
    return named or (sheet.has(*_X) and sheet.has(*_SCORE))


def read_plain(sheet: Sheet, options: Options) -> list[Log]:
    monitors = sheet.has("r") and sheet.has("l")  # several, joined with a column for the run
    x_at = sheet.column(*(options.x_column or (["l"] if monitors else _X)))
    if sheet.names[x_at] in _STEPS and sum(map(sheet.has, _STEPS)) > 1 and not options.x_column:
        raise InputError(f"{sheet.path} has several columns of steps. Name one with --x-column.")
    score_at = sheet.column(*(options.score_column or (["r"] if monitors else _SCORE)))
    run_at = sheet.column(*options.run_column) if options.run_column else sheet.find(*RUN_COLUMNS)
    episode_at = sheet.find("episode")
    seed_at = None if options.run_column else sheet.find("seed")
    keys = [at for at in (run_at, seed_at) if at is not None]
    numeric = [x_at, score_at] if episode_at is None else [x_at, score_at, episode_at]
    columns, cells = sheet.read(numeric, keys + label_columns(sheet))
    labelled = labels(sheet, cells[len(keys) :])

    headings = [sheet.header[at] for at in (run_at, x_at, score_at) if at is not None]
    read_as = f"a table, columns {', '.join(headings[:-1])} and {headings[-1]}"
    x_name, unit = sheet.header[x_at], unit_of(sheet.header[x_at])
    counts = options.x_counts
    if re.search(r"^l$|(^|[_/])len(gth)?s?$", sheet.names[x_at]):
        counts, unit = counts or "lengths", "frames" if unit == "frames" else "steps"
    logs = []
    for run, lines in _lines_by_run(sheet, cells[: len(keys)], columns.shape[1]).items():
        points = columns[:, lines]
        if episode_at is not None:
            points = points[:, points[2].argsort(kind="stable")]
        name = f"run {run} of {sheet.path}" if run else str(sheet.path)
        log = Log(name, points[0], points[1], read_as, unit, options.rows)
        log.conditions, log.recipe = conditions_of(labelled), pick(labelled, *ARM_LABELS)
        if re.search(r"mean|avg|average|smooth|eval", sheet.names[score_at]):
            log.rows = options.rows or "snapshots"
        if counts == "lengths":
            log.x, log.whole, log.rows = log.x.cumsum(), True, log.rows or "episodes"
            log.read_as += f", with {x_name} as lengths"
        else:
            _sort_totals(log, x_name, points[2:], sure=counts == "totals")
        logs.append(log)
    return logs


def _lines_by_run(sheet: Sheet, keys: list[list[str]], count: int) -> dict[str, list[int]]:
    if not count:
        raise InputError(f"{sheet.path} has a header and no scores. Give finished episodes.")
    runs: dict[str, list[int]] = {}
    for line, run in enumerate(keys[0] if keys else [""] * count):
        runs.setdefault(run, []).append(line)
    if keys and "" in runs:
        raise InputError(f"{sheet.path} has a line whose run is empty. Name the run on every line.")
    if keys and len(set(zip(*keys, strict=True))) > len(runs):
        raise InputError(
            f"{sheet.path} has several seeds in one run. Say which column names the runs, "
            "as in --run-column seed."
        )
    lone = [run for run, lines in runs.items() if len(lines) == 1]
    if 0 < len(lone) < len(runs):
        raise InputError(
            f"{sheet.path}: run {lone[0]!r} has a single line, like a total or a misspelt name. "
            "Mend or remove that line."
        )
    return runs


def _sort_totals(log: Log, x_name: str, episodes: Floats, sure: bool) -> None:
    """Put the rows in order. Episodes' lengths must not pass for running totals."""
    steps = np.diff(log.x)
    if episodes.size and (steps < 0).any():
        raise InputError(
            f"In {log.name}, {x_name} do not rise with the episode. Give --x-counts lengths if "
            "each is an episode's length. If there are several runs, give --run-column."
        )
    order = log.x.argsort(kind="stable")
    log.x, log.scores = log.x[order], log.scores[order]
    if episodes.size and (np.diff(episodes) == 1).all():
        log.rows = log.rows or "episodes"
    elif episodes.size and not _even(log.x) and not log.rows:
        raise InputError(
            f"{log.name} does not hold every episode once. Give --rows snapshots if a row is the "
            "level at that moment, or --rows episodes if it covers the frames since the last."
        )
    if sure or not steps.size:
        return
    gaps = np.diff(log.x)
    # Sorted lengths begin far from 0, or lie much closer in places than episodes' ends can.
    late, crowded = begins_late(log.x), gaps.min() <= np.median(gaps) / 10
    shuffled = (steps < 0).any() and not _even(log.x)
    if x_name.lower() in ("frames", "frame"):  # the documented column, in any order
        doubtful = (shuffled and (late or crowded)) or not gaps.any()
    else:
        doubtful = late or (shuffled and (steps > 0).any()) or not gaps.any()
    if doubtful:
        raise InputError(
            f"In {log.name}, {x_name} do not rise steadily from 0. Give --x-counts lengths if "
            "each is an episode's length, or --x-counts totals if they count from the run's "
            "start. If there are several runs, give --run-column."
        )


def begins_late(x: Floats) -> bool:
    """Whether the first score comes more than three of the longest gaps after frame 0."""
    return len(x) > 2 and bool(x[0] > 3 * np.diff(x).max() > 0)


def what_rows_are(logs: Sequence[Log]) -> Rows:
    """What an arm's rows are, where its tables do not say and their spacing leaves no doubt."""
    runs = [log.x for log in logs]
    if min(map(len, runs)) < 2:
        return "episodes"
    if all(map(_even, runs)):
        return "snapshots"
    gaps = np.concatenate([np.diff(x) for x in runs])
    usual = np.median(gaps)
    rank, frames = np.concatenate([np.arange(len(x)) for x in runs]), np.concatenate(runs)
    off_schedule = np.abs(frames - np.polynomial.Polynomial.fit(rank, frames, 1)(rank)).max()
    shared = np.count_nonzero(reduce(np.intersect1d, runs))
    doubts = {
        "some runs are evenly spaced": any(_even(x) for x in runs if len(x) > 4),
        "they are nearly evenly spaced": len(gaps) > 5
        and (off_schedule < usual / 4 or np.mean(abs(gaps - usual) < usual / 100) > 0.5),
        "the runs share their frames": len(runs) > 1 and shared > min(map(len, runs)) / 2,
        "they are further apart than episodes last": usual > _LONGEST_EPISODE,
    }
    if doubt := next((reason for reason, holds in doubts.items() if holds), None):
        raise InputError(
            f"The rows of {logs[0].name} and the rest of its arm may be episodes or snapshots: "
            f"{doubt}. Give --rows episodes or --rows snapshots."
        )
    return "episodes"


def _even(x: Floats) -> bool:
    """Whether over two thirds of the gaps are one and the same."""
    gaps = np.diff(x, prepend=0) if len(x) == 2 and x[0] else np.diff(x)
    usual = np.median(gaps) if gaps.size else 0
    return bool(usual and np.mean(np.isclose(gaps, usual, rtol=1e-9)) > 2 / 3)
