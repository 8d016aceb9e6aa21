"""From any detector's boxes to a scene: motion, heading, whose shot it is, flicker and gauges."""

import numpy as np
from numpy.typing import NDArray

from rq_agent.compiled import inlined, kernel
from rq_agent.detectors import Detector
from rq_agent.games import Game
from rq_agent.games.description import Gauge
from rq_agent.scene import (
    AGENT,
    ENEMY_SHOT,
    KIND,
    KINDS,
    LEFT,
    MAX_BOXES,
    OWN_SHOT,
    RIGHT,
    SHOT,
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
    Screen,
)

Table = NDArray[np.int32]

_FASTEST = 24  # pixels a decision; an object further than this from all earlier ones is new
_FLICKER_REACH = 6  # pixels that an object may move between two frames
_MUZZLE = 24  # a new shot this near the agent is its own
_NOTHING = np.zeros((0, 7), np.int32)
_IS_BACKGROUND, _IS_FUEL, _IS_CARGO = 1, 2, 4


class Tracker:
    def __init__(self, game: Game, detector: Detector) -> None:
        self.kinds = tuple(dict.fromkeys(KINDS + tuple(detector.kinds)))
        self._detector = detector
        self._flickers = game.flickers
        self._kind_of = np.array([self.kinds.index(kind) for kind in detector.kinds], np.int32)
        self._first_heading = UP if game.heading == "up" else RIGHT
        self._roles = np.zeros(256, np.int32)
        self._roles[list(game.background)] = _IS_BACKGROUND
        self._gauges = np.array(
            [self._gauge(game.fuel, _IS_FUEL), self._gauge(game.cargo, _IS_CARGO)]
        )
        self.reset()

    def reset(self) -> None:
        self.scene = Scene(_NOTHING, self._first_heading)

    def see(self, screen: Screen, earlier_screen: Screen, last_action: int) -> Scene:
        boxes = self._detector(screen)
        earlier = self._detector(earlier_screen) if self._flickers else _NOTHING
        before, heading = self.scene[:2]
        objects, heading, fuel, cargo = _track(
            boxes, earlier, before, heading, screen, self._kind_of, self._roles, self._gauges
        )
        self.scene = Scene(objects, heading, fuel, cargo, last_action)
        return self.scene

    def _gauge(self, gauge: Gauge | None, role: int) -> tuple[int, int, int]:
        if gauge is None:
            return 0, 0, 0
        self._roles[list(gauge.colours)] |= role
        return gauge.row, gauge.empty, gauge.full


@kernel
def _track(
    boxes: Boxes,
    earlier: Boxes,
    before: Boxes,
    heading: int,
    screen: Screen,
    kind_of: Table,
    roles: Table,
    gauges: Table,
) -> tuple[Boxes, int, int, int]:
    objects = _gather(boxes, earlier, kind_of)
    if len(objects):
        if heading != UP:
            heading = _facing(screen, roles, objects, heading)
        for i in range(len(objects)):
            if objects[i, KIND] != WALL:
                _follow(objects, i, before, heading)
    fuel = _read_gauge(screen, roles, _IS_FUEL, gauges, 0, 100)
    return objects, heading, fuel, _read_gauge(screen, roles, _IS_CARGO, gauges, 1, 0)


@inlined
def _gather(boxes: Boxes, earlier: Boxes, kind_of: Table) -> Boxes:
    """This frame's objects and those that only the earlier frame drew, the agent first."""
    objects = np.zeros((min(1 + len(boxes) + len(earlier), MAX_BOXES), 7), np.int32)
    count, has_agent = 1, False
    for i in range(len(boxes) + len(earlier)):
        source, row = (boxes, i) if i < len(boxes) else (earlier, i - len(boxes))
        kind = kind_of[source[row, KIND]]
        if kind == AGENT:
            if has_agent:
                continue
            place, has_agent = 0, True
        elif count == MAX_BOXES or (
            i >= len(boxes) and (kind == WALL or _drawn_again(earlier, row, boxes))
        ):
            continue
        else:
            place, count = count, count + 1
        objects[place, KIND] = kind
        for column in range(X0, Y1 + 1):
            objects[place, column] = source[row, column]
    return objects[: count if has_agent else 0]


@inlined
def _drawn_again(earlier: Boxes, row: int, boxes: Boxes) -> bool:
    again = False
    for i in range(len(boxes)):
        gap_x = max(boxes[i, X0] - earlier[row, X1], earlier[row, X0] - boxes[i, X1])
        gap_y = max(boxes[i, Y0] - earlier[row, Y1], earlier[row, Y0] - boxes[i, Y1])
        again |= boxes[i, KIND] == earlier[row, KIND] and max(gap_x, gap_y) < _FLICKER_REACH
    return again


@inlined
def _facing(screen: Screen, roles: Table, objects: Boxes, heading: int) -> int:
    """A helicopter or submarine faces the side where most of its pixels are."""
    x0, x1 = objects[0, X0], objects[0, X1]
    moment = 0
    for y in range(objects[0, Y0], objects[0, Y1]):
        for x in range(x0, x1):
            moment += (2 * x + 1 - x0 - x1) * (1 - (roles[screen[y, x]] & _IS_BACKGROUND))
    return heading if moment == 0 else RIGHT if moment > 0 else LEFT


@inlined
def _follow(objects: Boxes, i: int, before: Boxes, heading: int) -> None:
    """Take object `i` to be the nearest of its kind a decision ago, and set its motion."""
    kind = objects[i, KIND]
    nearest, was = 2 * _FASTEST + 1, -1
    for j in range(len(before)):
        if before[j, KIND] == kind or (kind == SHOT and before[j, KIND] in (OWN_SHOT, ENEMY_SHOT)):
            dx, dy = _doubled_offset(objects, i, before, j)
            if abs(dx) + abs(dy) < nearest:
                nearest, was = abs(dx) + abs(dy), before[j, KIND]
                objects[i, VX], objects[i, VY] = int(dx / 2), int(dy / 2)
    if kind == SHOT:
        vx, vy = objects[i, VX], objects[i, VY]
        forward = -vy if heading == UP else vx if heading == RIGHT else -vx
        dx, dy = _doubled_offset(objects, i, objects, 0)
        at_muzzle = was < 0 and abs(dx) + abs(dy) < 2 * _MUZZLE
        own = forward > 0 or (forward == 0 and (was == OWN_SHOT or at_muzzle))
        objects[i, KIND] = OWN_SHOT if own else ENEMY_SHOT


@inlined
def _doubled_offset(these: Boxes, i: int, those: Boxes, j: int) -> tuple[int, int]:
    """Between two centres. Doubling keeps half pixels whole."""
    return (
        these[i, X0] + these[i, X1] - those[j, X0] - those[j, X1],
        these[i, Y0] + these[i, Y1] - those[j, Y0] - those[j, Y1],
    )


@inlined
def _read_gauge(
    screen: Screen, roles: Table, role: int, gauges: Table, which: int, without: int
) -> int:
    row, empty, full = gauges[which]
    if empty >= full:
        return without
    x = full
    while x > empty and not roles[screen[row, x - 1]] & role:
        x -= 1
    return int(100 * (x - empty) // (full - empty))
