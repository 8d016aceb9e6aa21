"""numba, with types that mypy can follow, and a cache that notices an edit in any file."""

import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import cast

import numba

from rq_agent.support.imports import imported_files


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
        compiled = numba.njit(cache=True, error_model="numpy", **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        _warn_once()
        return cast(F, numba.njit(error_model="numpy", **options)(function))
    if not numba.config.DISABLE_JIT:
        # numba's own stamp is of the kernel's file alone, and it has no public way to set one.
        compiled._cache._cache_file._source_stamp = _stamp(function.__module__)
    return cast(F, compiled)


@cache
def _stamp(name: str) -> str:
    """Of a module and all of ours that it imports, which is all that its kernels can compile in."""

    def ours(top: str) -> ModuleSpec | None:
        return sys.modules[top].__spec__ if top in ("rq_agent", name.partition(".")[0]) else None

    module = sys.modules[name]
    texts = imported_files(Path(str(module.__file__)), module.__package__ or "", ours)
    return sha256(b"".join(texts.values())).hexdigest()


@cache
def _warn_once() -> None:
    cure = "Set NUMBA_CACHE_DIR to a writable folder."
    print(f"rqbench: numba has no cache, so each start is slow. {cure}", file=sys.stderr)
