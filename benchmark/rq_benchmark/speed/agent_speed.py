"""Agents beside the bare emulator, and two workers beside one."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ale_py import ALEState
from msgspec import Struct

from rq_agent.agent import Observation, Player
from rq_agent.env.emulator import load_rom
from rq_agent.env.environment import Environment
from rq_agent.env.episode import Learn, play
from rq_agent.env.spec import Spec
from rq_benchmark.plan import make_plan
from rq_benchmark.plan.experiment import Experiment, Train
from rq_benchmark.records.settings import Settings
from rq_benchmark.runs.identity import identify
from rq_benchmark.runs.run import Run
from rq_benchmark.scheduling.clock import bare_seconds
from rq_benchmark.scheduling.runner import run_plan

_WARM_UP = 5_000  # frames: enough for each built-in agent to start learning


class AgentSpeed(Struct, frozen=True):
    """As shares of the speed of the bare emulator, playing the same actions."""

    game: str
    agent: str
    relations: str
    bare_frames_per_second: float
    training: float
    evaluation: float


def agent_speed(settings: Settings, frames: int) -> AgentSpeed:
    """Time the first `frames` of the run that `settings` describes, then as much frozen play."""
    settings = identify(settings, None).settings
    for budget in (min(frames, _WARM_UP), frames):  # the first round only loads the compiled code
        run = Run(settings)
        training, bare = _beside_bare(
            run.specs[0], run.environments[0], run.agent, budget, run.agent.learn
        )
    frozen = run.evaluator()
    evaluation, _ = _beside_bare(frozen.spec, frozen.environment, frozen.player, frames)
    return AgentSpeed(
        settings.game, settings.agent, str(settings.relations), bare, training, evaluation
    )


def _beside_bare(
    spec: Spec, environment: Environment, player: Player, frames: int, learn: Learn | None = None
) -> tuple[float, float]:
    """Episodes alternate with their replay on bare ALE, so that a busy moment slows both."""
    protocol = spec.protocol
    ale = load_rom(spec.game.rom, protocol.frame_skip, protocol.frame_cap, 0, spec.flavour)
    ale.restoreState(ALEState(environment.emulator.save()))
    first_frame = ale.getFrameNumber()
    actions: list[int] = []

    def note(observation: Observation, action: int) -> None:
        actions.append(environment.perception.scene.last_action)

    played, ours, bare = 0, 0.0, 0.0
    while played < frames:
        started = time.perf_counter()
        played += play(environment, player, learn, watch=note).frames
        ours += time.perf_counter() - started
        bare += bare_seconds(ale, [*actions[1:], environment.perception.scene.last_action])
        actions.clear()
    bare_speed = (ale.getFrameNumber() - first_frame) / bare
    return played / ours / bare_speed, bare_speed


def two_worker_speedup(frames: int) -> float:
    """Four runs on two workers over the same on one, the workers' start included."""
    block = Train(name="speed", games=["riverraid"], frames=frames, runs=4, evaluate_at=[])
    plan = make_plan(Experiment(train=[block], control_episodes=0), "speed")
    seconds = []
    for workers in (1, 2):
        with TemporaryDirectory() as out:
            started = time.perf_counter()
            run_plan(plan, Path(out), workers, quiet=True)
            seconds.append(time.perf_counter() - started)
    return seconds[0] / seconds[1]
