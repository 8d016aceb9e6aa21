"""From any detector's boxes to a scene: motion, heading, whose shot it is, flicker and gauges."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rq_agent.perception.detectors import Detector
from rq_agent.perception.detectors.fast import FastDetector
from rq_agent.perception.games import Game
from rq_agent.perception.scene import (
    AGENT,
    ENEMY_SHOT,
    KIND,
    KINDS,
    LEFT,
    MAX_BOXES,
    OBSTACLE,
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
from rq_agent.support.compiled import borrowing, inlined, kernel

type Table = NDArray[np.int32]

_REACH, _OWN_SHOT_REACH = 24, 64  # pixels from where it was expected; beyond, an object is new
_FLICKER_REACH = 2  # boxes this near in two frames running are one object
_MUZZLE_AHEAD, _MUZZLE_ACROSS = 36, 10  # a new shot this near the agent is its own
_NEARLY_EMPTY = 20  # percent; a gauge that goes blank from higher up is blinking
_BLIP_SIZE = 8
_NOTHING = np.zeros((0, 7), np.int32)

# A game, as rows of one table, since each argument of a kernel costs time.
_KIND_OF, _ROLES, _FIELD, _FUEL, _CARGO, _RADAR = range(6)
_MARCHES = Y1 + 1  # a column of the field's row
_OF_AGENT = 0  # a colour's roles have this bit, and the bit of each instrument's row


class Tracker:
    def __init__(self, game: Game, detector: Detector, frozen: bool = False) -> None:
        self.kinds = tuple(dict.fromkeys([*KINDS, *detector.kinds, *["blip"] * bool(game.radar)]))
        if isinstance(detector, FastDetector):  # a fitted one has learned the agent's colours
            game = detector.game
        self.game, self._detector = game, detector
        # A detector that learns has both of these.
        self.arrays: Mapping[str, NDArray[Any]] = getattr(detector, "arrays", {})
        self._learn = getattr(detector, "learn", None) if self.arrays and not frozen else None
        self._table = _tabulate(game, detector.kinds, self.kinds)
        self.reset()

    def reset(self) -> None:
        self.scene = Scene(_NOTHING, UP if self.game.heading == "up" else RIGHT)
        self._grace = 0

    def see(self, screen: Screen, earlier_screen: Screen, last_action: int) -> Scene:
        if self._learn:
            self._learn(screen, last_action)
        boxes = self._detector(screen)
        earlier = self._detector(earlier_screen) if self.game.flickers else _NOTHING
        objects, heading, fuel, cargo = _track(screen, boxes, earlier, self._table, *self.scene[:4])
        if len(objects):
            self._grace = self.game.blinks
        elif self._grace and all(self._detector.kinds[k] != "wreck" for k in boxes[:, KIND]):
            objects, self._grace = self.scene.objects, self._grace - 1
        else:
            self._grace = 0
        self.scene = Scene(objects, heading, fuel, cargo, last_action)
        return self.scene


def _tabulate(game: Game, found: tuple[str, ...], kinds: tuple[str, ...]) -> Table:
    table = np.zeros((6, max(256, len(found))), np.int32)
    table[_KIND_OF, : len(found)] = [kinds.index(kind) for kind in found]
    table[_FIELD, X0 : Y1 + 1] = game.playfield
    table[_FIELD, _MARCHES] = game.marches
    for sprite in game.sprites:
        table[_ROLES, list(sprite.colours)] |= (sprite.kind == "agent") << _OF_AGENT
    for row, gauge in (_FUEL, game.fuel), (_CARGO, game.cargo):
        if gauge:
            table[_ROLES, list(gauge.colours)] |= 1 << row
            table[row, :3] = gauge.row, gauge.empty, gauge.full
    if radar := game.radar:
        table[_ROLES, list(radar.colours)] |= 1 << _RADAR
        table[_RADAR, :10] = kinds.index("blip"), radar.lane, *radar.box, *radar.world
    return table


@kernel
def _track(
    screen: Screen,
    boxes: Boxes,
    earlier: Boxes,
    game: Table,
    before: Boxes,
    heading: int,
    fuel: int,
    cargo: int,
) -> tuple[Boxes, int, int, int]:
    objects = np.empty((MAX_BOXES, 7), np.int32)
    count = _gather(objects, boxes, earlier, game)
    if count:
        if heading != UP:
            heading = _facing(screen, game, objects, heading)
        _follow(objects, count, before, heading, game, np.empty((3, MAX_BOXES), np.int32))
        count = _read_radar(screen, game, objects, count)
    fuel = _read_gauge(screen, game, _FUEL, fuel, len(before) > 0)
    cargo = _read_gauge(screen, game, _CARGO, cargo, len(before) > 0)
    return objects[:count].copy(), heading, fuel, cargo


@borrowing
def _gather(objects: Boxes, boxes: Boxes, earlier: Boxes, game: Table) -> int:
    """This frame's objects and those that only the earlier frame drew, the agent first."""
    count, has_agent = 1, False
    for i in range(len(boxes) + len(earlier)):
        now, row = i < len(boxes), i - len(boxes)
        kind = game[_KIND_OF, boxes[i, KIND] if now else earlier[row, KIND]]
        if kind == AGENT:
            if has_agent:
                continue
            place, has_agent = 0, True
        elif count < MAX_BOXES and (now or not (kind == WALL or _drawn_again(earlier, row, boxes))):
            place, count = count, count + 1
        else:
            continue
        objects[place, KIND], objects[place, VX], objects[place, VY] = kind, 0, 0
        for column in range(X0, Y1 + 1):
            objects[place, column] = boxes[i, column] if now else earlier[row, column]
    return count if has_agent else 0


