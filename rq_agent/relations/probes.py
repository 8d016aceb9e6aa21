"""Views to try a relation on: a fixed sample, and lines through a view along one field.

Stored policies depend on the fixed views and the ranges: they must never change. Each field has its
own stream, so a new field leaves the others as they are.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from hashlib import shake_128
from typing import Any

import numpy as np

from rq_agent.relations.views import FIELDS, Status, Thing, Walls, World
from rq_agent.scene import HEADINGS

type Values = dict[str, Any]  # a view's fields
type Question = Callable[[Any], Hashable]  # about one view

_COUNT = {Thing: 12_000, Walls: 1_000, Status: 1_000}
_KINDS = ("obstacle", "trophy", "enemy_shot", "obstacle", "own_shot", "obstacle", "shield", "blip")
# Each field's lowest and highest value. Any other field is a distance to a bank.
_RANGES = {
    **dict.fromkeys(["dx", "dy"], (-160, 160)),
    **dict.fromkeys(["vx", "vy", "own_vx", "own_vy"], (-16, 16)),
    **dict.fromkeys(["width", "height"], (1, 40)),
    **dict.fromkeys(["last_dx", "last_dy"], (-1, 1)),
    **dict.fromkeys(["fuel", "cargo"], (0, 100)),
    **dict.fromkeys(["left", "right", "up", "down", "up_left", "up_right"], (0, 200)),
    "last_fire": (0, 1),
    "rank": (0, 12),
    "x": (0, 159),
    "y": (0, 209),
}
_TO_A_BANK = (-60, 200)


@cache
def domains(view: type) -> dict[str, Sequence[Any]]:
    """Each field's values, from its default outward."""
    found: dict[str, Sequence[Any]] = {}
    for field, default in vars(view()).items():
        if isinstance(default, str):
            found[field] = tuple(dict.fromkeys(_KINDS if field == "kind" else HEADINGS))
        else:
            low, high = _RANGES.get(field, _TO_A_BANK)
            found[field] = sorted(range(high, low - 1, -1), key=lambda value: abs(value - default))
    return found


@cache
def fixed_views(view: type) -> list[Any]:
    if view is not World:
        columns = [_column(view, field) for field in FIELDS[view]]
        return [view(*values) for values in zip(*columns, strict=True)]
    things = fixed_views(Thing)
    parts = enumerate(zip(fixed_views(Status), fixed_views(Walls), strict=True))
    return [World(me, walls, _ranked(things[8 * i : 8 * i + i % 8])) for i, (me, walls) in parts]


def _ranked(things: list[Thing]) -> tuple[Thing, ...]:
    def rank(one: Thing) -> int:
        return sum(other.kind == one.kind and other.distance < one.distance for other in things)

    return tuple(replace(thing, rank=rank(thing)) for thing in things)


def _column(view: type, field: str) -> list[Any]:
    stream = shake_128(f"{view.__name__}.{field}".encode()).digest(4 * _COUNT[view])
    draws = np.frombuffer(stream, "<u4").astype(np.int64)
    if field in ("kind", "heading"):
        names = _KINDS if field == "kind" else HEADINGS
        return [names[draw % len(names)] for draw in draws.tolist()]
    low, high = _RANGES.get(field, _TO_A_BANK)
    # Thresholds are mostly small, so most values are drawn from a range shrunk toward zero.
    shrink = np.array([1, 2, 4, 12])[draws % 4] if high > 1 and field not in ("x", "y") else 1
    low, high = -(-low // shrink), high // shrink
    values: list[int] = (low + draws // 4 % (high - low + 1)).tolist()
    return values


def lazy_view(view: type, fetch: Callable[[str], Any]) -> Any:
    """A view that fetches each field when it is first read."""
    made: Any = object.__new__(_LAZY[view])
    made.__dict__["_fetch"] = fetch
    return made


class _LazyField:
    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, view: Any, _: type) -> Any:
        value = view.__dict__[self._name] = view._fetch(self._name)
        return value


_LAZY = {
    view: type(view.__name__, (view,), {field: _LazyField() for field in fields})
    for view, fields in FIELDS.items()
}


def ask(question: Question, view: type, values: Values) -> tuple[Hashable, tuple[str, ...]]:
    """The answer, and the fields that were read for it, in order."""
    watched = lazy_view(view, values.__getitem__)
    return question(watched), tuple(watched.__dict__)[1:]


def explore(
    question: Question,
    view: type,
    starts: Iterable[Values],
    ranges: Mapping[str, Sequence[Any]],
    repeats: int = 1,
) -> Iterator[tuple[Values, Hashable]]:
    """Ask at each start. Then, wherever the answer or the fields read were new, vary each field
    read through its whole range. That passes a narrow conjunction's tests one at a time."""
    seen: Counter[Hashable] = Counter()
    bases: deque[tuple[Values, tuple[str, ...]]] = deque()

    def lines() -> Iterator[Values]:
        yield from starts
        while bases:
            base, fields = bases.popleft()
            yield from (base | {field: value} for field in fields for value in ranges[field])

    for values in lines():
        answer, fields = outcome = ask(question, view, values)
        seen[outcome] += 1
        if seen[outcome] <= repeats:
            bases.append((values, fields))
        yield values, answer
