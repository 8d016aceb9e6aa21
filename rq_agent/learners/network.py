"""rq-net's network: true atoms in, the values of the 18 actions out.

sum of the atoms' embeddings → RMS norm → ReLU → dense → ReLU → one term for each part of an action

All weights are rows of one matrix, so that one optimiser step serves them all.
"""

import numpy as np
from numpy.typing import NDArray

from rq_agent.actions import JOYSTICK
from rq_agent.learners.vectors import (
    UNITS,
    Vector,
    filled,
    row,
    set_row,
    sqrt,
    total,
    where_positive,
)
from rq_agent.support.compiled import inlined, kernel

type Floats = NDArray[np.float32]
type Indices = NDArray[np.int32]

HUBER = 3.0  # the loss is linear in errors beyond this
_ACTIONS = len(JOYSTICK)
# An action's value is a sum of terms: the state's, its dx's, its dy's, its fire's and its move's.
_TERMS_OF = np.array([(0, 2 + dx, 5 + dy, 7 + fire, 13 + 3 * dy + dx) for dx, dy, fire in JOYSTICK])
_TERMS = _TERMS_OF.max() + 1
# Rows of the weights.
_DENSE, _HEAD = 0, UNITS
_FIRST_BIAS, _SECOND_BIAS, EMBEDDINGS = range(_HEAD + _TERMS, _HEAD + _TERMS + 3)


def zeros(atoms: int) -> Floats:
    """Shaped like the weights. It starts on a cache line: rows that straddle them are slower."""
    rows = EMBEDDINGS + atoms
    spare = np.zeros((rows + 1) * UNITS, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: rows * UNITS].reshape(rows, UNITS)


def initial_weights(atoms: int, rng: np.random.Generator) -> Floats:
    weights = zeros(atoms)
    weights[_DENSE:_HEAD] = rng.normal(0, (2 / UNITS) ** 0.5, (UNITS, UNITS))
    weights[_FIRST_BIAS] = rng.normal(0, 0.1, UNITS)
    weights[EMBEDDINGS:] = rng.normal(0, 0.02, (atoms, UNITS))
    return weights


def scale_first_layer(weights: Floats, factor: float) -> None:
    """Enlarge the first layer. Its norm keeps every value as it was, but a step moves it less."""
    weights[_FIRST_BIAS] *= factor
    weights[EMBEDDINGS:] *= factor


@kernel
def action_values(weights: Floats, atoms: Indices, starts: NDArray[np.int64]) -> Floats:
    """A row for each sample i, whose true atoms are `atoms[starts[i]:starts[i + 1]]`."""
    values = np.zeros((len(starts) - 1, _ACTIONS), np.float32)
    units, active = np.empty((1, UNITS), np.float32), np.empty(UNITS + 1, np.uint32)
    terms = np.empty(_TERMS, np.float32)
    for i in range(len(values)):
        normed, _ = _embed(weights, atoms, starts[i], starts[i + 1])
        hidden, _ = _hidden(weights, normed, units, active)
        for term in range(_TERMS):
            terms[term] = total(hidden * row(weights, _HEAD + term))
        for action in range(_ACTIONS):
            for part in range(_TERMS_OF.shape[1]):
                values[i, action] += terms[_TERMS_OF[action, part]]
    return values


@kernel
def best_action(weights: Floats, atoms: Indices) -> tuple[int, float]:
    """The action, and its value."""
    values = action_values(weights, atoms, np.array([0, len(atoms)]))
    return int(values.argmax()), float(values.max())


@kernel
def add_gradient(
    gradient: Floats,
    weights: Floats,
    atoms: Indices,
    starts: NDArray[np.int64],
    actions: Indices,
    targets: Floats,
    samples: NDArray[np.int64],
) -> None:
    """Of the Huber loss between the chosen action's value and its target, summed over `samples`."""
    units, active = np.empty((1, UNITS), np.float32), np.empty(UNITS + 1, np.uint32)
    slopes = np.empty((1, UNITS), np.float32)
    for i in samples:
        normed, scale = _embed(weights, atoms, starts[i], starts[i + 1])
        hidden, on = _hidden(weights, normed, units, active)
        head = filled(0)
        for part in range(_TERMS_OF.shape[1]):
            head += row(weights, _HEAD + _TERMS_OF[actions[i], part])
        error = min(max(total(hidden * head) - targets[i], -HUBER), HUBER)

        for part in range(_TERMS_OF.shape[1]):
            _add(gradient, _HEAD + _TERMS_OF[actions[i], part], error * hidden)
        hidden_slope = where_positive(hidden, error * head)
        _add(gradient, _SECOND_BIAS, hidden_slope)
        for k in range(on):
            _add(gradient, _DENSE + active[k], units[0, active[k]] * hidden_slope)
            slopes[0, active[k]] = total(hidden_slope * row(weights, _DENSE + active[k]))
        normed_slope = where_positive(normed, row(slopes, 0))
        sum_slope = scale * (normed_slope - normed * (total(normed_slope * normed) / UNITS))
        _add(gradient, _FIRST_BIAS, sum_slope)
        for k in range(starts[i], starts[i + 1]):
            _add(gradient, EMBEDDINGS + atoms[k], sum_slope)


@kernel
def descend(
    weights: Floats, gradient: Floats, squares: Floats, step: int, rate: float, decay: float
) -> None:
    """A step of RMSprop with weight decay, which uses up the gradient. Steps count from 1."""
    newest = max(1 / step, 0.003)
    for i in range(len(weights)):
        slope = row(gradient, i)
        square = (1 - newest) * row(squares, i) + newest * (slope * slope + 1e-4)
        set_row(weights, i, (1 - rate * decay) * row(weights, i) - rate * slope / sqrt(square))
        set_row(squares, i, square)
        set_row(gradient, i, filled(0))


@kernel
def follow(averaged: Floats, weights: Floats, rate: float) -> None:
    for i in range(len(weights)):
        _add(averaged, i, rate * (row(weights, i) - row(averaged, i)))


@inlined
def _embed(weights: Floats, atoms: Indices, start: int, end: int) -> tuple[Vector, float]:
    """The first layer before its ReLU, and the factor that normalised it."""
    summed = row(weights, _FIRST_BIAS)
    for k in range(start, end):
        summed += row(weights, EMBEDDINGS + atoms[k])
    scale = 1 / np.sqrt(total(summed * summed) / UNITS + 1e-6)
    return scale * summed, scale


@inlined
def _hidden(
    weights: Floats, normed: Vector, units: Floats, active: NDArray[np.uint32]
) -> tuple[Vector, int]:
    """The second layer, and how many first-layer units are on. They are listed in `active`."""
    set_row(units, 0, normed)
    on = 0
    for unit in range(UNITS):
        active[np.uint32(on)] = unit
        on += units[0, unit] > 0
    summed = row(weights, _SECOND_BIAS)
    for k in range(on):
        summed += units[0, active[k]] * row(weights, _DENSE + active[k])
    return where_positive(summed, summed), on


@inlined
def _add(matrix: Floats, index: int, vector: Vector) -> None:
    set_row(matrix, index, row(matrix, index) + vector)
