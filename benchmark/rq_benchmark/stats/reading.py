"""Curves from run folders, CSV files and Stable-Baselines3 monitor files."""

import re
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from rq_agent.errors import InputError
from rq_benchmark.records import CHECKPOINT, EPISODES, RECORD, STARTED, check_range, read_record
from rq_benchmark.stats.curves import LARGEST, Curve, Floats
from rq_benchmark.stats.tables import ARM_LABELS, Table, read_table

type Rows = Literal["episodes", "snapshots"]

_ONE_ARM = ("agent", "reward", "relations", "detector", "parameters", "shuffle", "only")
# A first score that comes this many of the log's longest gaps after frame 0 began late.
_LATE = 3
_MAX_FRAME_SKIP = 1_000


def read_curves(
    path: Path | str,
    *,
    rows: Rows | None = None,
    frame_skip: int | None = None,
    source_frames: int | None = None,
) -> list[Curve]:
    """One arm: a file, a run's folder, or a folder with a file or a folder for each run.

    `rows` says what a plain CSV's rows are, `frame_skip` turns logged steps into frames, and
    `source_frames` stands in for what a run's record would say.
    """
    if frame_skip is not None:
        check_range("The frame skip", frame_skip, 1, _MAX_FRAME_SKIP)
    if source_frames is not None:
        check_range("The source's number of frames", source_frames, 0, int(LARGEST))
    runs = _read(Path(path), rows, frame_skip)
    by_seed: dict[str, Curve] = {}
    for run, recipe in runs:
        for key in recipe:
            if key != "seed" and recipe[key] != runs[0][1].get(key, recipe[key]):
                raise InputError(
                    f"One arm mixes runs of different {key}: {runs[0][0].name} has "
                    f"{runs[0][1][key]}, {run.name} has {recipe[key]}. Give each arm a folder."
                )
        if "seed" in recipe and (twin := by_seed.setdefault(recipe["seed"], run)) is not run:
            raise InputError(f"{twin.name} and {run.name} share a seed. Keep one of them.")
        if source_frames is not None:
            run.source_frames = source_frames
    return [run for run, _ in runs]


# A curve, and the settings that the other runs of its arm must share, but for a seed.
type _Run = tuple[Curve, dict[str, str]]


def _read(path: Path, rows: Rows | None, skip: int | None, nested: bool = False) -> list[_Run]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a folder of runs or a CSV file.")
    is_folder = path.is_dir()
    if is_folder or path.name == EPISODES:
        folder = path if is_folder else path.parent
        if (folder / RECORD).exists():
            return [_recorded_run(folder)]
        if (folder / CHECKPOINT).exists() or (folder / STARTED).exists():
            raise InputError(f"{folder} is an unfinished run. Run its command again to finish it.")
    if not is_folder:
        return _file_runs(path, rows, skip)

    entries = sorted(each for each in path.iterdir() if not each.name.startswith("."))
    files = [each for each in entries if each.suffix.lower() in (".csv", ".tsv")]
    monitors = [each for each in files if each.name.endswith("monitor.csv")]
    if workers := [each for each in monitors if re.fullmatch(r"\d+\.monitor\.csv", each.name)]:
        name = f"{path} (its N.monitor.csv files are one run's parallel environments)"
        return [(_monitor([read_table(each) for each in workers], name, skip), {})]
    parts = (monitors or files) + ([] if nested else [each for each in entries if each.is_dir()])
    runs = []
    for part in parts:
        found = _read(part, rows, skip, nested=True)
        if len(found) > 1 and len(parts) > 1:
            raise InputError(f"{part} holds {len(found)} runs, like a whole arm. Give it alone.")
        runs += found
    if not runs:
        raise InputError(
            f"{path} holds no run. Give a folder with a run's folder or CSV file for each run, "
            "and nothing else."
        )
    return runs


def _recorded_run(folder: Path) -> _Run:
    record = read_record(folder)
    settings = {key: str(value) for key, value in msgspec.to_builtins(record.settings).items()}
    first = [each.scores for each in record.evaluations if each.frames == 0 and each.scores]
    frames, scores = np.concatenate([*read_table(folder / EPISODES).runs.values()]).T[:2]
    if frames[-1] < record.frames:
        raise InputError(f"{folder / EPISODES} stops before its run's end. Train it again.")
    curve = Curve(
        frames,
        scores,
        str(folder),
        jumpstart=float(np.mean(first[0])) if first else None,
        source_frames=record.source_frames,
        budget=record.frames,
        conditions={"unit": "frames", **_pick(settings, "game", "protocol")},
    )
    start = "a source policy" if record.source_frames else "none"
    code = {f"versions of {what}": digest for what, digest in record.digests.items()}
    return curve, {"initial policy": start, **_pick(settings, *_ONE_ARM, "seed"), **code}


