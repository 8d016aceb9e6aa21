"""Do new relations help? The same agent and seeds, trained without them and with them."""

from pathlib import Path
from typing import Any

from rq_agent.agent import declared
from rq_agent.relations import RELATION_SETS, RelationSet, load_relations
from rq_agent.support.errors import InputError
from rq_agent.support.references import resolve
from rq_benchmark import stats
from rq_benchmark.evaluation.agents import agent_class
from rq_benchmark.plan import make_plan, run_folder
from rq_benchmark.plan.experiment import Experiment, Train
from rq_benchmark.records.settings import check_range
from rq_benchmark.scheduling.runner import run_plan

ARMS = ("without", "with")


def extended_set(reference: str) -> str:
    """The name of the nearest set that this one extends, built in or from the same file."""
    named: dict[str, Any] = {name: load_relations(name) for name in RELATION_SETS}
    base = load_relations(reference).base
    if source := reference.rpartition(":")[0]:
        module: Any = resolve("relation set", f"{source}:__dict__", {})
        named |= {f"{source}:{k}": v for k, v in module.items() if isinstance(v, RelationSet)}
    while base:
        for name, candidate in named.items():
            if candidate is base:
                return name
        base = base.base
    raise InputError(f"{reference} extends no named set. Name one to beat, as in --against paper.")


def trial(
    relations: str, against: str, out: Path, workers: int | None = None, **settings: Any
) -> stats.Comparison:
    """`settings` are those of an experiment's train block."""
    if load_relations(relations) is load_relations(against):
        raise InputError(f"{relations} and {against} are one set. Give --against another.")
    one_mirrors = bool(load_relations(relations).mirror) != bool(load_relations(against).mirror)
    if one_mirrors and "mirror" in declared(agent_class(settings["agent"])).parameters:
        settings["parameters"] = {"mirror": 0}  # or the verdict would be about mirroring too
    blocks = [
        Train(name=name, relations=each, evaluate_at=[], **settings)
        for name, each in zip(ARMS, (against, relations), strict=True)
    ]
    check_range("The number of runs", blocks[0].runs, 2, 1000)
    plan = make_plan(Experiment(train=blocks, control_episodes=0), "trial")
    if failures := run_plan(plan, out, workers):
        raise InputError(f"{len(failures)} of the runs failed. The first: {failures[0]}")
    without, with_them = (stats.read_curves(run_folder(out, arm, 0).parent) for arm in plan.arms)
    return stats.compare(without, with_them)
