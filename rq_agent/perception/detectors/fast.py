"""The fast detector: blobs of a game's colours, told apart by colour and size."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from rq_agent.perception.detectors.rows import colour_changes, same_rows
from rq_agent.perception.games.description import Colours, Game
from rq_agent.perception.scene import HEIGHT, KIND, MAX_BOXES, WIDTH, X0, X1, Y0, Y1, Boxes, Screen
from rq_agent.support.compiled import borrowing, inlined, kernel

type Table = NDArray[np.int32]

# What each colour is. Sprites that share a colour form a layer, and a blob stays within one layer.
_LAYER, _EVIDENCE, _GAP_X, _GAP_Y = range(4)  # evidence has a bit for each sprite with the colour
_BACKGROUND, _LAND, _IGNORED = -1, -2, -3
_BLOB_LAYER, _BLOB_EVIDENCE, _BLOB_SOLID = 0, 5, 6  # a blob's other columns are a box's
_SCENERY_WIDTH = 16  # land goes on behind a house or a tree
_NARROWEST_LAND = 4  # the console draws no finer scenery; anything less is debris
_WALL_KIND = 0
_MAX_BLOBS = 8 * MAX_BOXES  # a ragged sprite starts as several blobs, which merge lower down


class FastDetector:
    def __init__(self, game: Game, ignored: Colours = ()) -> None:
        self.game = game
        self.kinds = tuple(dict.fromkeys(["wall", *(sprite.kind for sprite in game.sprites)]))
        sprites = [
            (self.kinds.index(s.kind), *s.width, *s.height, *s.rows, s.solid, *s.size)
            for s in game.sprites
        ]
        reach = max((sprite.gap[1] for sprite in game.sprites), default=0)
        self._colours = _colour_table(game, ignored)
        self._sprites = np.array(sprites, np.int32, ndmin=2)
        self._field = np.array([*game.playfield, reach, not game.land], np.int32)

    def __call__(self, screen: Screen) -> Boxes:
        if screen.shape != (HEIGHT, WIDTH):
            raise ValueError(f"A screen is {HEIGHT} × {WIDTH} palette indices, not {screen.shape}.")
        return _detect(screen, self._colours, self._sprites, self._field)


def _colour_table(game: Game, ignored: Colours) -> Table:
    table = np.zeros((256, 4), np.int32)
    table[:, _LAYER] = _IGNORED
    named = {*game.background, *game.land, *ignored}
    named.update(*(sprite.colours + sprite.trim for sprite in game.sprites))
    for number, sprite in enumerate(game.sprites):
        colours = list(sprite.colours or set(range(256)) - named)
        layer = np.isin(np.arange(256), [*colours, *sprite.trim])
        layer |= np.isin(table[:, _LAYER], table[layer, _LAYER]) & (table[:, _LAYER] != _IGNORED)
        table[layer, _LAYER] = number
        table[layer, _GAP_X:] = np.maximum(sprite.gap, table[layer, _GAP_X:].max(axis=0))
        table[colours, _EVIDENCE] |= 1 << number
    table[list(game.background), _LAYER] = _BACKGROUND
    table[list(game.land), _LAYER] = _LAND
    return table


@kernel
def _detect(screen: Screen, colours: Table, sprites: Table, field: Table) -> Boxes:
    boxes, blobs = np.empty((MAX_BOXES, 5), np.int32), np.empty((_MAX_BLOBS, 7), np.int32)
    scratch = np.full((2, WIDTH), -1, np.int32)
    return boxes[: _scan(screen, colours, sprites, field, boxes, blobs, scratch)]


@borrowing
def _scan(
    screen: Screen,
    colours: Table,
    sprites: Table,
    field: Table,
    boxes: Boxes,
    blobs: Table,
    scratch: Table,
) -> int:
    left, top, right, bottom, reach, edged = field
    ends, land_from = scratch[0], scratch[1]  # the latest piece of land that starts at each x
    found = count = oldest = 0  # blobs before `oldest` lie too far up to grow
    y = top
    while y < bottom:
        below = y + 1
        while below < bottom and same_rows(screen, y, below):
            below += 1
        while oldest < count and blobs[oldest, Y1] + reach < y:
            oldest += 1
        x1, shore, inland = left, -1, -1  # the land in hand reaches from `shore` to `inland`
        for run in range(_find_runs(screen, y, left, right, ends)):
            x0, x1 = x1, ends[run]
            colour = screen[y, x0]
            layer = colours[colour, _LAYER]
            if shore >= 0 and (layer == _BACKGROUND or x0 - inland > _SCENERY_WIDTH):
                found = _add_land(boxes, found, land_from, shore, y, inland, below)
                shore = -1
            if layer == _LAND:
                shore, inland = x0 if shore < 0 else shore, x1
            elif layer >= 0:
                count = _add_run(blobs, oldest, count, colours, colour, x0, y, x1, below)
        if shore >= 0:
            found = _add_land(boxes, found, land_from, shore, y, inland, below)
        y = below

    if edged:
        found = _add(boxes, found, _WALL_KIND, left, top, left + 1, bottom)
        found = _add(boxes, found, _WALL_KIND, right - 1, top, right, bottom)
        found = _add(boxes, found, _WALL_KIND, left, top, right, top + 1)
        found = _add(boxes, found, _WALL_KIND, left, bottom - 1, right, bottom)
    for i in range(count):
        if blobs[i, _BLOB_LAYER] != _IGNORED:
            found = _classify(screen, colours, sprites, blobs, i, boxes, found)
    return found


@inlined
def _find_runs(screen: Screen, y: int, left: int, right: int, ends: Table) -> int:
    """Write where each run of one colour ends in row `y`, and return how many there are."""
    runs = 0
    for word, changes in enumerate(colour_changes(screen, y)):
        while changes:
            x = 64 * word + np.int64(trailing_zeros(changes))
            ends[runs] = x
            runs += int((left < x) & (x < right))
            changes &= changes - np.uint64(1)
    ends[runs] = right
    return runs + 1


@inlined
def _add_land(
    boxes: Boxes, found: int, land_from: Table, x0: int, y0: int, x1: int, y1: int
) -> int:
    """Land is cut into exact rectangles: a run lengthens only a rectangle of its own width."""
    i = land_from[x0]
    if i >= 0 and boxes[i, X1] == x1 and boxes[i, Y1] == y0:
        boxes[i, Y1] = y1
    elif x1 - x0 >= _NARROWEST_LAND and found < MAX_BOXES // 2:  # leave room for the objects
        land_from[x0] = found
        found = _add(boxes, found, _WALL_KIND, x0, y0, x1, y1)
    return found


@inlined
def _add_run(
    blobs: Table,
    oldest: int,
    count: int,
    colours: Table,
    colour: int,
    x0: int,
    y0: int,
    x1: int,
    y1: int,
) -> int:
    """Merge a run with every blob of its layer that it touches, or start a blob with it."""
    layer, evidence = colours[colour, _LAYER], colours[colour, _EVIDENCE]
    gap_x, highest = colours[colour, _GAP_X], y0 - colours[colour, _GAP_Y]
    home, solid = count, x1 - x0
    for i in range(count - 1, oldest - 1, -1):
        beside = (blobs[i, X0] - gap_x <= x1) & (x0 <= blobs[i, X1] + gap_x)
        if beside & (blobs[i, Y1] >= highest) & (blobs[i, _BLOB_LAYER] == layer):
            x0, y0 = min(x0, blobs[i, X0]), min(y0, blobs[i, Y0])
            x1, y1 = max(x1, blobs[i, X1]), max(y1, blobs[i, Y1])
            evidence |= blobs[i, _BLOB_EVIDENCE]
            solid = max(solid, blobs[i, _BLOB_SOLID])
            blobs[i, _BLOB_LAYER] = _IGNORED
            home = i
    if home < len(blobs):
        blobs[home, _BLOB_EVIDENCE], blobs[home, _BLOB_SOLID] = evidence, solid
    return max(count, _add(blobs, home, layer, x0, y0, x1, y1))


@inlined
def _classify(
    screen: Screen, colours: Table, sprites: Table, blobs: Table, i: int, boxes: Boxes, found: int
) -> int:
    for s in range(len(sprites)):
        if not blobs[i, _BLOB_EVIDENCE] >> s & 1:
            continue
        kind, narrowest, widest, shortest, tallest, first, last, solid, width, height = sprites[s]
        x0, x1 = blobs[i, X0], blobs[i, X1]
        y0, y1 = max(blobs[i, Y0], first), min(blobs[i, Y1], last + 1)
        fits = narrowest <= x1 - x0 <= widest and shortest <= y1 - y0 <= tallest
        if fits and blobs[i, _BLOB_SOLID] >= solid:
            if x1 - x0 > width or y1 - y0 > height:
                x0, y0, x1, y1 = _trim(screen, colours, s, x0, y0, x1, y1, width, height)
            found = _add(boxes, found, kind, x0, y0, x1, y1)
            break
    return found


@borrowing
def _trim(
    screen: Screen, colours: Table, s: int, x0: int, y0: int, x1: int, y1: int, w: int, h: int
) -> tuple[int, int, int, int]:
    """The part of a box, at most w × h, that holds most pixels of sprite `s`."""
    w, h = min(w, x1 - x0), min(h, y1 - y0)
    most, best = -1, (x0, y0, x1, y1)
    for top in range(y0, y1 - h + 1):
        for left in range(x0, x1 - w + 1):
            pixels = 0
            for y in range(top, top + h):
                for x in range(left, left + w):
                    pixels += colours[screen[y, x], _EVIDENCE] >> s & 1
            if pixels > most:
                most, best = pixels, (left, top, left + w, top + h)
    return best


@inlined
def _add(boxes: Boxes, i: int, kind: int, x0: int, y0: int, x1: int, y1: int) -> int:
    """Write row `i` if there is room, and return the next free row."""
    if i < len(boxes):
        boxes[i, KIND], boxes[i, X0], boxes[i, Y0] = kind, x0, y0
        boxes[i, X1], boxes[i, Y1] = x1, y1
    return min(i + 1, len(boxes))
