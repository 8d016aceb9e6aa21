"""Policies that ignore the screen. A score means little until it beats them."""

from bisect import bisect
from itertools import accumulate

import numpy as np

from rq_agent.actions import ACTIONS
from rq_agent.agent import Arrays, Observation, Setup
from rq_agent.policy import ACTION_SHARES
from rq_agent.relations import RelationSet

CONTROLS = {
    "random": "rq_baselines.controls:RandomPlay",
    "constant": "rq_baselines.controls:BestConstant",
    "blind": "rq_baselines.controls:StateBlind",
}
NO_RELATIONS = RelationSet()


class RandomPlay:
    relations = "rq_baselines.controls:NO_RELATIONS"
    portable = True

    def __init__(self, setup: Setup) -> None:
        self.random = setup.rng.random
        self.policy: Arrays = {}
        self.memory: Arrays = {}

    def act(self, observation: Observation) -> int:
        return int(self.random() * len(ACTIONS))

    def learn(self, action: int, reward: float, after: Observation) -> None:
        """There is nothing to learn."""


class StateBlind(RandomPlay):
    """Draws actions as often as a source policy chose them: all that "always fire" carries over."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.policy = {ACTION_SHARES: np.full(len(ACTIONS), 1 / len(ACTIONS))}

    def act(self, observation: Observation) -> int:
        bounds = list(accumulate(self.policy[ACTION_SHARES].tolist()))
        return bisect(bounds[:-1], self.random() * bounds[-1])


class BestConstant:
    """Holds each action for one episode, then the one that scored most.

    One episode an action is enough: the seed drives only sticky actions, which can at most delay
    the first press.
    """

    relations = RandomPlay.relations
    portable = True

    def __init__(self, setup: Setup) -> None:
        self.scores, self.tried = np.zeros(len(ACTIONS)), np.zeros(1, np.int64)
        self.policy: Arrays = {"scores": self.scores}
        self.memory: Arrays = {"tried": self.tried}
        self.frozen = setup.frozen

    def act(self, observation: Observation) -> int:
        chosen = self.frozen or self.tried[0] == len(ACTIONS)
        return int(self.scores.argmax() if chosen else self.tried[0])

    def learn(self, action: int, reward: float, after: Observation) -> None:
        if self.tried[0] < len(ACTIONS):
            self.scores[action] += reward
            self.tried[0] += after.last

    def statistics(self) -> dict[str, object]:
        return {"note": ACTIONS[self.scores.argmax()]}


class Constant:
    def __init__(self, action: int) -> None:
        self.action = action

    def act(self, observation: Observation) -> int:
        return self.action
