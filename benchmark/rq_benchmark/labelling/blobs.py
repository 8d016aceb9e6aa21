"""The second step of fitting: the blobs that the fast detector would see, each with its label."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rq_agent.perception.detectors.fast import FastDetector
from rq_agent.perception.games.description import Colours, Game, Sprite
from rq_agent.perception.scene import KIND, X0
from rq_benchmark.labelling.colours import SLACK
from rq_benchmark.labelling.conventions import Box
from rq_benchmark.labelling.scoring import REACH
from rq_benchmark.labelling.voc import Frame

type Integers = NDArray[np.int64]
type Flags = NDArray[np.bool_]

_ALIKE = 0.25  # intersection over union, of boxes with slack around them


class Blobs(NamedTuple):
    """A row a blob."""

    colours: Colours
    gap: tuple[int, int]
    boxes: Integers
    solid: Integers  # its longest run of one colour
    shows: Flags  # a column a colour
    kinds: NDArray[np.str_]  # of the label that it goes with; empty without one
    centred: Flags  # near enough to that label to count as a match


class Layer:
    """Colours that join into blobs."""

    def __init__(self, frames: Sequence[Frame], colours: Colours, playfield: Box) -> None:
        self._frames, self._colours, self._playfield = frames, colours, playfield
        self._is_mine = np.isin(np.arange(256), colours)
        self._look = cache(self._look_at)

    def blobs(self, gap: tuple[int, int]) -> Blobs:
        anything = Sprite("agent", self._colours, gap=gap)
        others = tuple(colour for colour in range(0, 256, 2) if colour not in self._colours)
        find = FastDetector(Game(1, "", "", self._playfield, others, (anything,)))
        boxes, looks, kinds, centred = [], [], [], []
        for number, frame in enumerate(self._frames):
            rows = find(frame.screen)
            found = rows[rows[:, KIND] == find.kinds.index(anything.kind), X0:].astype(np.int64)
            its_kinds, its_centred = _pair(found, frame.kinds, np.reshape(frame.boxes, (-1, 4)))
            boxes.append(found)
            looks += [self._look(number, *box) for box in found.tolist()]
            kinds += its_kinds
            centred += its_centred
        return Blobs(
            self._colours,
            gap,
            np.concatenate(boxes),
            np.array([solid for solid, _ in looks]),
            np.array([shows for _, shows in looks]),
            np.array(kinds),
            np.array(centred),
        )

    def _look_at(self, number: int, x0: int, y0: int, x1: int, y1: int) -> tuple[int, Flags]:
        pixels = self._frames[number].screen[y0:y1, x0:x1]
        starts = np.ones(pixels.shape, bool)
        starts[:, 1:] = pixels[:, 1:] != pixels[:, :-1]
        lengths, colours = np.bincount(starts.cumsum())[1:], pixels[starts]
        shows = np.bincount(colours, minlength=256)[list(self._colours)] > 0
        return int(lengths[self._is_mine[colours]].max()), shows


def _pair(blobs: Integers, names: Sequence[str], labels: Integers) -> tuple[list[str], list[bool]]:
    """Each label goes with the blob most like it, and each blob with the best of those labels."""
    kinds, centred = [""] * len(blobs), [False] * len(blobs)
    if len(blobs) and len(labels):
        one, other = labels[:, None], blobs[None]
        low, high = np.maximum(one, other)[..., :2], np.minimum(one, other)[..., 2:]
        shared = np.maximum(high - low + 2 * SLACK, 0).prod(axis=2)
        areas = [(box[..., 2:] - box[..., :2] + 2 * SLACK).prod(axis=2) for box in (one, other)]
        likeness = shared / (areas[0] + areas[1] - shared)
        offsets = one - other
        distances = np.linalg.norm(offsets[..., :2] + offsets[..., 2:], axis=2) / 2
        near = (distances <= REACH) & (likeness > _ALIKE)
        for label in np.argsort(likeness.max(axis=1), kind="stable").tolist():
            blob = likeness[label].argmax()
            holds = shared[label, blob] > areas[0][label, 0] / 2
            if holds or near[label, blob]:
                kinds[blob], centred[blob] = names[label], bool(near[label, blob])
    return kinds, centred
