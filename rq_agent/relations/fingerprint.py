"""What each relation answers on fixed views, so that a policy notices a changed definition.

Stored policies depend on these views: they must never change. Each field has its own stream, so a
new field leaves the others as they are.
"""

from functools import cache
from hashlib import sha256, shake_128
from typing import Any

import numpy as np

from rq_agent.relations.relation import Relation
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import FIELDS, Status, Thing, View, Walls, World

_COUNT = {Thing: 12_000, Walls: 1_000, Status: 1_000}
_KINDS = ("obstacle", "trophy", "enemy_shot", "obstacle", "own_shot", "obstacle", "shield", "blip")
# Each field's lowest and highest value. Any other field is a distance to a wall.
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


@cache
def fingerprints(relations: RelationSet) -> dict[str, str]:
    return {relation.name: _fingerprint(relation) for relation in relations.relations}


def _fingerprint(relation: Relation) -> str:
    answers = [relation(view) for view in _fixed_views(relation.view)]
    return sha256(repr(answers).encode()).hexdigest()[:16]


@cache
def _fixed_views(view: type) -> list[View]:
    if view is not World:
        columns = [_column(view, field) for field in FIELDS[view]]
        return [view(*values) for values in zip(*columns, strict=True)]
    things: list[Any] = _fixed_views(Thing)
    parts: Any = enumerate(zip(_fixed_views(Status), _fixed_views(Walls), strict=True))
    return [World(me, walls, tuple(things[8 * i : 8 * i + i % 8])) for i, (me, walls) in parts]


def _column(view: type, field: str) -> list[Any]:
    stream = shake_128(f"{view.__name__}.{field}".encode()).digest(4 * _COUNT[view])
    draws = np.frombuffer(stream, "<u4").astype(np.int64)
    if field in ("kind", "heading"):
        names = _KINDS if field == "kind" else ("up", "left", "right")
        return [names[draw % len(names)] for draw in draws.tolist()]
    low, high = _RANGES.get(field, (-60, 200))
    # Thresholds are mostly small, so most values are drawn from a range shrunk toward zero.
    shrink = np.array([1, 2, 4, 12])[draws % 4] if high > 1 and field not in ("x", "y") else 1
    low, high = -(-low // shrink), high // shrink
    values: list[int] = (low + draws // 4 % (high - low + 1)).tolist()
    return values
