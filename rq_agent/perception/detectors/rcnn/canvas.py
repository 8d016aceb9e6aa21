"""Between the screen's boxes and those that the small network learns.

Faster R-CNN matches boxes by overlap, which a shot one pixel wide or a bank's thin slices rarely
reach. So objects grow by a margin, and land is recut into strips on a grid.
"""

import numpy as np
from numpy.typing import NDArray

from rq_agent.perception.palette import to_rgb
from rq_agent.perception.scene import HEIGHT, KIND, WIDTH, X0, Boxes, Screen

GROWTH = 3  # pixels on each side of an object
STRIP = 8  # rows
BORDER = STRIP // 2  # holds grown boxes, and centres the strips on the network's anchors
CANVAS_WIDTH, CANVAS_HEIGHT = WIDTH + 2 * BORDER, HEIGHT + 2 * BORDER
SCENERY = 4  # the console draws land in columns this wide

_OUTWARD = np.array([-1, -1, 1, 1])
_GRID = np.array([SCENERY, STRIP, SCENERY, STRIP])


def paint(screen: Screen) -> NDArray[np.float32]:
    """Channels first, from 0 to 1."""
    return (to_rgb(np.pad(screen, BORDER)).transpose(2, 0, 1) / 255).astype(np.float32)


def onto_canvas(boxes: Boxes, wall: int) -> Boxes:
    """`wall` is that kind's number."""
    is_wall = boxes[:, KIND] == wall
    objects = boxes[~is_wall]
    objects[:, X0:] += GROWTH * _OUTWARD
    strips = [(wall, *strip) for strip in _strips(boxes[is_wall])]
    placed = np.concatenate([objects, np.array(strips, np.int32).reshape(-1, 5)])
    placed[:, X0:] += BORDER
    return placed


def onto_screen(corners: NDArray[np.float32], is_wall: NDArray[np.bool_]) -> NDArray[np.float64]:
    unframed = corners.astype(float) - BORDER
    placed: NDArray[np.float64] = np.where(
        is_wall[:, None], (unframed / _GRID).round() * _GRID, unframed - GROWTH * _OUTWARD
    )
    return placed


def _strips(walls: Boxes) -> list[tuple[int, int, int, int]]:
    """The runs of grid cells that are land for over a third. The playfield's edges are not."""
    rows = -(-HEIGHT // STRIP)
    land = np.zeros((rows * STRIP, WIDTH), bool)
    for x0, y0, x1, y1 in walls[:, X0:]:
        land[y0:y1, x0:x1] |= x1 - x0 > 1
    cells = land.reshape(rows, STRIP, -1, SCENERY).mean(axis=(1, 3)) > 1 / 3
    row, column = np.nonzero(np.diff(cells, prepend=False, append=False))
    top, x = STRIP * row[::2], SCENERY * column
    return list(zip(x[::2], top, x[1::2], top + STRIP, strict=True))
