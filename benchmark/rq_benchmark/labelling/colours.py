"""The first step of fitting: what each colour is, from how often it lies inside whose boxes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rq_agent.perception.games.description import Colours
from rq_agent.perception.scene import HEIGHT, WIDTH
from rq_benchmark.labelling.conventions import Box
from rq_benchmark.labelling.voc import Frame

SLACK = 2  # pixels by which a drawn box may miss its object

_NOTHING, _WALL, _FIRST_KIND = range(3)
_WIDESPREAD = 0.02  # of the playfield, in some frame
_SELDOM, _OFTEN = 0.1, 0.4  # shares of a colour's pixels that lie in objects' boxes


class Roles(NamedTuple):
    background: Colours
    land: Colours
    ignored: Colours
    doubtful: Colours  # in the layers, though more often outside boxes than inside
    layers: list[Colours]  # for each kind, the colours that it shows more than any other kind does


def learn_roles(frames: Sequence[Frame], kinds: Sequence[str], playfield: Box) -> Roles:
    counts = np.array([_count(frame, kinds, playfield) for frame in frames])  # frame, colour, place
    pixels = counts.sum(axis=2)
    shown = np.count_nonzero(pixels, axis=0)
    # Each frame has one vote, or a single flash of the sky would outweigh all else.
    shares = (counts / np.maximum(pixels, 1)[..., None]).sum(axis=0) / np.maximum(shown, 1)[:, None]
    in_objects = shares[:, _FIRST_KIND:].sum(axis=1)
    scenery = (pixels.max(axis=0) > _WIDESPREAD * pixels[0].sum()) & (in_objects < _OFTEN)
    land = scenery & (shares[:, _WALL] > shares[:, _NOTHING])
    of_sprites = ~scenery & (in_objects >= _SELDOM)
    owner = counts[:, :, _FIRST_KIND:].sum(axis=0).argmax(axis=1)
    background, land_colours, ignored, doubtful, *layers = (
        tuple(np.flatnonzero(chosen).tolist())
        for chosen in (
            scenery & ~land,
            land,
            ~scenery & ~of_sprites & (shown > 1),  # seen only once, its label may be missing
            of_sprites & (in_objects < _OFTEN),
            *(of_sprites & (owner == number) for number in range(len(kinds))),
        )
    )
    return Roles(background, land_colours, ignored, doubtful, [layer for layer in layers if layer])


def _count(frame: Frame, kinds: Sequence[str], playfield: Box) -> np.ndarray:
    """Pixels by colour and by the box that they lie in: the smallest, or else a near one."""
    places = np.full((HEIGHT, WIDTH), _NOTHING)
    labels = sorted(zip(frame.kinds, frame.boxes, strict=True), key=lambda each: -_area(each[1]))
    for kind, box in labels:
        if kind == "wall":
            places[_around(box, 0)] = _WALL
    for slack in SLACK, 0:
        for kind, box in labels:
            if kind != "wall":
                places[_around(box, slack)] = _FIRST_KIND + kinds.index(kind)
    left, top, right, bottom = playfield
    size = _FIRST_KIND + len(kinds)
    cells = (frame.screen.astype(int) * size + places)[top:bottom, left:right]
    return np.bincount(cells.ravel(), minlength=256 * size).reshape(256, size)


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def split_labels(frames: Sequence[Frame], layers: Sequence[Colours]) -> list[list[Frame]]:
    """Frames for each layer. A label that lies on several goes to the usual one for its kind."""
    members = np.array([np.isin(np.arange(256), colours) for colours in layers], float)
    votes: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(layers)))
    labels = []
    for number, frame in enumerate(frames):
        for kind, box in zip(frame.kinds, frame.boxes, strict=True):
            shown = np.bincount(frame.screen[_around(box, SLACK)].ravel(), minlength=256)
            if kind != "wall" and (pixels := members.reshape(-1, 256) @ shown).any():
                votes[kind] += pixels / pixels.sum()
                labels.append((number, kind, box, pixels > 0))
    split = [[frame._replace(kinds=(), boxes=()) for frame in frames] for _ in layers]
    for number, kind, box, under in labels:
        home = split[int((votes[kind] * under).argmax())]
        frame = home[number]
        home[number] = frame._replace(kinds=(*frame.kinds, kind), boxes=(*frame.boxes, box))
    return split


def _around(box: Box, slack: int) -> tuple[slice, slice]:
    x0, y0, x1, y1 = box
    return slice(max(y0 - slack, 0), y1 + slack), slice(max(x0 - slack, 0), x1 + slack)
