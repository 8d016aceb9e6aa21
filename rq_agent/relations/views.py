"""What a relation can look at. Each view is a handful of small integers.

Offsets and motion are in pixels and pixels a decision, x growing rightward and y downward. In a
set whose frame is "heading" the scene is first turned until the agent faces up, so that negative
`dy` is ahead in every game.
"""

from dataclasses import dataclass, fields
from math import hypot
from typing import Any

OPEN = 200  # the free space reported where no wall is in the way
LOOKAHEAD = (12, 24, 40, 60)


@dataclass(frozen=True)
class Thing:
    """One object other than a wall, as the agent sees it."""

    kind: str = "obstacle"
    dx: int = 0  # from the agent's centroid to this one's, half pixels rounded toward zero
    dy: int = 0
    vx: int = 0  # how dx changes
    vy: int = 0
    own_vx: int = 0  # its motion across the screen, whatever the agent does
    own_vy: int = 0
    width: int = 8
    height: int = 8
    rank: int = 0  # how many of its kind are strictly nearer
    x: int = 80  # its centroid on the screen, in either frame
    y: int = 100

    @property
    def distance(self) -> float:
        return hypot(self.dx, self.dy)


@dataclass(frozen=True)
class Walls:
    """Free pixels between the agent's box and the walls."""

    left: int = OPEN
    right: int = OPEN
    up: int = OPEN
    down: int = OPEN
    up_left: int = OPEN  # along the diagonal from the box's corner
    up_right: int = OPEN
    # To each bank of the nearest channel, that many pixels up. Negative if the bank is in the way.
    left_12: int = OPEN
    right_12: int = OPEN
    left_24: int = OPEN
    right_24: int = OPEN
    left_40: int = OPEN
    right_40: int = OPEN
    left_60: int = OPEN
    right_60: int = OPEN


@dataclass(frozen=True)
class Status:
    """The agent itself."""

    heading: str = "up"  # on the screen: up, left or right
    vx: int = 0
    vy: int = 0
    width: int = 8
    height: int = 8
    fuel: int = 100  # percent of fuel or oxygen
    cargo: int = 0  # percent of a full load
    last_dx: int = 0  # the last action: -1, 0 or 1 on each axis, and whether it fired
    last_dy: int = 0
    last_fire: int = 0
    x: int = 80  # its centroid on the screen, in either frame
    y: int = 100


@dataclass(frozen=True)
class World:
    """The whole scene. A relation over it cannot be cached, so it runs at plain Python's speed."""

    status: Status = Status()
    walls: Walls = Walls()
    things: tuple[Thing, ...] = ()  # in no particular order


View = Thing | Walls | Status | World
FIELDS: dict[type, tuple[str, ...]] = {
    view: tuple(field.name for field in fields(view)) for view in (Thing, Walls, Status)
}


def spell(view: object) -> str:
    """A view as Python, without the fields that have their defaults."""
    if isinstance(view, tuple):
        return f"({', '.join(map(spell, view))}{',' * (len(view) == 1)})"
    if not isinstance(view, View):
        return repr(view)
    values = ((field, getattr(view, field.name)) for field in fields(view))
    given = (f"{field.name}={spell(value)}" for field, value in values if value != field.default)
    return f"{type(view).__name__}({', '.join(given)})"


def views_in(world: World, view: Any) -> tuple[Any, ...]:
    parts = {Thing: world.things, Walls: (world.walls,), Status: (world.status,), World: (world,)}
    return parts[view]
