"""Makes a failing scene smaller, until no object can go and no number can get plainer."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

from rq_agent.relations import World
from rq_agent.relations.probes import domains


def shrink(sketch: World, fails: Callable[[World], object]) -> World:
    while smaller := next(filter(fails, _smaller(sketch)), None):
        sketch = smaller
    return sketch


def _smaller(sketch: World) -> Iterator[World]:
    things = sketch.things
    for i in range(len(things)):
        yield replace(sketch, things=things[:i] + things[i + 1 :])
    if (me := sketch.status).vx or me.vy:  # the same motion, seen from an agent that stands still
        moving = (replace(t, own_vx=t.own_vx - me.vx, own_vy=t.own_vy - me.vy) for t in things)
        yield World(replace(me, vx=0, vy=0), sketch.walls, tuple(moving))
    for plainer in _defaults, _nearer:
        yield from (replace(sketch, status=status) for status in plainer(sketch.status))
        yield from (replace(sketch, walls=walls) for walls in plainer(sketch.walls))
        for i, thing in enumerate(things):
            for other in plainer(thing):
                yield replace(sketch, things=(*things[:i], other, *things[i + 1 :]))
    # Ties between things survive only if all move together.
    if (far := max((max(abs(t.dx), abs(t.dy)) for t in things), default=0)) > 1:
        for size in range(1, far):
            scaled = (
                replace(t, dx=int(t.dx * size / far), dy=int(t.dy * size / far)) for t in things
            )
            yield replace(sketch, things=tuple(scaled))


def _defaults(view: Any) -> Iterator[Any]:
    """With all its fields at their defaults, or two of them, or one."""
    defaults = vars(type(view)())
    changed = [field for field, value in defaults.items() if getattr(view, field) != value]
    for count in sorted({len(changed), 2, 1} - {0}, reverse=True):
        for fields in combinations(changed, count):
            yield replace(view, **{field: defaults[field] for field in fields})


def _nearer(view: Any) -> Iterator[Any]:
    kind: type = type(view)
    for field, values in domains(kind).items():
        now, plainer = getattr(view, field), list(values)
        for value in plainer[: plainer.index(now) if now in plainer else None]:
            yield replace(view, **{field: value})
