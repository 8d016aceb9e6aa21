"""Linear Q-learning over the true relations, as an agent of your own.

rqbench train --game riverraid --agent examples/own_agent.py:Linear --frames 100k --out runs/linear
"""

from typing import ClassVar

import numpy as np

from rq_agent.actions import ACTIONS
from rq_agent.agent import Observation, Parameter, Setup


class Linear:
    relations = "rich"
    parameters: ClassVar = {"alpha": Parameter(0.1), "gamma": Parameter(0.95)}
    by_relation = ("weights",)  # the rows that the shuffled control permutes

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.weights = np.zeros((len(setup.relations.atoms), len(ACTIONS)))
        self.steps = np.zeros(1, np.int64)
        self.policy = {"weights": self.weights}  # saved, evaluated and transferred
        self.memory = {"steps": self.steps}  # needed only to resume

    def act(self, observation: Observation) -> int:
        self.atoms, rng = observation.atoms, self.setup.rng
        epsilon = 0 if self.setup.frozen else max(0.05, 1 - self.steps[0] / 5_000)
        if rng.random() < epsilon:
            return rng.randrange(len(ACTIONS))
        values = self.weights[self.atoms].sum(axis=0)
        return int(rng.choice(np.flatnonzero(values == values.max()).tolist()))

    def learn(self, action: int, reward: float, after: Observation) -> None:
        alpha, gamma = self.setup.parameters["alpha"], self.setup.parameters["gamma"]
        future = 0 if after.terminal else self.weights[after.atoms].sum(axis=0).max()
        error = np.sign(reward) + gamma * future - self.weights[self.atoms, action].sum()
        self.weights[self.atoms, action] += alpha * error / max(len(self.atoms), 1)
        self.steps += 1
