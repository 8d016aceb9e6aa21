"""numba, with types that mypy can follow.

numba's cache does not notice a change in another file, so a kernel calls only kernels in its own.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    return cast(F, numba.njit(cache=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """A small part of a kernel, pasted into it: a call with arrays costs more than its body."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def borrowing(function: F) -> F:
    """A kernel that makes no array, and so need not count references to those it is given."""
    return cast(F, numba.njit(cache=True, error_model="numpy", _nrt=False)(function))
