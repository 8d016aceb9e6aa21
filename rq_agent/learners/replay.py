"""rq-net's memory: the latest decisions, drawn again as short stretches of play."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rq_agent.actions import MIRRORED_ACTION
from rq_agent.learners.network import Floats, Indices
from rq_agent.support.compiled import kernel

GOES_ON, ENDS, CUT_OFF = range(3)  # after a decision: play goes on, the return ends, or is unknown
_ATOMS_A_DECISION = 60  # on average; a more crowded game keeps fewer decisions
_FEWEST_DECISIONS = 64  # however crowded
_MIRRORED_ACTION = np.array(MIRRORED_ACTION, np.int32)


class Stretches(NamedTuple):
    """Decision i's atoms are `atoms[starts[i]:starts[i + 1]]`."""

    atoms: Indices
    starts: NDArray[np.int64]
    actions: Indices
    rewards: Floats
    outcomes: Indices


class Replay:
    def __init__(self, capacity: int, atom_count: int) -> None:
        # Two rings. Positions in them count from the start of the run.
        pool = 1 << (capacity * _ATOMS_A_DECISION + _FEWEST_DECISIONS * atom_count).bit_length()
        self.atoms = np.zeros(pool, np.uint16)
        self.steps = np.zeros((capacity, 4), np.int64)  # first atom, end of atoms, action, outcome
        self.rewards = np.zeros(capacity, np.float32)
        self.span = np.zeros(2, np.int64)  # the oldest decision kept, and the next to come
        self.arrays = {f"replay_{name}": array for name, array in vars(self).items()}

    @property
    def added(self) -> int:
        return self.span.item(1)

    def add(self, atoms: Indices, action: int, reward: float, outcome: int) -> None:
        _add(self.atoms, self.steps, self.rewards, self.span, atoms, action, reward, outcome)

    def draw(self, places: NDArray[np.float64], length: int, mirrored: Indices) -> Stretches:
        """A stretch at each of `places`, from 0 (oldest) to 1; every other one mirrored, if any."""
        oldest, end = self.span
        firsts = oldest + (places * (end - oldest - length + 1)).astype(np.int64)
        return Stretches(*_draw(self.atoms, self.steps, self.rewards, firsts, length, mirrored))


@kernel
def _add(
    pool: NDArray[np.uint16],
    steps: NDArray[np.int64],
    rewards: Floats,
    span: NDArray[np.int64],
    atoms: Indices,
    action: int,
    reward: float,
    outcome: int,
) -> None:
    first = steps[(span[1] - 1) % len(steps), 1]
    for i, atom in enumerate(atoms):
        pool[(first + i) & (len(pool) - 1)] = atom
    row = span[1] % len(steps)
    steps[row], rewards[row] = (first, first + len(atoms), action, outcome), reward
    span[1] += 1
    span[0] = max(span[0], span[1] - len(steps))
    while steps[span[0] % len(steps), 0] < first + len(atoms) - len(pool):
        span[0] += 1


@kernel
def _draw(
    pool: NDArray[np.uint16],
    steps: NDArray[np.int64],
    rewards: Floats,
    firsts: NDArray[np.int64],
    length: int,
    mirrored: Indices,
) -> tuple[Indices, NDArray[np.int64], Indices, Floats, Indices]:
    rows = (firsts.reshape(-1, 1) + np.arange(length)).ravel() % len(steps)
    starts = np.zeros(len(rows) + 1, np.int64)
    starts[1:] = np.cumsum(steps[rows, 1] - steps[rows, 0])
    atoms = np.empty(starts[-1], np.int32)
    actions, outcomes = steps[rows, 2].astype(np.int32), steps[rows, 3].astype(np.int32)
    for i, row in enumerate(rows):
        flipped = len(mirrored) > 0 and i // length % 2 == 1
        start, first = np.uint64(starts[i]), np.uint64(steps[row, 0])
        for j in range(np.uint64(starts[i + 1] - starts[i])):
            atom = pool[(first + j) & np.uint64(len(pool) - 1)]
            atoms[start + j] = mirrored[atom] if flipped else atom
        if flipped:
            actions[i] = _MIRRORED_ACTION[actions[i]]
        if i % length == length - 1 and outcomes[i] == GOES_ON:
            outcomes[i] = CUT_OFF
    return atoms, starts, actions, rewards[rows], outcomes
