"""Measures a scene's views, into rows of integers: the status, the walls, then each thing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rq_agent.actions import JOYSTICK
from rq_agent.perception.scene import (
    HEADINGS,
    KIND,
    LEFT,
    MAX_BOXES,
    RIGHT,
    UP,
    VX,
    VY,
    WALL,
    X0,
    X1,
    Y0,
    Y1,
    Boxes,
    Scene,
)
from rq_agent.relations.views import FIELDS, LOOKAHEAD, OPEN, Status, Thing, Walls, World
from rq_agent.support.compiled import inlined, kernel

type Rows = NDArray[np.int32]

STATUS_ROW, WALLS_ROW, FIRST_THING_ROW = range(3)
_COLUMNS = max(map(len, FIELDS.values()))
_JOYSTICK = np.array(JOYSTICK)
_KIND, _DX, _DY, _RANK = map(FIELDS[Thing].index, ("kind", "dx", "dy", "rank"))
_FIRST_LOOKAHEAD = FIELDS[Walls].index("left_12")


class Geometry:
    def __init__(self, frame: str, kinds: Sequence[str]) -> None:
        self.rows: Rows = np.zeros((FIRST_THING_ROW + MAX_BOXES, _COLUMNS), np.int32)
        self.count = 0  # of the rows in use
        self._turns = frame == "heading"
        self._names = {Thing: kinds, Status: HEADINGS}  # what each view's first field indexes

    def measure(self, scene: Scene) -> int:
        """Fill `rows`, and return how many there are: none while the agent is off screen."""
        self.count = _measure(self.rows, self._turns, *scene)
        return self.count

    def values(self, view: type, row: int) -> list[Any]:
        """A row's fields, as the view spells them."""
        values: list[Any] = self.rows[row, : len(FIELDS[view])].tolist()
        if view in self._names:
            values[0] = self._names[view][values[0]]
        return values

    def world(self, row_count: int) -> World:
        return World(
            Status(*self.values(Status, STATUS_ROW)),
            Walls(*self.values(Walls, WALLS_ROW)),
            tuple(Thing(*self.values(Thing, row)) for row in range(FIRST_THING_ROW, row_count)),
        )


@kernel
def _measure(
    rows: Rows, turns: bool, objects: Boxes, heading: int, fuel: int, cargo: int, last_action: int
) -> int:
    if len(objects) == 0:
        return 0
    facing = heading if turns else UP
    left, top, right, bottom = _turned_box(objects, 0, facing)
    vx, vy = _turned(objects[0, VX], objects[0, VY], facing)
    last_dx, last_dy = _turned(_JOYSTICK[last_action, 0], _JOYSTICK[last_action, 1], facing)
    status = (heading, vx, vy, right - left, bottom - top, fuel, cargo, last_dx, last_dy)
    _write(rows, STATUS_ROW, (*status, _JOYSTICK[last_action, 2], *_centroid(objects, 0)))

    walls = np.empty((len(objects), 4), np.int64)
    count, wall_count = FIRST_THING_ROW, 0
    for i in range(1, len(objects)):
        x0, y0, x1, y1 = _turned_box(objects, i, facing)
        if objects[i, KIND] == WALL:
            _write(walls, wall_count, (x0, y0, x1, y1))
            wall_count += 1
            continue
        dx, dy = int((x0 + x1 - left - right) / 2), int((y0 + y1 - top - bottom) / 2)
        own_vx, own_vy = _turned(objects[i, VX], objects[i, VY], facing)
        thing = (np.int64(objects[i, KIND]), dx, dy, own_vx - vx, own_vy - vy, own_vx, own_vy)
        _write(rows, count, (*thing, x1 - x0, y1 - y0, 0, *_centroid(objects, i)))
        count += 1
    _rank(rows, count)
    _write(rows, WALLS_ROW, _free_space(walls[:wall_count], left, top, right, bottom))
    for step, distance in enumerate(LOOKAHEAD):
        bank_left, bank_right = _channel(walls[:wall_count], left + right, top - distance)
        rows[WALLS_ROW, _FIRST_LOOKAHEAD + 2 * step] = min(left - bank_left, OPEN)
        rows[WALLS_ROW, _FIRST_LOOKAHEAD + 2 * step + 1] = min(bank_right - right, OPEN)
    return count


@inlined
def _turned(x: int, y: int, facing: int) -> tuple[int, int]:
    x, y = x + 0, y + 0  # widens int32, so that every value in a row has one type
    return (y, -x) if facing == RIGHT else (-y, x) if facing == LEFT else (x, y)


