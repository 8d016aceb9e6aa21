"""A sweep's points, and the fresh runs of its winner."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from itertools import product
from math import exp, log, prod
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import msgspec
from msgspec.structs import replace

from rq_agent.support.errors import InputError, unknown
from rq_benchmark.plan.experiment import Range, Sweep
from rq_benchmark.plan.layout import Arm, Plan, Point
from rq_benchmark.records.folder import Record
from rq_benchmark.records.settings import Settings, check_range

MAX_POINTS = 10_000

type Values = dict[str, float | str]

_TABLES = ("parameters", "reading")
_FIELDS = ("reward", "relations", "detector", "evaluation_epsilon")


def points(sweep: Sweep, arm: Arm) -> Iterator[Arm]:
    for values in _drawn(sweep) if sweep.samples else _grid(sweep):
        settings = _with(arm.settings, values)
        content = msgspec.json.encode(_said(replace(settings, seed=0)), order="sorted")
        point = Point(
            id=sha256(content).hexdigest()[:8],
            values=values,
            apart=sweep.apart,
            confirm_runs=sweep.confirm_runs,
        )
        yield replace(arm, role="point", settings=settings, point=point)


def _said(settings: Settings) -> dict[str, Any]:
    """Without what is unset, so that a later release's new setting changes no id."""
    return {k: v for k, v in msgspec.to_builtins(settings).items() if v not in (None, {}, False)}


def _grid(sweep: Sweep) -> list[Values]:
    lists = [each for each in sweep.values.values() if isinstance(each, list)]
    if len(lists) < len(sweep.values):
        raise InputError("A sweep over a range has no end. Give it `samples`, or list the values.")
    check_range("The number of points", prod(map(len, lists)), 1, MAX_POINTS)
    return [dict(zip(sweep.values, each, strict=True)) for each in product(*lists)]


def _drawn(sweep: Sweep) -> list[Values]:
    """Distinct points. More samples keep the earlier ones."""
    streams = {axis: Random(f"{sweep.seed} {axis}").random for axis in sweep.values}
    found: dict[tuple[float | str, ...], None] = {}
    for _ in range(20 * MAX_POINTS):
        found[*(_draw(sweep.values[axis], random()) for axis, random in streams.items())] = None
        if len(found) == sweep.samples:
            return [dict(zip(streams, each, strict=True)) for each in found]
    raise InputError(
        f"The sweep has only {len(found)} points. Leave `samples` out to run them all."
    )


def _draw(values: list[float | str] | Range, share: float) -> float | str:
    if isinstance(values, list):
        return values[int(share * len(values))]
    if not values.low < values.high or (values.log and values.low <= 0):
        raise InputError("A range needs low < high, and with `log` both above 0. Mend it.")
    low, high = (log(values.low), log(values.high)) if values.log else (values.low, values.high)
    value = low + share * (high - low)
    return float(f"{exp(value) if values.log else value:.3g}")


def _with(settings: Settings, values: Values) -> Settings:
    """An axis names one setting, or several joined by +, which then share its value."""
    fields = msgspec.to_builtins(settings)
    for axis, value in values.items():
        for name in map(str.strip, axis.split("+")):
            table, _, key = name.partition(".")
            if table.lower() in _TABLES and key:
                fields[table.lower()][key] = value
            elif name.lower() in _FIELDS:
                fields[name.lower()] = value
            else:
                raise unknown("setting to sweep", name, [*_FIELDS, *(f"{t}.NAME" for t in _TABLES)])
    try:
        return msgspec.convert(fields, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"The sweep's point {values} has a wrong value: {error}.") from error


def by_sweep(plan: Plan) -> list[list[str]]:
    """The names of each sweep's points. Blocks of one name and task are ranked together."""
    sweeps = defaultdict(list)
    for name, arm in plan.arms.items():
        if arm.role == "point":
            sweeps[arm.block, arm.settings.task].append(name)
    return list(sweeps.values())


def final_means(records: list[Record]) -> list[float]:
    """Each run's frozen score at its end, by which points are ranked."""
    return [record.final.mean for record in records if record.final]


def with_winners(plan: Plan, out: Path) -> Plan:
    """With an arm for the best point of each finished sweep: the best of many flatters itself."""
    arms = plan.asked()
    for names in by_sweep(plan):
        means = {name: final_means([*plan.records(out, name).values()]) for name in names}
        rivals = [name for name in names if (point := arms[name].point) and not point.apart]
        if rivals and all(len(means[name]) == len(arms[name].seeds) for name in rivals):
            best = max(rivals, key=lambda name: fmean(means[name]))
            first = max(seed for name in names for seed in arms[name].seeds) + 1
            count = (point := arms[best].point) and point.confirm_runs
            seeds = tuple(range(first, first + (count or 0)))
            arms[f"{best}-again"] = replace(arms[best], role="winner", seeds=seeds)
    return replace(plan, arms=arms)
