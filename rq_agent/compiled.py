"""numba, with types that mypy can follow.

numba's cache does not notice a change in another file, so a kernel calls only kernels in its own.
"""

import sys
from collections.abc import Callable
from functools import cache
from typing import cast

import numba


def kernel[F: Callable[..., object]](function: F) -> F:
    return _cached(function)


def inlined[F: Callable[..., object]](function: F) -> F:
    """A small part of a kernel, pasted into it: a call with arrays costs more than its body."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def borrowing[F: Callable[..., object]](function: F) -> F:
    """A kernel that makes no array, and so need not count references to those it is given."""
    return _cached(function, _nrt=False)


def _cached[F: Callable[..., object]](function: F, **options: bool) -> F:
    try:
        return cast(F, numba.njit(cache=True, error_model="numpy", **options)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        _warn_once()
        return cast(F, numba.njit(error_model="numpy", **options)(function))


@cache
def _warn_once() -> None:
    cure = "Set NUMBA_CACHE_DIR to a writable folder."
    print(f"rqbench: numba has no cache, so each start is slow. {cure}", file=sys.stderr)