def _file_runs(path: Path, rows: Rows | None, skip: int | None) -> list[_Run]:
    table = read_table(path)
    recipe = _pick(table.labels, *ARM_LABELS)
    names = {run: f"run {run} of {path}" if run else str(path) for run in table.runs}
    lone = [run for run, points in table.runs.items() if len(points) == 1]
    if 0 < len(lone) < len(table.runs):
        raise InputError(
            f"{path}: run {lone[0]!r} has a single line, like a total or a misspelt name. "
            "Mend or remove that line."
        )
    if table.x_role == "length":
        parts = {run: table._replace(runs={run: points}) for run, points in table.runs.items()}
        return [(_monitor([part], names[run], skip), recipe) for run, part in parts.items()]

    runs = {run: points[np.argsort(points[:, 0])] for run, points in table.runs.items()}
    for run, points in runs.items():
        if "episode" in table.roles and (np.diff(points[:, 2]) < 0).any():
            raise InputError(
                f"In {names[run]}, {table.x_role} do not rise with the episode. "
                "Count them from the start of the run, and give each run its own name."
            )
    if rows is None:
        even = all(len(np.unique(np.diff(points[:, 0]))) == 1 for points in runs.values())
        rows = "snapshots" if even and "episode" not in table.roles else "episodes"
    scale, unit = _unit(table, skip)
    conditions = {"unit": unit, **_pick(table.labels, "game", "protocol")}
    return [
        (_plain(points[:, 0] * scale, points[:, 1], names[run], rows, conditions), recipe)
        for run, points in runs.items()
    ]


def _plain(
    frames: Floats, scores: Floats, name: str, rows: Rows, conditions: dict[str, str]
) -> Curve:
    jumpstart = float(scores[0]) if frames[0] == 0 else None
    start = 0.0
    if rows == "episodes":
        gaps = np.diff(frames)
        if frames[0] == 0 or (len(gaps) > 1 and frames[0] > _LATE * gaps.max() > 0):
            # Either way, the first row covers no frames that we know of.
            start, frames, scores = float(frames[0]), frames[1:], scores[1:]
    return Curve(
        frames,
        scores,
        name,
        jumpstart=jumpstart,
        start=start,
        snapshots=rows == "snapshots",
        conditions=conditions,
    )


def _monitor(workers: list[Table], name: str, skip: int | None) -> Curve:
    """One run from the monitors of its environments, with episodes in the order that they ended."""
    headers = [_monitor_header(worker) for worker in workers]
    logs = [log for worker in workers for log in worker.runs.values()]
    episodes = np.concatenate([log[:, :2] for log in logs])
    if len(logs) > 1:
        if any(log.shape[1] < 3 for log in logs):
            raise InputError(f"{name} lacks the column t. Give monitor files as they were written.")
        ended = [log[:, 2] + header.t_start for log, header in zip(logs, headers, strict=True)]
        episodes = episodes[np.argsort(np.concatenate(ended), kind="stable")]
    if (episodes[:, 0] <= 0).any():
        raise InputError(f"{name} has an episode of length {episodes[:, 0].min():g}. Remove it.")
    # Stable-Baselines3's make_atari_env puts the monitor inside the wrapper that skips frames.
    counts_frames = "NoFrameskip" in str(headers[0].env_id)
    scale, unit = (1, "frames") if counts_frames else _unit(workers[0], skip)
    conditions = {"unit": unit}
    if headers[0].env_id not in (None, "None"):
        conditions["environment"] = str(headers[0].env_id)
    return Curve(episodes[:, 0].cumsum() * scale, episodes[:, 1], name, conditions=conditions)


class _MonitorHeader(msgspec.Struct):
    t_start: float = 0
    env_id: str | None = None


def _monitor_header(table: Table) -> _MonitorHeader:
    line = next((line for line in table.preamble if line.startswith("#{")), "#{}")
    try:
        return msgspec.json.decode(line[1:], type=_MonitorHeader)
    except msgspec.DecodeError:  # a spreadsheet has split it into cells; the scores are intact
        return _MonitorHeader()


def _unit(table: Table, skip: int | None) -> tuple[int, str]:
    """What the table's x is multiplied by, and what it then counts."""
    if table.x_role == "frames":
        return 1, "frames"
    return (skip, "frames") if skip else (1, "steps")


def _pick(values: dict[str, str], *keys: str) -> dict[str, str]:
    return {key: values[key] for key in keys if key in values}
