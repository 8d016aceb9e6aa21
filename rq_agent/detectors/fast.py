"""The fast detector: blobs of a game's colours, told apart by colour and size."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from rq_agent.compiled import inlined, kernel
from rq_agent.games import Game
from rq_agent.scene import KIND, MAX_BOXES, WIDTH, X0, X1, Y0, Y1, Boxes, Screen

Table = NDArray[np.int32]

# What each colour is. Sprites that share a colour form a layer, and a blob stays within one layer.
_LAYER, _EVIDENCE, _GAP = range(3)  # evidence has a bit for each sprite that the colour shows
_BACKGROUND, _LAND, _IGNORED = -1, -2, -3
_BLOB_LAYER, _BLOB_EVIDENCE = 0, 5  # a blob's other columns are a box's
_SCENERY_WIDTH = 16  # land goes on behind a house or a tree
_WALL_KIND = 0


class FastDetector:
    def __init__(self, game: Game) -> None:
        self.kinds = tuple(dict.fromkeys(["wall", *(sprite.kind for sprite in game.sprites)]))
        self._playfield = game.playfield
        self._colours = _colour_table(game)
        self._sprites = np.array(
            [(self.kinds.index(s.kind), *s.width, *s.height, *s.rows) for s in game.sprites],
            np.int32,
        ).reshape(-1, 7)
        self._edged = not game.land

    def __call__(self, screen: Screen) -> Boxes:
        return _detect(screen, self._colours, self._sprites, self._edged, *self._playfield)


def _colour_table(game: Game) -> Table:
    table = np.zeros((256, 3), np.int32)
    table[:, _LAYER] = _IGNORED
    named = {*game.background, *game.land}.union(*(s.colours + s.trim for s in game.sprites))
    for number, sprite in enumerate(game.sprites):
        colours = list(sprite.colours or set(range(256)) - named)
        layer = np.isin(np.arange(256), [*colours, *sprite.trim])
        layer |= np.isin(table[:, _LAYER], table[layer, _LAYER]) & (table[:, _LAYER] != _IGNORED)
        table[layer, _LAYER] = number
        table[layer, _GAP] = max(sprite.gap, table[layer, _GAP].max())
        table[colours, _EVIDENCE] |= 1 << number
    table[list(game.background), _LAYER] = _BACKGROUND
    table[list(game.land), _LAYER] = _LAND
    return table


@kernel
def _detect(
    screen: Screen,
    colours: Table,
    sprites: Table,
    edged: bool,
    left: int,
    top: int,
    right: int,
    bottom: int,
) -> Boxes:
    words = screen.view(np.uint64)  # eight pixels at a time: most of a screen is flat
    blobs = np.empty((MAX_BOXES, 6), np.int32)
    starts = np.empty(WIDTH + 1, np.int32)
    count = oldest = 0  # blobs before `oldest` lie too far up to grow
    reach = colours[:, _GAP].max()
    y = top
    while y < bottom:
        below = y + 1
        while below < bottom and _same_rows(words, y, below):
            below += 1
        while oldest < count and blobs[oldest, Y1] + reach < y:
            oldest += 1
        land_start = land_end = -1
        for run in range(_find_runs(words, y, starts)):
            x0, x1 = max(starts[run], left), min(starts[run + 1], right)
            if x0 >= x1:
                continue
            colour = screen[y, x0]
            layer = colours[colour, _LAYER]
            if land_start >= 0 and (layer == _BACKGROUND or x0 - land_end > _SCENERY_WIDTH):
                count = _add_land(blobs, oldest, count, land_start, y, land_end, below)
                land_start = -1
            if layer == _LAND:
                land_start, land_end = x0 if land_start < 0 else land_start, x1
            elif layer >= 0:
                count = _add_run(blobs, oldest, count, colours, colour, x0, y, x1, below)
        if land_start >= 0:
            count = _add_land(blobs, oldest, count, land_start, y, land_end, below)
        y = below

    boxes = np.empty((count + 4, 5), np.int32)
    found = _classify(blobs, count, sprites, boxes)
    if edged:
        _put(boxes, found, _WALL_KIND, left, top, left + 1, bottom)
        _put(boxes, found + 1, _WALL_KIND, right - 1, top, right, bottom)
        _put(boxes, found + 2, _WALL_KIND, left, top, right, top + 1)
        _put(boxes, found + 3, _WALL_KIND, left, bottom - 1, right, bottom)
        found += 4
    return boxes[:found]


@inlined
def _same_rows(words: NDArray[np.uint64], one: int, other: int) -> bool:
    difference = np.uint64(0)
    for word in range(WIDTH // 8):
        difference |= words[one, word] ^ words[other, word]
    return not difference


@inlined
def _find_runs(words: NDArray[np.uint64], y: int, starts: Table) -> int:
    """Write where each run of one colour starts in row `y`, and return how many there are."""
    runs = 0
    before = ~words[y, 0] & np.uint64(0xFF)
    for word in range(WIDTH // 8):
        pixels = words[y, word]
        changes = pixels ^ (pixels << np.uint64(8) | before)
        before = pixels >> np.uint64(56)
        while changes:
            pixel = np.int64(trailing_zeros(changes)) >> 3
            starts[runs] = 8 * word + pixel
            runs += 1
            changes &= ~(np.uint64(0xFF) << np.uint64(8 * pixel))
    starts[runs] = WIDTH
    return runs


@inlined
def _add_land(blobs: Table, oldest: int, count: int, x0: int, y0: int, x1: int, y1: int) -> int:
    """Land is cut into exact rectangles: a run lengthens only a rectangle of its own width."""
    for i in range(count - 1, oldest - 1, -1):
        same_width = blobs[i, X0] == x0 and blobs[i, X1] == x1
        if same_width and blobs[i, Y1] == y0 and blobs[i, _BLOB_LAYER] == _LAND:
            blobs[i, Y1] = y1
            return count
    if count == MAX_BOXES:
        return count
    _put(blobs, count, _LAND, x0, y0, x1, y1)
    return count + 1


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
    layer, evidence, gap = (
        colours[colour, _LAYER],
        colours[colour, _EVIDENCE],
        colours[colour, _GAP],
    )
    home, row = count, y0
    for i in range(count - 1, oldest - 1, -1):
        if blobs[i, Y1] + gap < row or blobs[i, _BLOB_LAYER] != layer:
            continue
        if blobs[i, X0] - gap <= x1 and x0 <= blobs[i, X1] + gap:
            x0, y0 = min(x0, blobs[i, X0]), min(y0, blobs[i, Y0])
            x1, y1 = max(x1, blobs[i, X1]), max(y1, blobs[i, Y1])
            evidence |= blobs[i, _BLOB_EVIDENCE]
            blobs[i, _BLOB_LAYER] = _IGNORED
            home = i
    if home == MAX_BOXES:
        return count
    _put(blobs, home, layer, x0, y0, x1, y1)
    blobs[home, _BLOB_EVIDENCE] = evidence
    return max(count, home + 1)


@inlined
def _classify(blobs: Table, count: int, sprites: Table, boxes: Boxes) -> int:
    found = 0
    for i in range(count):
        x0, x1 = blobs[i, X0], blobs[i, X1]
        if blobs[i, _BLOB_LAYER] == _LAND:
            _put(boxes, found, _WALL_KIND, x0, blobs[i, Y0], x1, blobs[i, Y1])
            found += 1
        for s in range(len(sprites) if blobs[i, _BLOB_LAYER] >= 0 else 0):
            kind, narrowest, widest, shortest, tallest, first_row, last_row = sprites[s]
            y0, y1 = max(blobs[i, Y0], first_row), min(blobs[i, Y1], last_row + 1)
            fits = narrowest <= x1 - x0 <= widest and shortest <= y1 - y0 <= tallest
            if fits and blobs[i, _BLOB_EVIDENCE] >> s & 1:
                _put(boxes, found, kind, x0, y0, x1, y1)
                found += 1
                break
    return found


@inlined
def _put(boxes: Boxes, i: int, kind: int, x0: int, y0: int, x1: int, y1: int) -> None:
    boxes[i, KIND], boxes[i, X0], boxes[i, Y0], boxes[i, X1], boxes[i, Y1] = kind, x0, y0, x1, y1
