"""rq-causal: Algorithm 1, with the causal model of the paper's §6 beside its table."""

from typing import ClassVar, NamedTuple

import numpy as np

from rq_agent.agent import Observation, Parameter, Setup, parameter_values
from rq_agent.learners.causal_graph import HORIZON, read_edges
from rq_agent.learners.causal_model import ARRAYS, CausalModel, Floats
from rq_agent.learners.rq import RQ, uniform_argmax


class _Step(NamedTuple):
    seen: Observation
    explored: bool
    action: int
    reward: float


class RQCausal(RQ):
    relations = "paper"
    reward = "score"
    parameters: ClassVar = RQ.parameters | {
        "alpha": Parameter(0.1),
        "epsilon": Parameter(0.3),
        "trust": Parameter(100, highest=10_000),  # the weight of the model against the table
        "foresight": Parameter(0.9, highest=0.999),  # the model's discount, over its horizon
    }
    portable = False  # its model multiplies matrices
    by_relation = ("q", "visits", "lean", "spread")
    parts: ClassVar = {"table": ("q", "visits"), "model": ARRAYS}  # that can transfer alone

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        parameters = parameter_values(self.parameters, setup.parameters)
        self.trust, self.foresight = parameters["trust"], parameters["foresight"]
        self._relations = setup.relations
        self.model = CausalModel(setup.relations)
        self.policy = {**self.policy, **{name: getattr(self.model, name) for name in ARRAYS}}
        self._advantages: Floats | None = None  # planned late: a policy may yet be loaded
        self._life: list[_Step] = []  # since the agent last appeared

    def act(self, observation: Observation) -> int:
        if self._advantages is None:
            self._advantages = self.trust * self.model.advantages(self.foresight)
        self._seen = observation
        action = super().act(observation)
        if self.explored or not observation.present:
            return action
        advantage = self._advantages[observation.atoms].sum(axis=0)
        advantage += self._advantages[self.model.on_screen]
        if not advantage.any():
            return action
        return uniform_argmax(self.q[self.r_state] + advantage, self.random())

    def learn(self, action: int, reward: float, after: Observation) -> None:
        super().learn(action, reward, after)
        if self._seen.present:
            self._life.append(_Step(self._seen, self.explored, action, reward))
            if after.last or not after.present:
                self._study(self._life, after)
                self._life, self._advantages = [], None

    def statistics(self) -> dict[str, object]:
        return {"edges": read_edges(self.model, self._relations)}

    def _study(self, life: list[_Step], end: Observation) -> None:
        """Add a life to the model. A horizon that runs past its end stops there."""
        holds = np.zeros((len(life) + HORIZON, self.model.on_screen + 1))
        for row, step in enumerate(life):
            holds[row, step.seen.atoms] = 1
        holds[: len(life), self.model.on_screen] = 1
        if end.present and not end.terminal:  # the frame cap
            holds[len(life) :, [*end.atoms, self.model.on_screen]] = 1
        paid = np.convolve([step.reward for step in life], np.ones(HORIZON))[HORIZON - 1 :]
        trials: list[int] = []
        for row, step in enumerate(life):
            if step.explored and (not trials or row >= trials[-1] + HORIZON):
                trials.append(row)
        outcomes = np.column_stack([holds[HORIZON:], paid])
        self.model.add(holds[: len(life)], outcomes, trials, [life[row].action for row in trials])
