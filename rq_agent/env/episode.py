"""The one episode loop: for training, evaluation, controls and recording alike."""

from collections.abc import Callable
from typing import NamedTuple

from rq_agent.agent import Observation, Player
from rq_agent.env.environment import Environment

type Learn = Callable[[int, float, Observation], None]
type Watch = Callable[[Observation, int], object]


class Episode(NamedTuple):
    frames: int
    score: int


def play(
    environment: Environment,
    player: Player,
    learn: Learn | None = None,
    learning_frames: float = float("inf"),
    watch: Watch | None = None,
) -> Episode:
    """Play to the end, and learn from the first `learning_frames`.

    `watch` gets each observation and the action chosen, while the screen still shows that moment.
    """
    frames = environment.emulator.frames
    observation = environment.reset()
    while not observation.last:
        action = player.act(observation)
        if watch:
            watch(observation, action)
        observation, reward = environment.step(action)
        if learn and frames() <= learning_frames:
            learn(action, reward, observation)
    return Episode(frames(), environment.score)
