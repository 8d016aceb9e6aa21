"""Sets up a scene from a sketch of it, so that a failure is shown on boxes that could exist.

A sketch is a World. Only what places a box is used: a thing's vx, vy, rank, x and y follow from the
rest, and Geometry measures them as it does in play.
"""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np

from rq_agent.actions import JOYSTICK, ON_SCREEN
from rq_agent.perception.scene import AGENT, HEADINGS, LEFT, UP, VX, VY, WALL, X0, X1, Y0, Y1, Scene
from rq_agent.relations.geometry import Geometry
from rq_agent.relations.views import LOOKAHEAD, OPEN, Status, Thing, Walls, World

_THICK = 3  # a wall's pixels


class Stage:
    def __init__(self, frame: str, kinds: Sequence[str]) -> None:
        self.kinds, self._frame = kinds, frame
        self._geometry = Geometry(frame, kinds)

    def seen(self, scene: Scene) -> World:
        return self._geometry.world(self._geometry.measure(scene))

    def scene(self, sketch: World) -> Scene:
        me = sketch.status
        rows = [(AGENT, 0, 0, me.width, me.height, me.vx, me.vy)]
        for thing in sketch.things:
            x, y = _edge(thing.dx, me.width, thing.width), _edge(thing.dy, me.height, thing.height)
            box = x, y, x + thing.width, y + thing.height
            rows.append((self.kinds.index(thing.kind), *box, thing.own_vx, thing.own_vy))
        rows += ((WALL, *box, 0, 0) for box in _walls(sketch.walls, me.width, me.height))
        objects, heading = np.array(rows, np.int32), HEADINGS.index(me.heading)
        facing = heading if self._frame == "heading" else UP
        xs, ys = [X0, X1, VX], [Y0, Y1, VY]
        if facing != UP:
            sign = 1 if facing == LEFT else -1
            objects[:, xs], objects[:, ys] = sign * objects[:, ys], -sign * objects[:, xs]
        for edges, centre in (xs[:2], me.x), (ys[:2], me.y):
            objects[:, edges] = np.sort(objects[:, edges]) + centre - objects[0, edges].sum() // 2
        action = ON_SCREEN[facing][JOYSTICK.index((me.last_dx, me.last_dy, me.last_fire))]
        return Scene(objects, heading, me.fuel, me.cargo, action)


def sketch_of(view: Any) -> World:
    """A scene in which the agent has this view."""
    if isinstance(view, Thing):
        motion = {"vx": view.own_vx - view.vx, "vy": view.own_vy - view.vy}
        me = Status("up", x=view.x - view.dx, y=view.y - view.dy, **motion)
        return World(me, things=(view, *[Thing(view.kind)] * view.rank))
    if isinstance(view, World):
        return view
    return World(walls=view) if isinstance(view, Walls) else World(view)


def _edge(offset: int, agent: int, size: int) -> int:
    """Where a box starts. A half pixel left over goes outward, since offsets round inward."""
    doubled = 2 * offset + agent - size
    return doubled // 2 if offset < 0 else -(-doubled // 2)


def _walls(free: Walls, width: int, height: int) -> Iterator[tuple[int, int, int, int]]:
    if free.up < OPEN:
        yield 0, -free.up - _THICK, width, -free.up
    if free.down < OPEN:
        yield 0, height + free.down, width, height + free.down + _THICK
    for side, other in ("left", "right"), ("right", "left"):
        pieces = [(getattr(free, side), 0, height)] * (getattr(free, side) < OPEN)
        if (diagonal := getattr(free, f"up_{side}")) < OPEN:
            steps = ceil(diagonal / 2**0.5)
            pieces.append((steps, -steps - _THICK, -steps))
        for ahead in LOOKAHEAD:
            gap, opposite = (getattr(free, f"{each}_{ahead}") for each in (side, other))
            if gap < OPEN or opposite < 0:  # a lone bank that is in the way has no side
                pieces.append((gap, -ahead, 1 - ahead))
        for gap, top, bottom in pieces:
            x0, x1 = min(-gap, 0) - _THICK, -gap
            yield (x0, top, x1, bottom) if side == "left" else (width - x1, top, width - x0, bottom)
