"""A pin: what some output was, as a hash of its integers or a few sums of its floats."""

from hashlib import sha256
from math import isclose

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from rq_agent.support.seeds import draws

_PROJECTIONS = 4


class NotComparableError(Exception):
    """The pins were made under other conditions, so a difference would mean nothing."""


class Close(msgspec.Struct, frozen=True):
    """Floats that may each move by `tolerance`."""

    values: list[float]
    tolerance: float


type Pin = str | Close
type Pins = dict[str, Pin]


def digest(value: object) -> str:
    """Of integers, bytes and text, in any nesting of lists, dicts and arrays."""
    encoded = msgspec.json.encode(value, enc_hook=lambda array: array.tolist(), order="sorted")
    return sha256(encoded).hexdigest()[:16]


def sketch(array: ArrayLike, share: float = 1e-6) -> Close:
    """An array's length and a few signed sums, which all move about as far as the array does.

    The tolerance is `share` of that length.
    """
    flat = np.asarray(array, np.float64).ravel()
    signs = 2 * draws("signs", _PROJECTIONS * len(flat), 2).reshape(_PROJECTIONS, -1) - 1
    length = float(np.linalg.norm(flat))
    values = [length, *(signs @ flat)]
    return Close([float(f"{value:.9g}") for value in values], float(f"{share * length:.2g}"))


def holds(pinned: Pin | None, now: Pin | None) -> bool:
    if not (isinstance(pinned, Close) and isinstance(now, Close)):
        return pinned == now
    return len(pinned.values) == len(now.values) and all(
        isclose(one, other, abs_tol=pinned.tolerance)
        for one, other in zip(pinned.values, now.values, strict=True)
    )
