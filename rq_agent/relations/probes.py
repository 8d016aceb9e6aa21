"""Views to try a relation on: a fixed sample, and lines through a view along one field.

Stored policies depend on the fixed views and the ranges: they must never change. Each field has its
own stream, so a new field leaves the others as they are.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np

from rq_agent.perception.scene import HEADINGS
from rq_agent.relations.views import FIELDS, LOOKAHEAD, Status, Thing, Walls, World
from rq_agent.support.seeds import draws

type Values = dict[str, Any]  # a view's fields
type Question = Callable[[Any], Hashable]  # about one view

_COUNT = {Thing: 12_000, Walls: 1_000, Status: 1_000}
_KINDS = ("obstacle", "trophy", "enemy_shot", "obstacle", "own_shot", "obstacle", "shield", "blip")
# Each field's usual lowest and highest value. Any other field is a distance to a bank.
_USUAL = {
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
# All that a game can give. A radar's blips lie furthest out, on either axis once a scene is turned.
_WHOLE = _USUAL | {
    **dict.fromkeys(["dx", "dy"], (-610, 610)),
    **dict.fromkeys(["vx", "vy", "own_vx", "own_vy"], (-210, 210)),
    **dict.fromkeys(["width", "height"], (1, 210)),
    **{f"{side}_{ahead}": (-210, 200) for side in ("left", "right") for ahead in LOOKAHEAD},
    "rank": (0, 99),
    "x": (-450, 610),
}


@cache
def domains(view: type, usual: bool = False) -> dict[str, Sequence[Any]]:
    """Each field's values, from its default outward: the whole range, or its usual part."""
    found: dict[str, Sequence[Any]] = {}
    for field, default in vars(view()).items():
        if isinstance(default, str):
            kinds = _KINDS if usual else (*_KINDS, "wreck")
            found[field] = tuple(dict.fromkeys(kinds if field == "kind" else HEADINGS))
        else:
            low, high = (_USUAL if usual else _WHOLE).get(field, _TO_A_BANK)
            found[field] = sorted(range(high, low - 1, -1), key=lambda value: abs(value - default))
    return found


@cache
def fixed_views(view: type) -> list[Any]:
    if view is not World:
        columns = [_column(view, field) for field in FIELDS[view]]
        return [view(*values) for values in zip(*columns, strict=True)]
    return _worlds(fixed_views)


@cache
def far_views(view: type) -> list[Any]:
    """The first fixed views, each with one field drawn from beyond its usual range."""
    if view is World:
        return _worlds(far_views)
    usual = domains(view, usual=True)
    beyond = {field: sorted({*all_} - {*usual[field]}) for field, all_ in domains(view).items()}
    fields = cycle(field for field, values in beyond.items() if values)
    count = _COUNT[view] // 2
    moved = zip(
        fixed_views(view), fields, draws(f"far {view.__name__}", count).tolist(), strict=False
    )
    return [view(**vars(one) | {f: beyond[f][draw % len(beyond[f])]}) for one, f, draw in moved]


def _worlds(views: Callable[[type], list[Any]]) -> list[World]:
    things = views(Thing)
    parts = enumerate(zip(views(Status), views(Walls), strict=True))
    return [World(me, walls, _ranked(things[8 * i : 8 * i + i % 8])) for i, (me, walls) in parts]


def _ranked(things: list[Thing]) -> tuple[Thing, ...]:
    def rank(one: Thing) -> int:
        return sum(other.kind == one.kind and other.distance < one.distance for other in things)

    return tuple(replace(thing, rank=rank(thing)) for thing in things)


def _column(view: type, field: str) -> list[Any]:
    drawn = draws(f"{view.__name__}.{field}", _COUNT[view])
    if field in ("kind", "heading"):
        names = _KINDS if field == "kind" else HEADINGS
        return [names[draw % len(names)] for draw in drawn.tolist()]
    low, high = _USUAL.get(field, _TO_A_BANK)
    # Thresholds are mostly small, so most values are drawn from a range shrunk toward zero.
    shrink = np.array([1, 2, 4, 12])[drawn % 4] if high > 1 and field not in ("x", "y") else 1
    low, high = -(-low // shrink), high // shrink
    values: list[int] = (low + drawn // 4 % (high - low + 1)).tolist()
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
