"""The statistical layer: a profile's runs against a pinned pool of runs with other seeds."""

from importlib.metadata import version
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from rq_agent.support.errors import InputError
from rq_agent.support.stored import Stored, read_json, write_json
from rq_benchmark.plan import Plan, read_plan
from rq_benchmark.records.settings import Settings, check_range, first_difference
from rq_benchmark.regression import drops
from rq_benchmark.regression.pins import NotComparableError
from rq_benchmark.runs.identity import identify
from rq_benchmark.scheduling.runner import run_plan
from rq_benchmark.stats import read_curves
from rq_benchmark.stats.inference import MOST_RUNS
from rq_benchmark.stats.measures import area

SCORES = "scores.json"
_FIRST_POOL_SEED = 500  # past the seeds that are reported, and short of those that are tuned on


class Recipe(Struct, frozen=True, kw_only=True):
    """All that a profile says about an arm's training curves."""

    settings: Settings
    source: Settings | None
    runs: int


class ScorePins(Stored, frozen=True, kw_only=True):
    ale_py: str
    calibration: drops.Calibration
    recipes: dict[str, Recipe]
    seeds: tuple[int, ...]
    areas: dict[str, list[float]]  # for each arm, in the order of `seeds`


class Judgement(Struct, frozen=True, kw_only=True):
    verdict: str
    pins: dict[str, drops.Finding]
    calibration: drops.Calibration


def recipes(plan: Plan) -> dict[str, Recipe]:
    """The arms that are pinned. Controls are not, and a source is judged by its transfer."""
    return {
        name: Recipe(
            settings=_training(arm.settings),
            source=_training(plan.arms[arm.source].settings) if arm.source else None,
            runs=len(arm.seeds),
        )
        for name, arm in plan.arms.items()
        if arm.role in ("train", "scratch", "transfer")
    }


def check(folder: Path, out: Path) -> Judgement:
    """Judge the records in `out`, which today's code must have made."""
    plan = read_plan(out)
    cure = "Pin them with `rqbench regress --update --pool DIR`."
    if not (folder / SCORES).exists():
        raise InputError(f"{folder} has no pinned scores. {cure}")
    pinned = read_json(folder / SCORES, ScorePins, "file of pins")
    if pinned.ale_py != version("ale-py"):
        raise NotComparableError(f"the scores were pinned with ale-py {pinned.ale_py}. {cure}")
    if difference := first_difference(pinned.recipes, recipes(plan)):
        raise NotComparableError(f"the pinned scores are of another profile: {difference}. {cure}")
    if any(set(pinned.seeds) & set(plan.arms[name].seeds) for name in pinned.recipes):
        raise NotComparableError(f"{out} shares seeds with the pinned scores. Use other seeds.")
    findings = drops.judge(pinned.areas, {name: _areas(plan, out, name) for name in pinned.recipes})
    return Judgement(verdict=drops.overall(findings), pins=findings, calibration=pinned.calibration)


def pool_plan(plan: Plan, size: int) -> Plan:
    """The pinned arms and their sources, on fresh seeds and with no evaluation."""
    pinned = recipes(plan)
    for name, recipe in pinned.items():
        check_range(f"The number of runs of {name}", recipe.runs, 2, MOST_RUNS // 2)
    check_range("--pool-runs", size, 2 * max(each.runs for each in pinned.values()), MOST_RUNS)
    first = max(_FIRST_POOL_SEED, *(max(arm.seeds) + 1 for arm in plan.arms.values()))
    sources = {plan.arms[name].source for name in pinned}
    arms = {
        name: replace(arm, settings=_training(arm.settings), seeds=(*range(first, first + size),))
        for name, arm in plan.arms.items()
        if name in pinned or name in sources
    }
    return replace(plan, arms=arms, pairs=[])


def update(
    folder: Path, plan: Plan, out: Path, size: int, workers: int | None
) -> drops.Calibration:
    """Run the plan's pool in `out`, or resume it, and pin its scores."""
    pool = pool_plan(plan, size)
    if failures := run_plan(pool, out, workers):
        raise InputError(failures[0])
    pinned = recipes(plan)
    areas = {name: [round(each, 3) for each in _areas(pool, out, name)] for name in pinned}
    pins = ScorePins(
        ale_py=version("ale-py"),
        calibration=drops.calibrate(areas, {name: each.runs for name, each in pinned.items()}),
        recipes=pinned,
        seeds=next(iter(pool.arms.values())).seeds,
        areas=areas,
    )
    write_json(folder / SCORES, pins)
    return pins.calibration


def _training(settings: Settings) -> Settings:
    """Evaluation has its own emulator and seeds, so a curve is the same without it."""
    return replace(settings, seed=0, evaluate_at=(), evaluation_episodes=1)


def _areas(plan: Plan, out: Path, name: str) -> list[float]:
    arm, records = plan.arms[name], plan.records(out, name)
    if len(records) < len(arm.seeds):
        raise InputError(f"{out} has unfinished runs of {name}. Run its command again.")
    today = identify(arm.settings, None)
    for change in filter(None, map(today.changed_since, records.values())):
        raise InputError(f"Since {out} was run, {change}. Run it in a new folder.")
    curves = [curve for folder in records for curve in read_curves(folder)]
    return [area(curve, curve.start, curve.end) for curve in curves]
