"""rq-net: Q-learning over all true relations at once, with λ-returns from replay."""

from typing import ClassVar

import numpy as np

from rq_agent.actions import ACTIONS
from rq_agent.agent import Arrays, Observation, Parameter, Setup, parameter_values
from rq_agent.compiled import kernel
from rq_agent.learners import network
from rq_agent.learners.network import Floats, Indices
from rq_agent.learners.replay import CUT_OFF, ENDS, GOES_ON, Replay

STRETCHES, LENGTH = 64, 32  # a round of learning


class RQNet:
    relations = "rich"
    reward = "score"
    by_relation = ("embeddings",)
    parameters: ClassVar = {k: Parameter(v, 0, 1e6) for k, v in dict(
        gamma=0.985, lam=0.75, epsilon=0.01, explore=3000, death=1.5, replay=32, batch=256,
        rate=1e-3, final_rate=0.3, decay=0.3, average=0.1, scale=0.02, huber=3.0, recent=0.0,
        power=0.0, eps=1e-4, memory=0.003, keep=1.0, dropout=0.0, mirror=1, persist=0, wary=5, fatal=0, final_epsilon=0.002,
    ).items()}  # fmt: skip

    def __init__(self, setup: Setup) -> None:
        self.p = parameter_values(self.parameters, setup.parameters)
        self.rng, self.frozen = setup.rng, setup.frozen
        self.budget = setup.decisions or 100_000
        atom_count = len(setup.relations.atoms)
        self.weights = network.initial_weights(atom_count, self._generator(), self.p["scale"])
        self.averaged, self.gradient, self.squares = (
            network.zeros(len(self.weights)) for _ in range(3)
        )
        self.averaged[:] = self.weights
        self.replay = Replay(1 if self.frozen else min(self.budget, 500_000), atom_count)
        self.mirrored = np.array(self.p["mirror"] and setup.relations.mirrored or (), np.int32)
        self.holding = 0
        self.counts = np.zeros(4)
        layers, embeddings = np.split(self.averaged, [network.EMBEDDINGS])
        self.policy: Arrays = {"layers": layers, "embeddings": embeddings}
        self.memory: Arrays = vars(self.replay) | {
            "weights": self.weights,
            "squares": self.squares,
            "counts": self.counts,
        }
        self.period = int(STRETCHES * LENGTH / self.p["replay"])

    def act(self, observation: Observation) -> int:
        self.seen = observation
        stored = self.counts[0]
        epsilon = 0 if self.frozen else max(self.p["epsilon"] + (self.p["final_epsilon"] - self.p["epsilon"]) * min(stored / self.budget, 1), 1 - stored / self.p["explore"])
        if self.holding:
            self.holding -= 1
            return self.held
        if not observation.present or self.rng.random() < epsilon:
            self.held = int(self.rng.random() * len(ACTIONS))
            if observation.present and not self.frozen:
                self.holding = int(min(self.rng.paretovariate(1) - 1, self.p["persist"]))
            return self.held
        return network.best_action(self.averaged, observation.atoms)

    def learn(self, action: int, reward: float, after: Observation) -> None:
        if not self.seen.present:
            return
        died = after.terminal or not after.present
        if reward > 0:
            self.counts[2:] += reward ** self.p["power"], 1
            reward = float(reward ** self.p["power"] * self.counts[3] / self.counts[2])
        outcome = ENDS if died else CUT_OFF if after.last else GOES_ON
        self.counts[0] = stored = self.replay.add(self.seen.atoms, action, reward, outcome)
        if stored % self.period == 0 and stored >= 500:
            self._round()

    def _round(self) -> None:
        p, rng = self.p, self._generator()
        if not self.counts[1]:
            self.weights += np.float32(p["keep"]) * (self.averaged - self.weights)
        progress = min(self.counts[0] / self.budget, 1)
        drawn = self.replay.draw(rng.random(STRETCHES) ** (1 - p["recent"]), LENGTH, self.mirrored, int(p["fatal"]))
        values = network.action_values(self.averaged, drawn.atoms, drawn.starts)
        death = p["death"] + p["wary"] * min(self.counts[0] / 150_000, 1)
        drawn.rewards[drawn.outcomes == ENDS] = -death
        targets = lambda_returns(values, drawn.rewards, drawn.outcomes, p["gamma"], p["lam"])
        if p["dropout"]:
            kept = rng.integers(256, size=len(drawn.atoms), dtype=np.uint8) >= 256 * p["dropout"]
            starts = np.concatenate([[0], np.cumsum(kept)])[drawn.starts]
            drawn = drawn._replace(atoms=drawn.atoms[kept], starts=starts)
        samples = rng.permutation(np.flatnonzero(drawn.outcomes != CUT_OFF))
        rate = p["rate"] * (1 + (p["final_rate"] - 1) * progress)
        for batch in np.array_split(samples, int(STRETCHES * LENGTH / p["batch"])):
            network.add_gradient(
                self.gradient, self.weights, *drawn[:3], targets, batch, p["huber"]
            )
            self.counts[1] += 1
            memory = max(p["memory"], 1 / self.counts[1])
            decay = rate * p["decay"]
            network.descend(
                self.weights, self.gradient, self.squares, rate, memory, decay, p["eps"]
            )
        network.follow(self.averaged, self.weights, p["average"])

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self.rng.getrandbits(64))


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
