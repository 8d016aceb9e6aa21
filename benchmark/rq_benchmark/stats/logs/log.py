"""What every reader takes and gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from unicodedata import normalize

import numpy as np

from rq_agent.support.errors import InputError
from rq_benchmark.stats.curves import Floats
from rq_benchmark.stats.logs.sheet import Sheet, plain_name

type Rows = Literal["episodes", "snapshots"]
type Counts = Literal["totals", "lengths"]

# What the scores are, where a format says so. Curves of different kinds are not compared.
KIND = "kind of score"
EPISODE_SCORES = "training episodes"
RUNNING_MEAN = "a running mean of training episodes"
EVALUATIONS = "evaluations"
SB3_METRICS = {"rollout/ep_rew_mean": RUNNING_MEAN, "eval/mean_reward": EVALUATIONS}

RUN_COLUMNS = ("run", "run_id", "seed")
ARM_LABELS = ("agent", "arm", "algorithm", "algo", "method", "condition", "phase", "split", "tag")
_GAME_LABELS = ("game", "env_id", "env", "env_name", "environment", "task")


@dataclass(frozen=True)
class Options:
    """The arguments of `read_curves`."""

    rows: Rows | None = None
    frame_skip: int | None = None
    run_column: Sequence[str] = ()
    x_column: Sequence[str] = ()
    score_column: Sequence[str] = ()
    x_counts: Counts | None = None
    pattern: str | None = None


@dataclass
class Log:
    """One run as its file has it."""

    name: str
    x: Floats
    scores: Floats
    read_as: str  # the format and its columns
    unit: str
    rows: Rows | None  # None where the file does not say
    conditions: dict[str, str] = field(default_factory=dict)  # that both arms must share
    recipe: dict[str, str] = field(default_factory=dict)  # that one arm must share, but for a seed
    jumpstart: float | None = None
    source_frames: int = 0
    budget: int | None = None
    whole: bool = False  # it is known to hold every episode from frame 0
    parts: dict[str, str] = field(default_factory=dict)  # with their versions, if a record has them


def unit_of(heading: str) -> str:
    return next((f"{unit}s" for unit in ("frame", "step") if unit in heading.lower()), heading)


def label_columns(sheet: Sheet) -> list[int]:
    """The columns that say what the runs are."""
    found = map(sheet.find, (*_GAME_LABELS, "protocol", *ARM_LABELS))
    return [at for at in found if at is not None]


def labels(sheet: Sheet, cells: Sequence[Sequence[str]]) -> dict[str, str]:
    """The one value of each of `label_columns`."""
    found = {}
    for at, column in zip(label_columns(sheet), cells, strict=True):
        name, values = sheet.names[at], [value for value in dict.fromkeys(column) if value]
        if name == "env" and all(value.isdigit() for value in values):
            continue  # the index of a parallel environment
        if len({normalize("NFKC", value).lower() for value in values}) > 1:
            raise InputError(
                f"{sheet.path}: {name} {values[1]!r} follows {values[0]!r}. Give one {name} a file."
            )
        if values:
            found[name] = values[0]
    return found


def conditions_of(labelled: Mapping[str, str]) -> dict[str, str]:
    conditions = pick(labelled, "protocol")
    for name in reversed(pick(labelled, *_GAME_LABELS).values()):
        if re.search(r"-v\d+$", name):
            conditions["environment"] = name
        if not name.startswith("rqbench/"):  # our one Gymnasium id serves every game
            conditions["game"] = name
    return conditions


def pick(values: Mapping[str, str], *keys: str) -> dict[str, str]:
    return {key: values[key] for key in keys if key in values}


def metric_log(
    name: str, x: Floats, values: Floats, read_as: str, unit: str, metric: str, options: Options
) -> Log:
    """A logger's values of one metric. Empty cells are skipped, and values at one step averaged."""
    x, values = x[~np.isnan(values)], values[~np.isnan(values)]
    if np.isnan(x).any():
        raise InputError(f"{name} has a score without a step. Mend or remove that line.")
    if (np.diff(x) < 0).any() and (np.diff(x) > 0).any():
        raise InputError(
            f"The steps of {name} go back after {x[np.argmax(np.diff(x) < 0)]:,.0f}, as when a run "
            "starts again or two share a log. Keep the rows of one run, in order."
        )
    steps, at = np.unique(x, return_inverse=True)
    means = np.bincount(at, values) / np.bincount(at)
    log = Log(name, steps, means, read_as, unit, options.rows or "snapshots")
    metric = plain_name(metric).replace("/", "_")
    for known, kind in SB3_METRICS.items():
        if known.replace("/", "_") in metric:
            log.rows, log.conditions[KIND] = "snapshots", kind
    if metric:
        # The arms' metrics may differ only if the user has named them.
        log.recipe["metric"] = metric
        log.conditions |= {} if options.score_column else log.recipe
    return log
