"""RQ-learning, the paper's Algorithm 1. Its loops, lines 1 to 3, are `episode.play`."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from rq_agent.actions import ACTIONS
from rq_agent.agent import Arrays, Observation, Parameter, Setup, parameter_values
from rq_agent.relations.grounding import Atoms
from rq_agent.relations.relation_set import RelationSet
from rq_agent.support.compiled import inlined, kernel
from rq_agent.support.errors import InputError

type Table = NDArray[np.float64]  # r-states × actions

MAX_R_STATES = 2_000_000


class RQ:
    relations = "paper-tuned"  # the best reading of the paper: see docs/readings.md
    reward = "distance"
    parameters: ClassVar = {
        "alpha": Parameter(0.03),
        "gamma": Parameter(0.6),
        "epsilon": Parameter(0.1),
        "initial_q": Parameter(0, -1000, 1000),
        "initial_spread": Parameter(0, 0, 1000),  # each Q-value starts up to this much higher
    }
    portable = True
    by_relation: tuple[str, ...] = ("q", "visits")

    def __init__(self, setup: Setup) -> None:
        parameters = parameter_values(self.parameters, setup.parameters)
        self.alpha, self.gamma = parameters["alpha"], parameters["gamma"]
        self.epsilon = 0.0 if setup.frozen else parameters["epsilon"]
        self.random = setup.rng.random
        self.shape = r_state_shape(setup.relations)
        size = self.shape[0] * self.shape[1], len(ACTIONS)
        self.q: Table = np.full(size, parameters["initial_q"])
        if spread := parameters["initial_spread"]:
            self.q += spread * np.random.default_rng(setup.rng.getrandbits(64)).random(size)
        self.visits = np.zeros(self.q.shape, np.int64)  # a rule's support; it steers nothing
        self.policy: Arrays = {"q": self.q, "visits": self.visits}
        self.memory: Arrays = {}
        self.r_state, self.explored = 0, False  # of the latest `act`

    def act(self, observation: Observation) -> int:
        self.r_state, greedy = _choose(
            self.q, observation.atoms, *self.shape, self.random(), self.random()
        )  # lines 4 and 5
        self.explored = self.random() < self.epsilon  # line 6
        return int(self.random() * len(ACTIONS)) if self.explored else greedy

    def learn(self, action: int, reward: float, after: Observation) -> None:  # line 7
        gamma = 0.0 if after.terminal else self.gamma
        outcome = self.r_state, action, reward, after.atoms
        _update(self.q, self.visits, *outcome, *self.shape, self.alpha, gamma)  # lines 8 to 10


@kernel
def _choose(
    q: Table, atoms: Atoms, things: int, others: int, draw: float, other_draw: float
) -> tuple[int, int]:
    r_state = best_relation(q, r_states(atoms, things, others), draw)
    return r_state, uniform_argmax(q[r_state], other_draw)


@kernel
def _update(
    q: Table,
    visits: NDArray[np.int64],
    r_state: int,
    action: int,
    reward: float,
    atoms_after: Atoms,
    things: int,
    others: int,
    alpha: float,
    gamma: float,
) -> None:
    # Tied r-states share their maximum, so no draw is needed. Line 5 overwrites line 11.
    next_r_state = best_relation(q, r_states(atoms_after, things, others), 0.0)
    q[r_state, action] += alpha * (reward + gamma * _value(q, next_r_state) - q[r_state, action])
    visits[r_state, action] += 1


@kernel
def r_states(atoms: Atoms, things: int, others: int) -> NDArray[np.int64]:
    """S′ (Eq. 10): each true atom about a thing, or none, with each other true atom, or none."""
    split = int(np.searchsorted(atoms, things - 1))
    rows, columns = max(split, 1), max(len(atoms) - split, 1)
    states = np.empty(rows * columns, np.int64)
    for i in range(rows):
        for j in range(columns):
            thing = atoms[i] + 1 if split else 0
            other = atoms[split + j] + 2 - things if split < len(atoms) else 0
            states[i * columns + j] = thing * others + other
    return states


@kernel
def best_relation(q: Table, candidates: NDArray[np.int64], draw: float) -> int:
    """Eq. 6 and 7: the r-state with the largest Q-value, uniform among ties."""
    values = np.empty(len(candidates))
    for i, candidate in enumerate(candidates):
        values[i] = _value(q, candidate)
    return int(candidates[uniform_argmax(values, draw)])


@kernel
def uniform_argmax(values: NDArray[np.float64], draw: float) -> int:
    """The place of a maximum, picked among ties by `draw` in [0, 1)."""
    best, ties = values.max(), 0
    for value in values:
        ties += value == best
    skip = int(draw * ties)
    for place, value in enumerate(values):
        skip -= value == best
        if skip < 0:
            return place
    return 0  # only NaN has no maximum


@inlined
def _value(q: Table, r_state: int) -> float:
    best: float = q[r_state, 0]
    for action in range(1, q.shape[1]):
        best = max(best, q[r_state, action])
    return best


def r_state_shape(relations: RelationSet) -> tuple[int, int]:
    """How many values each part of an r-state has, counting none: the paper's 17 and 7."""
    things, others = relations.thing_atoms + 1, len(relations.atoms) - relations.thing_atoms + 1
    if things * others > MAX_R_STATES:
        raise InputError(
            f"These relations make {things * others:,} r-states, and a table holds "
            f"{MAX_R_STATES:,}. Use fewer relations, or the agent rq-net."
        )
    return things, others
