"""Named bands of a number, for relations that say roughly how much."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from rq_agent.support.errors import InputError


def _check_rising(edges: tuple[int, ...]) -> None:
    if not edges or any(low >= high for low, high in pairwise(edges)):
        raise InputError(f"The edges {edges} do not rise. List them from the lowest.")


class Bands:
    """Bands of the size of a number, on both sides of zero: `Bands("left", "right", 3, 8)` gives
    "left 8+", "left 3-7", "within 2", "right 3-7" and "right 8+". It is a domain for `one_of`."""

    def __init__(self, negative: str, positive: str, *edges: int) -> None:
        _check_rising((0, *edges))
        spans = [
            f"{low}-{high - 1}" if high > low + 1 else f"{low}" for low, high in pairwise(edges)
        ]
        spans.append(f"{edges[-1]}+")
        middle = f"within {edges[0] - 1}"
        self._edges = edges
        self._negative = (middle, *(f"{negative} {span}" for span in spans))
        self._positive = (middle, *(f"{positive} {span}" for span in spans))

    def __call__(self, value: float) -> str:
        names = self._negative if value < 0 else self._positive
        return names[bisect_right(self._edges, abs(value))]

    def __iter__(self) -> Iterator[str]:
        return iter(self._negative[:0:-1] + self._positive)


class Levels:
    """Bands of a number in order: `Levels(0, 10)` gives "under 0", "0 to 9" and "10+"."""

    def __init__(self, *edges: int) -> None:
        _check_rising(edges)
        self._edges = edges
        spans = (f"{low} to {high - 1}" for low, high in pairwise(edges))
        self._names = (f"under {edges[0]}", *spans, f"{edges[-1]}+")

    def __call__(self, value: float) -> str:
        return self._names[bisect_right(self._edges, value)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)
