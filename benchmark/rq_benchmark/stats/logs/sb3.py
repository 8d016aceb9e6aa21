"""Stable-Baselines3's monitor files, progress.csv and evaluations.npz."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from rq_agent.support.errors import InputError
from rq_benchmark.stats.curves import Floats
from rq_benchmark.stats.logs.log import (
    EPISODE_SCORES,
    KIND,
    RUN_COLUMNS,
    SB3_METRICS,
    Log,
    Options,
    conditions_of,
    label_columns,
    labels,
    metric_log,
)
from rq_benchmark.stats.logs.sheet import MAX_BYTES, Sheet

_TIMESTEPS = "time/total_timesteps"
_START_WITHIN = 600  # seconds, for the environments of one run


def is_monitor(sheet: Sheet) -> bool:
    """Under a monitor's first line, a column such as `seed` is the environment's information."""
    as_written = "t_start" in "".join(sheet.preamble)
    return sheet.has("r") and sheet.has("l") and (as_written or not sheet.has(*RUN_COLUMNS))


def is_progress(sheet: Sheet) -> bool:
    return sheet.has(_TIMESTEPS) and not sheet.has(*RUN_COLUMNS)


def read_monitor(sheet: Sheet, options: Options) -> list[Log]:
    return [read_parallel([sheet], str(sheet.path), options)]


def read_parallel(sheets: Sequence[Sheet], name: str, options: Options) -> Log:
    """One run from the monitors of its environments."""
    monitors = [_monitor(sheet, options, timed=len(sheets) > 1) for sheet in sheets]
    conditions = monitors[0].conditions
    if other := next((each for each in monitors if each.conditions != conditions), None):
        raise InputError(
            f"{name} mixes the games or environments {conditions.get('game')} and "
            f"{other.conditions.get('game')}. Give each run a folder of its own."
        )
    played = [each for each in monitors if each.lengths.size]
    if not played:
        raise InputError(f"{name} has a header and no scores. Give a run with finished episodes.")
    order = _order(played, name) if len(played) > 1 else slice(None)
    lengths = np.concatenate([each.lengths for each in played])[order]
    scores = np.concatenate([each.scores for each in played])[order]
    if lengths.min() <= 0:
        raise InputError(f"{name} has an episode of length {lengths.min():g}. Remove it.")
    read_as = f"Stable-Baselines3 monitors, columns l and {monitors[0].score_column}"
    if len(sheets) > 1:
        read_as += f", {len(sheets)} parallel environments a run"
    if idle := len(sheets) - len(played):
        read_as += f" ({idle} with no finished episode)"
    unit = "frames" if _counts_frames(conditions.get("environment", "")) else "steps"
    conditions = conditions | {KIND: EPISODE_SCORES}
    return Log(name, lengths.cumsum(), scores, read_as, unit, "episodes", conditions, whole=True)


def _counts_frames(env_id: str) -> bool:
    """make_atari_env puts the monitor inside the wrapper that skips frames."""
    return "NoFrameskip" in env_id


class _Monitor(NamedTuple):
    lengths: Floats
    scores: Floats
    times: Floats
    start: float
    conditions: dict[str, str]
    score_column: str


def _monitor(sheet: Sheet, options: Options, timed: bool) -> _Monitor:
    score = sheet.column(*(options.score_column or ["r"]))
    lives = [sheet.column("lives")] if sheet.has("lives") else []
    numeric = [sheet.column("l"), score, sheet.column("t" if timed else "l")]
    columns, cells = sheet.read(numeric + lives, label_columns(sheet))
    # The first line is JSON, but a spreadsheet splits it into cells and doubles its quotes.
    above, labelled = "".join(sheet.preamble), labels(sheet, cells)
    start = re.search(r"t_start\W+(\d+(\.\d+)?(e\+?\d+)?)", above)
    if (env := re.search(r'env_id"+:\s*"+([^"]+)', above)) and env[1] != "None":
        labelled["env_id"] = env[1]
    lengths, scores, times = columns[:3]
    # No game of Atari is as short as 400 frames, but a life is as short as 400 steps.
    clipped = (
        _counts_frames(labelled.get("env_id", ""))
        and len(lengths) >= 20
        and 5 * np.median(abs(scores)) < np.median(lengths) < 400
    )
    if clipped or (columns[3:] > 0).sum() > len(lengths) / 2:
        raise InputError(
            f"The episodes of {sheet.path} are too short for whole games, or end with lives left. "
            "Put the monitor inside the wrappers that skip frames, clip rewards and end an episode "
            "at each life, as make_atari_env does."
        )
    began = float(start[1]) if start else 0
    return _Monitor(lengths, scores, times, began, conditions_of(labelled), sheet.header[score])


def _order(monitors: Sequence[_Monitor], name: str) -> NDArray[np.intp]:
    """The order in which the episodes ended.

    A monitor that appends after a restart writes no new header, and its t starts again.
    """
    restarts = [np.cumsum(np.diff(each.times, prepend=each.times[0]) < 0) for each in monitors]
    if len({each[-1] for each in restarts}) > 1:
        # Some clock hides a restart. Parallel environments step together, so their steps tell.
        return np.concatenate([each.lengths.cumsum() for each in monitors]).argsort(kind="stable")
    ended = [each.start + each.times for each in monitors]
    if max(each.start for each in monitors) > min(map(np.max, ended)) + _START_WITHIN:
        raise InputError(
            f"In {name}, one monitor starts after another has ended, so they are not of one run. "
            "Give each run a folder of its own."
        )
    return np.lexsort((np.concatenate(ended), np.concatenate(restarts)))


def read_progress(sheet: Sheet, options: Options) -> list[Log]:
    score = sheet.column(*(options.score_column or SB3_METRICS))
    (steps, scores), _ = sheet.read([sheet.column(_TIMESTEPS), score], sparse=True)
    metric = sheet.header[score]
    read_as = f"Stable-Baselines3 progress files, columns {_TIMESTEPS} and {metric}"
    return [metric_log(str(sheet.path), steps, scores, read_as, "steps", metric, options)]


def is_evaluations(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return "timesteps.npy" in archive.namelist()
    except BadZipFile:
        return "eval" in path.name.lower()  # to be refused as damaged


def read_evaluations(path: Path, options: Options) -> Log:
    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} unpacks to over {MAX_BYTES // 10**6} MB. Thin it out.")
        with np.load(path, allow_pickle=False) as arrays:
            steps, results = (arrays[key].astype(float) for key in ("timesteps", "results"))
        whole = results.ndim == 2 and steps.shape == results.shape[:1] and results.size > 0
    except BadZipFile, KeyError, ValueError, EOFError, MemoryError, zlib.error:
        whole = False
    if not whole or not np.isfinite(results).all():
        raise InputError(
            f"{path} lacks timesteps with a row of finite results for each. "
            "Give evaluations.npz as Stable-Baselines3 wrote it."
        )
    read_as = "Stable-Baselines3 evaluations, timesteps and the mean of results"
    means = results.mean(axis=1)
    return metric_log(str(path), steps, means, read_as, "steps", "eval/mean_reward", options)
