"""A Gymnasium environment whose observation is the true relations. Importing this registers it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rq_agent.actions import ACTIONS
from rq_agent.agent import Observation
from rq_agent.env.choices import Choices
from rq_agent.env.spec import Spec
from rq_agent.perception.palette import to_rgb
from rq_agent.relations import RelationSet
from rq_agent.support.errors import InputError, unknown

try:
    import gymnasium
    from gymnasium.utils import EzPickle
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "rq_agent.gym needs Gymnasium. In rqbench's folder, run: pip install '.[gymnasium]'"
    ) from error

ID = "rqbench/Relations-v0"

type Bits = NDArray[np.int8]
type Info = dict[str, Any]


def as_bits(observation: Observation, relations: RelationSet) -> Bits:
    """One entry for each of the set's atoms: 1 if it is true."""
    bits = np.zeros(len(relations.atoms), np.int8)
    bits[observation.atoms] = 1
    return bits


class RelationsEnv(gymnasium.Env[Bits, np.int64], EzPickle):
    """`terminated` is game over, and `truncated` the protocol's frame cap.

    Like Gymnasium's own Atari games, it is pickled as its arguments: the copy needs a `reset`.
    """

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(
        self,
        game: str = "riverraid",
        relations: str | RelationSet = "rich",
        *,
        render_mode: str | None = None,
        **choices: Any,
    ) -> None:
        """`choices` are the fields of `Choices`, such as mode, protocol and reward."""
        EzPickle.__init__(self, game, relations, render_mode=render_mode, **choices)
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        if isinstance(relations, str):
            self._spec = Spec.of(game, Choices(relations=relations, **choices))
        else:
            self._spec = Spec.of(game, Choices(**choices), relations)
        self.relations, self._environment = self._spec.relations, self._spec.environment(seed=0)
        self.observation_space = gymnasium.spaces.MultiBinary(len(self.relations.atoms))
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self.frame_skip = self._spec.protocol.frame_skip
        self.metadata = self.metadata | {"render_fps": 60 / self.frame_skip}
        self.render_mode = render_mode
        self._seeded = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Bits, Info]:
        super().reset(seed=seed)
        environment = self._environment
        if seed is not None or not self._seeded:  # ALE takes a seed only as it loads the ROM
            environment.emulator = self._spec.emulator(int(self.np_random.integers(2**63)))
            self._seeded = True
        observation = environment.reset()
        return as_bits(observation, self.relations), self._info(observation)

    def step(self, action: np.int64) -> tuple[Bits, float, bool, bool, Info]:
        if action not in self.action_space:
            raise InputError(f"The action is {action!r}. Give an int from 0 to 17.")
        after, reward = self._environment.step(int(action))
        truncated = after.last and not after.terminal
        return as_bits(after, self.relations), reward, after.terminal, truncated, self._info(after)

    def render(self) -> Any:
        return to_rgb(self._environment.emulator.screen) if self.render_mode else None

    def _info(self, observation: Observation) -> Info:
        return {
            "score": self._environment.score,
            "frames": self._environment.emulator.frames(),
            "present": observation.present,
        }


gymnasium.register(ID, "rq_agent.gym:RelationsEnv")