@inlined
def _drawn_again(earlier: Boxes, row: int, boxes: Boxes) -> bool:
    again = False
    for i in range(len(boxes)):
        gap_x = max(boxes[i, X0] - earlier[row, X1], earlier[row, X0] - boxes[i, X1])
        gap_y = max(boxes[i, Y0] - earlier[row, Y1], earlier[row, Y0] - boxes[i, Y1])
        again |= boxes[i, KIND] == earlier[row, KIND] and max(gap_x, gap_y) < _FLICKER_REACH
    return again


@borrowing
def _facing(screen: Screen, game: Table, objects: Boxes, heading: int) -> int:
    """A helicopter or submarine faces the side where most of its pixels are."""
    x0, x1 = objects[0, X0], objects[0, X1]
    moment = 0
    for y in range(objects[0, Y0], objects[0, Y1]):
        pixels = 0
        for x in range(x0, x1):
            drawn = game[_ROLES, screen[y, x]] >> _OF_AGENT & 1
            pixels, moment = pixels + drawn, moment + drawn * (2 * x + 1 - x0 - x1)
        if not pixels:  # it is partly hidden, and the rest may mislead
            return heading
    return heading if moment == 0 else RIGHT if moment > 0 else LEFT


@borrowing
def _follow(
    objects: Boxes, count: int, before: Boxes, heading: int, game: Table, scratch: Table
) -> None:
    """Pair objects with those of a decision ago, where each is the other's best match."""
    origins, errors, claims = scratch[0], scratch[1], scratch[2]
    claims[: len(before)] = 2 * _OWN_SHOT_REACH
    for i in range(count):
        kind, origins[i], errors[i] = objects[i, KIND], -1, 2 * _OWN_SHOT_REACH
        for j in range(0 if kind == WALL else len(before)):
            was = before[j, KIND]
            if was == kind or (kind == SHOT and was in (OWN_SHOT, ENEMY_SHOT)):
                error = _mismatch(objects, i, before, j, heading)
                claims[j] = min(claims[j], error)
                if error < errors[i] and error < 2 * (
                    _OWN_SHOT_REACH if was == OWN_SHOT else _REACH
                ):
                    origins[i], errors[i] = j, error
    for i in range(count):
        j, was = origins[i], -1
        if j >= 0 and claims[j] == errors[i]:
            was = before[j, KIND]
            objects[i, VX] = _motion(objects, i, before, j, game, X0, X1, VX)
            objects[i, VY] = _motion(objects, i, before, j, game, Y0, Y1, VY)
            if game[_FIELD, _MARCHES] and was == OBSTACLE and objects[i, VX] == 0:
                objects[i, VX] = before[j, VX]
        if objects[i, KIND] == SHOT:
            objects[i, KIND] = OWN_SHOT if _is_own(objects, i, was, heading) else ENEMY_SHOT