@inlined
def _turned_box(objects: Boxes, i: int, facing: int) -> tuple[int, int, int, int]:
    xa, ya = _turned(objects[i, X0], objects[i, Y0], facing)
    xb, yb = _turned(objects[i, X1], objects[i, Y1], facing)
    return min(xa, xb), min(ya, yb), max(xa, xb), max(ya, yb)


@inlined
def _centroid(objects: Boxes, i: int) -> tuple[int, int]:
    return (objects[i, X0] + objects[i, X1]) // 2, (objects[i, Y0] + objects[i, Y1]) // 2


@inlined
def _write(rows: NDArray[Any], row: int, values: tuple[Any, ...]) -> None:
    for column in range(len(values)):
        rows[row, column] = values[column]


@inlined
def _rank(rows: Rows, count: int) -> None:
    for i in range(FIRST_THING_ROW, count):
        distance = rows[i, _DX] ** 2 + rows[i, _DY] ** 2
        rank = 0
        for j in range(FIRST_THING_ROW, count):
            nearer = rows[j, _DX] ** 2 + rows[j, _DY] ** 2 < distance
            rank += nearer & (rows[j, _KIND] == rows[i, _KIND])
        rows[i, _RANK] = rank


@inlined
def _free_space(
    walls: NDArray[np.int64], left: int, top: int, right: int, bottom: int
) -> tuple[int, ...]:
    to_left = to_right = up = down = up_left = up_right = OPEN
    for i in range(len(walls)):
        x0, y0, x1, y1 = walls[i, 0], walls[i, 1], walls[i, 2], walls[i, 3]
        if x0 < left and x1 > right:
            y0, y1 = _pushed_out(y0, y1, top, bottom)
        elif y0 < top and y1 > bottom:
            x0, x1 = _pushed_out(x0, x1, left, right)
        if y0 < bottom and y1 > top:
            if x0 <= left:
                to_left = min(to_left, max(left - x1, 0))
            if x1 >= right:
                to_right = min(to_right, max(x0 - right, 0))
        if x0 < right and x1 > left:
            if y0 <= top:
                up = min(up, max(top - y1, 0))
            if y1 >= bottom:
                down = min(down, max(y0 - bottom, 0))
        up_left = min(up_left, _diagonal(left - x1, left - x0, top - y1, top - y0))
        up_right = min(up_right, _diagonal(x0 - right, x1 - right, top - y1, top - y0))
    return to_left, to_right, up, down, up_left, up_right


@inlined
def _pushed_out(start: int, end: int, low: int, high: int) -> tuple[int, int]:
    """A playfield's edge that the agent's box pokes over touches it on one side, not on all."""
    if end - start > 1 or end <= low or start >= high:
        return start, end
    return (low - 1, low) if start + end < low + high else (high, high + 1)


@inlined
def _diagonal(near_x: int, far_x: int, near_y: int, far_y: int) -> int:
    """The length of a 45° ray up to a box that spans these offsets."""
    steps = max(near_x, near_y, 0)
    return int(steps * 2**0.5) if steps < min(far_x, far_y) else OPEN


@inlined
def _channel(walls: NDArray[np.int64], doubled_x: int, y: int) -> tuple[int, int]:
    """The banks of the open water in row `y` that is nearest to x."""
    far = 4 * OPEN
    leftmost, rightmost, inside = far, -far, -1
    for i in range(len(walls)):
        if walls[i, 1] <= y < walls[i, 3]:
            leftmost, rightmost = min(leftmost, walls[i, 0]), max(rightmost, walls[i, 2])
            if 2 * walls[i, 0] < doubled_x < 2 * walls[i, 2]:
                inside = i
    if inside >= 0:
        x0, x1 = walls[inside, 0], walls[inside, 2]
        is_island = x0 > leftmost and x1 < rightmost
        if (x0 == leftmost and x1 == rightmost) or (is_island and doubled_x == x0 + x1):
            return x1, x0  # neither way round is nearer, so both banks are in the way
        goes_left = doubled_x < x0 + x1 if is_island else x1 == rightmost
        doubled_x = 2 * x0 if goes_left else 2 * x1
    bank_left, bank_right = -far, far
    for i in range(len(walls)):
        if walls[i, 1] <= y < walls[i, 3]:
            if 2 * walls[i, 2] <= doubled_x:
                bank_left = max(bank_left, walls[i, 2])
            elif 2 * walls[i, 0] >= doubled_x:
                bank_right = min(bank_right, walls[i, 0])
    return bank_left, bank_right
