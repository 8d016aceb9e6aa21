"""Made-up inputs for timing the tools. Their scores are random numbers, and mean nothing."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rq_agent.support.files import write
from rq_agent.support.stored import write_json
from rq_benchmark.plan import PLAN, Plan, make_plan, run_folder
from rq_benchmark.plan.experiment import Experiment, Train, Transfer
from rq_benchmark.records.folder import RECORD, Evaluation, Logged, Record, write_episodes
from rq_benchmark.records.settings import Settings

type Input = tuple[str, list[str]]  # its size in words, and the command's arguments

_RUNS, _EPISODES, _EPISODE_FRAMES = 5, 2_400, 3_500  # 8.4M frames a run, as in the paper
_FRAMES = _EPISODES * _EPISODE_FRAMES
_RELATIONS = 10
_RELATION = """
def closing_{number}(thing: Thing) -> bool:
    near = thing.kind == "obstacle" and thing.distance < {reach}
    return near and thing.dx * thing.vx + thing.dy * thing.vy < 0

def ahead_{number}(thing: Thing) -> bool:
    return thing.kind == "obstacle" and -{reach} < thing.dy < 0 and abs(thing.dx) < 8
"""


def _curves(folder: Path, times: int) -> Input:
    plan = _records(folder, Experiment(train=_blocks(times), control_episodes=0))
    size = f"2 × {_RUNS * times} runs of {_EPISODES:,} episodes"
    return size, [str(run_folder(folder, arm, 0).parent) for arm in plan.arms]


def _relations(folder: Path, times: int) -> Input:
    numbers = range(_RELATIONS * times // 2)
    functions = "".join(_RELATION.format(number=number, reach=30 + number) for number in numbers)
    names = ", ".join(f"closing_{number}, ahead_{number}" for number in numbers)
    write(
        folder / "made_up.py",
        f"from rq_agent.relations import RelationSet, Thing\n{functions}\n"
        f"SET = RelationSet({names}, mirror=[('left', 'right')])\n",
    )
    return f"{_RELATIONS * times} relations", [f"{folder / 'made_up.py'}:SET", f"--out={folder}"]


def _experiment(folder: Path, times: int) -> Input:
    transfer = Transfer(
        name="transfer",
        sources=["riverraid"],
        source_frames=_FRAMES,
        games=["chopper_command"],
        frames=_FRAMES,
        runs=_RUNS * times,
    )
    plan = _records(folder, Experiment(train=_blocks(times), transfer=[transfer]))
    runs = sum(len(arm.seeds) for arm in plan.arms.values() if arm.role != "control")
    return f"{runs} runs of {_EPISODES:,} episodes", [str(folder)]


def _blocks(times: int) -> list[Train]:
    return [
        Train(name=agent, agent=agent, games=["riverraid"], frames=_FRAMES, runs=_RUNS * times)
        for agent in ("rq", "rq-net")
    ]


def _records(out: Path, experiment: Experiment) -> Plan:
    plan, rng = make_plan(experiment, "made-up"), np.random.default_rng(0)
    write_json(out / PLAN, plan)
    for name, arm in plan.arms.items():
        for seed in arm.seeds:
            _run(run_folder(out, name, seed), replace(arm.settings, seed=seed, reward="score"), rng)
    return plan


def _run(folder: Path, settings: Settings, rng: np.random.Generator) -> None:
    episodes = _EPISODES if settings.frames else settings.budget
    frames = episodes * _EPISODE_FRAMES
    scores = rng.gamma(4, np.linspace(250, 750, episodes)).astype(int).tolist()
    log = (Logged(_EPISODE_FRAMES * number, score) for number, score in enumerate(scores, 1))
    write_episodes(folder, log, settings.games)
    evaluations = [
        Evaluation(
            frames=frames if point else 0,
            episodes=episodes if point else 0,
            epsilon=0.01,
            scores=rng.gamma(4, 500, settings.evaluation_episodes).astype(int).tolist(),
        )
        for point in settings.evaluate_at
    ]
    record = Record(
        settings=settings,
        versions={},
        commit=None,
        frames=frames,
        source_frames=0,
        evaluations=evaluations,
    )
    write_json(folder / RECORD, record)


TOOLS: dict[str, Callable[[Path, int], Input]] = {
    "compare": _curves,
    "validate": _relations,
    "report": _experiment,
}
