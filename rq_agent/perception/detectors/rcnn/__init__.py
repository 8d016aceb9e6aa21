"""The paper's detector: Faster R-CNN, through Detecto. Importing this module needs no torch."""

from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

import numpy as np

from rq_agent.perception.detectors.rcnn import canvas
from rq_agent.perception.games import Game
from rq_agent.perception.palette import to_rgb
from rq_agent.perception.scene import HEIGHT, MAX_BOXES, WIDTH, Boxes, Screen
from rq_agent.support.errors import InputError
from rq_agent.support.files import check_size

if TYPE_CHECKING:
    from rq_agent.perception.detectors.rcnn.checkpoint import Header
    from rq_agent.perception.detectors.rcnn.networks import Network

WHOLE_SCREEN = (0, 0, WIDTH, HEIGHT)
MAX_BYTES = 500 * 10**6  # of a network's file; stock Detecto's has 166 MB
MAX_CLASSES = 100


def require_extra() -> None:
    if not all(map(find_spec, ("detecto", "huggingface_hub", "safetensors", "torchvision"))):
        raise InputError(
            "Faster R-CNN needs Detecto and torch. In rqbench's folder, run: "
            "pip install '.[detecto]'"
        )
    try:
        import_module("cv2")
    except ImportError as error:  # usual on a server without a desktop
        raise InputError(
            f"Detecto's OpenCV does not load: {error}. "
            "On Debian or Ubuntu, run: apt install libgl1 libglib2.0-0"
        ) from error


def check_weights(path: Path) -> None:
    """Before torch reads them. A .pth is a zip file, and may be compressed."""
    check_size(path, MAX_BYTES, "That is too large for a detector. Check the path.")
    with suppress(BadZipFile), ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_BYTES // 10**6} MB. Check the path.")


def check_classes(classes: Sequence[str]) -> None:
    if len(classes) > MAX_CLASSES:
        raise InputError(f"There are {len(classes):,} classes. Use at most {MAX_CLASSES}.")
    if "agent" not in classes:
        raise InputError(
            f"No class is named agent, only: {', '.join(classes) or 'none at all'}. "
            "Give that name to the player's sprite."
        )


class FasterRCNN:
    def __init__(self, path: Path, game: Game) -> None:
        check_weights(path)
        require_extra()
        import torch

        from rq_agent.perception.detectors.rcnn.checkpoint import load

        # Runs go one to a core, and their results must not depend on how many there are.
        torch.set_num_threads(1)
        self._network, self._header = load(path)
        self._field = game.playfield
        self.kinds = tuple(dict.fromkeys(self._header.classes))
        self._edges = np.zeros((0, 5), np.int32)
        if not game.land and "wall" not in self.kinds:  # nothing on screen marks these walls
            left, top, right, bottom = game.playfield
            sides = [(left, top, left + 1, bottom), (right - 1, top, right, bottom)]
            ends = [(left, top, right, top + 1), (left, bottom - 1, right, bottom)]
            self._edges = np.array([(len(self.kinds), *box) for box in sides + ends], np.int32)
            self.kinds += ("wall",)

    def __call__(self, screen: Screen) -> Boxes:
        found = find(self._network, self._header, screen, self._field)
        return np.concatenate([found, self._edges])[:MAX_BOXES]


def find(
    network: Network, header: Header, screen: Screen, field: Sequence[int] = WHOLE_SCREEN
) -> Boxes:
    """The confident boxes that lie in `field`, cut to it, the surest first."""
    import torch

    is_small = header.network == "small"
    # Detecto normalises an array, as torchvision does again. It leaves a tensor alone.
    image = torch.from_numpy(canvas.paint(screen)) if is_small else to_rgb(screen)
    names, corners, confidences = network.predict(image)
    kinds = list(dict.fromkeys(header.classes))
    numbers, corners = np.array([kinds.index(name) for name in names], int), corners.numpy()
    if is_small:
        corners = canvas.onto_screen(corners, np.array(names, str) == "wall")
    # Rounding each edge alone could leave a shot with no width.
    size = np.maximum((corners[:, 2:] - corners[:, :2]).round(), 1)
    start = ((corners[:, :2] + corners[:, 2:] - size) / 2).round()
    start, end = (np.clip(corner, field[:2], field[2:]) for corner in (start, start + size))
    keep = (confidences.numpy() >= header.threshold) & (start < end).all(axis=1)
    return np.array(np.column_stack([numbers, start, end])[keep], np.int32)