@inlined
def _mismatch(objects: Boxes, i: int, before: Boxes, j: int, heading: int) -> int:
    """How far object `i` is from where object `j` was going, in half pixels."""
    was = before[j, KIND]
    dx, dy = _doubled_offset(objects, i, before, j)
    off_x, off_y = abs(dx - 2 * before[j, VX]), abs(dy - 2 * before[j, VY])
    if heading != UP:  # these games scroll sideways, and fast
        off_x //= 2
    if was not in (OWN_SHOT, ENEMY_SHOT):
        return int(off_x + off_y)
    # Shots keep to their line, and never turn back. That tells apart the shots of one burst.
    if heading == UP:
        onward = dy < 0 if was == OWN_SHOT else dy > 0
        error = 3 * off_x + off_y
    else:
        onward = was == ENEMY_SHOT or dx * _doubled_offset(before, j, before, 0)[0] > 0
        error = off_x + (3 if was == OWN_SHOT else 1) * off_y
    if not onward:  # but a guess at whose shot it is may have been wrong
        error += _REACH if objects[i, KIND] == SHOT and abs(dy) < _REACH else 2 * _OWN_SHOT_REACH
    return int(error)


@inlined
def _motion(
    objects: Boxes, i: int, before: Boxes, j: int, game: Table, low: int, high: int, speed: int
) -> int:
    """On one axis. Where two edges disagree the sprite changed shape, and keeps its pace."""
    one, other = objects[i, low] - before[j, low], objects[i, high] - before[j, high]
    if min(objects[i, low], before[j, low]) <= game[_FIELD, low]:  # cut by the playfield's edge
        one = other
    elif max(objects[i, high], before[j, high]) >= game[_FIELD, high]:
        other = one
    return int(min(max(before[j, speed], min(one, other)), max(one, other)))


@inlined
def _is_own(objects: Boxes, i: int, was: int, heading: int) -> bool:
    dx, dy = _doubled_offset(objects, i, objects, 0)
    side = 1 if heading == RIGHT else -1
    ahead, across = (-dy, dx) if heading == UP else (side * dx, dy)
    forward = -objects[i, VY] if heading == UP else side * objects[i, VX]
    if was < 0:
        return 0 <= ahead < 2 * _MUZZLE_AHEAD and abs(across) < 2 * _MUZZLE_ACROSS
    return bool(forward > 0 or (forward == 0 and was == OWN_SHOT))


@inlined
def _doubled_offset(these: Boxes, i: int, those: Boxes, j: int) -> tuple[int, int]:
    """Between two centres. Doubling keeps half pixels whole."""
    return (
        these[i, X0] + these[i, X1] - those[j, X0] - those[j, X1],
        these[i, Y0] + these[i, Y1] - those[j, Y0] - those[j, Y1],
    )


@borrowing
def _read_radar(screen: Screen, game: Table, objects: Boxes, count: int) -> int:
    """Add a blip for each enemy on the radar that is off screen, the nearer way round."""
    kind, lane, left, top, right, bottom, west, north, east, south = game[_RADAR, :10]
    first = (game[_FIELD, X0] + game[_FIELD, X1] - (east - west)) // 2
    for row in range(top, bottom, max(lane, 1)):
        y = north + (2 * (row - top) + lane) * (south - north) // (2 * (bottom - top))
        length = 0
        for end in range(left, right + 1):
            if end < right and game[_ROLES, screen[row, end]] >> _RADAR & 1:
                length += 1
            elif length:
                x = west + (2 * (end - left) - length) * (east - west) // (2 * (right - left))
                x, length = first + (x - first) % (east - west), 0
                if count < MAX_BOXES and not game[_FIELD, X0] <= x < game[_FIELD, X1]:
                    half = _BLIP_SIZE // 2
                    objects[count, KIND], objects[count, VX], objects[count, VY] = kind, 0, 0
                    objects[count, X0], objects[count, X1] = x - half, x + half
                    objects[count, Y0], objects[count, Y1] = y - half, y + half
                    count += 1
    return count


@inlined
def _read_gauge(screen: Screen, game: Table, gauge: int, last: int, in_play: bool) -> int:
    row, empty, full = game[gauge, 0], game[gauge, 1], game[gauge, 2]
    x = full
    while x > empty and not game[_ROLES, screen[row, x - 1]] >> gauge & 1:
        x -= 1
    if full == 0 or (x == empty and in_play and last > _NEARLY_EMPTY):
        return last
    return int(100 * (x - empty) // (full - empty))
