"""Labelled boxes on an enlarged frame. Pictures share one palette, so a GIF of them is exact."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from rq_agent.perception.palette import to_rgb
from rq_agent.perception.scene import HEIGHT, WIDTH, Screen

type Labelled = tuple[str, Sequence[int]]  # a kind and its x0, y0, x1, y1

SCALE = 3
TEXT_SIZE = 12

_CONSOLE = to_rgb(np.arange(0, 256, 2, dtype=np.uint8)).tobytes()
_OWN = {
    "dark": "14161c",
    "faint": "4d5463",
    "dim": "9aa3b2",
    "light": "f4f4f4",
    "agent": "ffe14d",
    "obstacle": "ff7a6b",
    "trophy": "5ff2d0",
    "own_shot": "9fc8ff",
    "enemy_shot": "ff9ef0",
}
_PALETTE = _CONSOLE + bytes.fromhex("".join(_OWN.values()))
_INK = {name: len(_CONSOLE) // 3 + number for number, name in enumerate(_OWN)}
DARK, FAINT, DIM, LIGHT = (_INK[name] for name in ("dark", "faint", "dim", "light"))


def ink(kind: str) -> int:
    """A kind's colour, as an index into the palette."""
    return _INK.get(kind, LIGHT)


def blank(width: int, height: int) -> Image.Image:
    picture = Image.new("P", (width, height), DARK)
    picture.putpalette(_PALETTE)
    return picture


def draw_boxes(screen: Screen | None, objects: Iterable[Labelled]) -> Image.Image:
    """The screen, or a blank one, SCALE times its size. Walls are thin, unlabelled boxes."""
    picture = blank(WIDTH * SCALE, HEIGHT * SCALE)
    if screen is not None:
        picture.frombytes((screen >> 1).repeat(SCALE, 0).repeat(SCALE, 1).tobytes())
    pen, labels = ImageDraw.Draw(picture), []
    for kind, box in objects:
        x0, y0, x1, y1 = (SCALE * edge for edge in box)
        if kind == "wall":  # a bank may be dozens of strips, which must not drown the rest
            pen.rectangle((x0, y0, x1, y1), outline=LIGHT)
        elif x1 > 0 and y1 > 0 and x0 < picture.width and y0 < picture.height:
            pen.rectangle((x0 - 3, y0 - 3, x1 + 2, y1 + 2), outline=ink(kind), width=2)
            labels.append((kind, x0 - 3, y0 - 3, y1 + 3))
    _label(picture, labels)
    return picture


def _label(picture: Image.Image, labels: list[tuple[str, int, int, int]]) -> None:
    """Above its box or else below, wherever it hides no other label."""
    taken = np.zeros((picture.height, picture.width), bool)
    for kind, left, top, bottom in labels:
        width, height = text_width(kind) + 4, TEXT_SIZE + 3
        x = max(min(left, picture.width - width), 0)
        for y in (top - height, bottom):
            if 0 <= y <= picture.height - height and not taken[y : y + height, x : x + width].any():
                taken[y : y + height, x : x + width] = True
                picture.paste(ink(kind), (x, y, x + width, y + height))
                write(picture, x + 2, y, kind, DARK)
                break


def write(
    picture: Image.Image, x: int, y: int, text: str, colour: int = LIGHT, size: int = TEXT_SIZE
) -> None:
    picture.paste(colour, (x, y), _stencil(text, size))


def text_width(text: str, size: int = TEXT_SIZE) -> int:
    return _stencil(text, size).width


@lru_cache(4096)
def _stencil(text: str, size: int) -> Image.Image:
    """Without smoothing, which would need more colours and double a GIF's size."""
    font = _font(size)
    stencil = Image.new("1", (int(font.getlength(text, mode="1")) + 1, size * 4 // 3))
    ImageDraw.Draw(stencil).text((0, 0), text, 1, font)
    return stencil


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    path = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
