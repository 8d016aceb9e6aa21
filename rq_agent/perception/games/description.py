"""All that is given by hand about a game: its colours, sprites, playfield and gauges."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from rq_agent.perception.scene import HEIGHT, KINDS, WIDTH
from rq_agent.support.errors import spelled

type Colours = tuple[Annotated[int, Meta(ge=0, le=254, multiple_of=2)], ...]  # palette indices
_X = Annotated[int, Meta(ge=0, le=WIDTH)]
_Y = Annotated[int, Meta(ge=0, le=HEIGHT)]
type _Gap = Annotated[int, Meta(ge=0, le=16)]
type _Length = Annotated[int, Meta(ge=1, le=HEIGHT)]
type Box = tuple[_X, _Y, _X, _Y]  # x0, y0, x1, y1


class _Strict(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error."""


class Sprite(_Strict, frozen=True):
    """A blob of pixels has the kind of the first sprite that fits it. Ranges include both ends."""

    kind: str
    colours: Colours = ()  # a blob shows at least one; none means every colour not named elsewhere
    trim: Colours = ()  # part of the blob, but no evidence for this kind
    width: tuple[int, int] = (1, WIDTH)
    height: tuple[int, int] = (1, HEIGHT)
    rows: tuple[int, int] = (0, HEIGHT)  # the box is cut to these before it is measured
    gap: tuple[_Gap, _Gap] = (0, 0)  # empty pixels that one blob may span, in x and in y
    solid: _Length = 1  # it shows this many pixels of one colour in a row, as debris does not
    size: tuple[_Length, _Length] = (WIDTH, HEIGHT)  # a larger blob touches something: trim that

    def __post_init__(self) -> None:
        force_setattr(self, "kind", spelled(self.kind, (*KINDS, "wreck")))


MAX_SPRITES = 30
type Sprites = Annotated[tuple[Sprite, ...], Meta(max_length=MAX_SPRITES)]


class Gauge(_Strict, frozen=True):
    """A bar or needle, read as how far right its colours reach on one row."""

    colours: Colours
    row: Annotated[int, Meta(ge=0, lt=HEIGHT)]
    empty: _X
    full: _X

    def __post_init__(self) -> None:
        if self.empty >= self.full:
            raise ValueError("a gauge's `empty` must lie left of its `full`")


class Radar(_Strict, frozen=True):
    """A map of a world that wraps round from left to right."""

    colours: Colours  # of the enemies on it
    box: Box
    lane: _Length  # its rows come in lanes of this height
    world: tuple[int, int, int, int]  # what `box` shows, in screen coordinates

    def __post_init__(self) -> None:
        _check_box("box", self.box)
        _check_box("world", self.world)


class Game(_Strict, frozen=True):
    format: Literal[1]
    rom: str
    title: str
    playfield: Box
    background: Colours = ()
    sprites: Sprites = ()  # without any, the game needs a learned detector
    land: Colours = ()  # walls; without any, the playfield's edges are the walls
    heading: str = "up"  # or sideways: toward the sprite's centre of mass
    flickers: bool = False  # some objects are drawn on alternate frames only
    marches: bool = False  # obstacles move sideways in steps, and keep their motion in between
    blinks: Annotated[int, Meta(ge=0)] = 0  # decisions that the agent may go unseen, bar a "wreck"
    fuel: Gauge | None = None
    cargo: Gauge | None = None
    radar: Radar | None = None

    def __post_init__(self) -> None:
        force_setattr(self, "heading", self.heading.lower())
        if self.heading not in ("up", "sideways"):
            raise ValueError(f"the heading is {self.heading!r}; write up or sideways")
        _check_box("playfield", self.playfield)
        if bool(self.background) != bool(self.sprites):
            raise ValueError("give both `background` and `sprites`, or neither")
        if self.sprites and all(sprite.kind != "agent" for sprite in self.sprites):
            raise ValueError("no sprite has the kind 'agent'")


def _check_box(name: str, box: Box) -> None:
    x0, y0, x1, y1 = box
    if x0 >= x1 or y0 >= y1:
        raise ValueError(f"{name} is empty; write it as [left, top, right, bottom]")
