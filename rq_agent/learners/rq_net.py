"""rq-net: Q-learning over all true relations at once, with λ-returns from replay."""

from typing import ClassVar

import numpy as np

from rq_agent.actions import ACTIONS
from rq_agent.agent import Arrays, Observation, Parameter, Setup, parameter_values
from rq_agent.learners import network
from rq_agent.learners.network import Floats, Indices
from rq_agent.learners.replay import CUT_OFF, ENDS, GOES_ON, Replay
from rq_agent.support.compiled import kernel

# The fixed hyperparameters. A run can set those in `RQNet.parameters`.
SEQUENCES, SEQUENCE_LENGTH, MINIBATCHES = 64, 32, 8  # of a round of learning
# These count decisions made on screen.
LEARNING_STARTS = 500
EPSILON_DECAY_STEPS = 3_000  # from 1 to its floor
INVERSE_SQRT_START = 50_000  # from here, weight decay and Polyak's rate fall with the root of age
DEATH_PENALTY_WARMUP = 150_000  # a full penalty that comes early stops all play
REPLAY_CAPACITY = 500_000  # also the budget that schedules assume if there is none in frames


class RQNet:
    relations = "rich"
    reward = "score"
    by_relation = ("embeddings",)
    parameters: ClassVar = {
        "gamma": Parameter(0.985),
        "lambda": Parameter(0.75),
        "death": Parameter(6, 0, 100),  # its full cost, where any points count as 1
        "replay": Parameter(32, 1, 1024),  # the replay ratio: samples a decision
        "rate": Parameter(0.001, 0, 0.1),  # the learning rate
        "decay": Parameter(0.5, 0, 10),  # weight decay
        "pace": Parameter(0.1),  # Polyak's rate: the averaged weights act and give the targets
        "mirror": Parameter(1),  # 0 turns off learning from mirror images
        "inertia": Parameter(4, 0.1, 100),  # how much more slowly inherited embeddings change
    }

    def __init__(self, setup: Setup) -> None:
        self.values = parameter_values(self.parameters, setup.parameters)
        self.rng, self.frozen, self.transfer = setup.rng, setup.frozen, setup.transfer
        self.budget = setup.decisions or REPLAY_CAPACITY
        self.period = round(SEQUENCES * SEQUENCE_LENGTH / self.values["replay"])
        mirrored = setup.relations.mirrored if self.values["mirror"] else None
        self.mirrored = np.array(mirrored or (), np.int32)
        atoms = len(setup.relations.atoms)
        self.weights = network.initial_weights(atoms, self._generator())
        self.averaged, self.gradient, self.squares = (network.zeros(atoms) for _ in range(3))
        self.averaged[:] = self.weights
        self.steps = np.zeros(1, np.int64)  # of the optimiser
        self.replay = Replay(1 if self.frozen else min(self.budget, REPLAY_CAPACITY), atoms)

        layers, embeddings = np.split(self.averaged, [network.EMBEDDINGS])
        self.policy: Arrays = {"layers": layers, "embeddings": embeddings}
        optimiser: Arrays = {"weights": self.weights, "squares": self.squares, "steps": self.steps}
        self.memory: Arrays = {**optimiser, **self.replay.arrays}

    def act(self, observation: Observation) -> int:
        self.seen = observation
        if not observation.present or self.rng.random() < self._epsilon():
            return int(self.rng.random() * len(ACTIONS))
        action, value = network.best_action(self.averaged, observation.atoms)
        # Untrained, it values everything at 0. Holding NOOP would flatter a transfer's jumpstart.
        return int(self.rng.random() * len(ACTIONS)) if self.frozen and value == 0 else action

    def learn(self, action: int, reward: float, after: Observation) -> None:
        if not self.seen.present:
            return
        died = after.terminal or not after.present
        outcome = ENDS if died else CUT_OFF if after.last else GOES_ON
        self.replay.add(self.seen.atoms, action, reward, outcome)
        age = self.replay.added
        if age % self.period == 0 and age >= LEARNING_STARTS:
            self._learn_a_round(age)

    def _epsilon(self) -> float:
        age = self.replay.added
        floor = ramp(0.01, 0.001, age / self.budget)
        return 0 if self.frozen else max(floor, 1 - age / EPSILON_DECAY_STEPS)

    def _learn_a_round(self, age: int) -> None:
        values, rng = self.values, self._generator()
        if self.transfer and not self.steps[0]:
            network.scale_first_layer(self.averaged, values["inertia"])
            self.weights[:] = self.averaged

        drawn = self.replay.draw(rng.random(SEQUENCES), SEQUENCE_LENGTH, self.mirrored)
        rewards = drawn.rewards.clip(-1, 1)
        # The points of a crash are dropped, or they would pay for part of it.
        rewards[drawn.outcomes == ENDS] = -values["death"] * ramp(
            0.25, 1, age / DEATH_PENALTY_WARMUP
        )
        q = network.action_values(self.averaged, drawn.atoms, drawn.starts)
        targets = lambda_returns(q, rewards, drawn.outcomes, values["gamma"], values["lambda"])

        rate = values["rate"] * ramp(1, 0.1, age / self.budget)
        taper = min(INVERSE_SQRT_START / age, 1) ** 0.5
        decay = values["decay"] * taper
        samples = rng.permutation(np.flatnonzero(drawn.outcomes != CUT_OFF))
        for batch in np.array_split(samples, MINIBATCHES):
            self.steps += 1
            network.add_gradient(
                self.gradient,
                self.weights,
                drawn.atoms,
                drawn.starts,
                drawn.actions,
                targets,
                batch,
            )
            network.descend(self.weights, self.gradient, self.squares, self.steps[0], rate, decay)
        network.follow(self.averaged, self.weights, values["pace"] * taper)

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self.rng.getrandbits(64))


def ramp(first: float, last: float, share: float) -> float:
    return first + (last - first) * min(share, 1)


@kernel
def lambda_returns(
    values: Floats, rewards: Floats, outcomes: Indices, gamma: float, trace: float
) -> Floats:
    """Peng's Q(λ): each return mixes the next one with the value of the best next action."""
    returns = np.empty_like(rewards)
    future = 0.0
    for i in range(len(returns) - 1, -1, -1):
        best = values[i].max()
        if outcomes[i] == CUT_OFF:
            returns[i] = best
        else:
            returns[i] = rewards[i] + (0.0 if outcomes[i] == ENDS else gamma * future)
        future = best + trace * (returns[i] - best)
    return returns
