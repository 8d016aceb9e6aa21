"""Detectors are stateless: one frame in, boxes out."""

from pathlib import Path
from typing import Protocol, runtime_checkable

from rq_agent.errors import InputError, unknown
from rq_agent.games import Game
from rq_agent.references import resolve
from rq_agent.scene import Boxes, Screen

DETECTORS = {"fast": "rq_agent.detectors.fast:FastDetector"}
NETWORK_SUFFIXES = (".safetensors", ".pth")

_NETWORK = "rq_agent.detectors.rcnn:FasterRCNN"
_FITTED = "rq_agent.detectors.fitted:load_fitted"


@runtime_checkable
class Detector(Protocol):
    kinds: tuple[str, ...]

    def __call__(self, screen: Screen) -> Boxes:
        """A row an object or piece of wall: its index in `kinds`, x0, y0, x1, y1."""


def detector_file(name: str) -> Path | None:
    """The learned detector that a name points to. None for a built-in one, or a user's class."""
    _, colon, attribute = name.rpartition(":")
    return None if name in DETECTORS or (colon and attribute.isidentifier()) else Path(name)


def is_fitted(name: str) -> bool:
    """It names a file of colours and sizes for the fast detector."""
    file = detector_file(name)
    return file is not None and file.suffix.lower() not in NETWORK_SUFFIXES


def load_detector(name: str, game: Game, *, needed: bool = True) -> Detector:
    """A player that ignores the screen does not need one, and can play an undescribed game."""
    if needed and name == "fast" and not game.sprites:
        raise InputError(
            f"The description of {game.title} has no sprites, which the detector fast needs. "
            "Give --detector the file from `rqbench detector fit`."
        )
    file = detector_file(name)
    if file is None:
        make, arguments = resolve("detector", name, DETECTORS), []
    elif file.is_file():
        reader = _FITTED if is_fitted(name) else _NETWORK
        make, arguments = resolve("detector", reader, {}), [file]
    elif file.suffix:
        raise InputError(f"There is no detector file {name}. Check the path.")
    else:
        raise InputError(
            f"{unknown('detector', name, DETECTORS)} Or give a learned one's file, or name your "
            "own as file.py:attr."
        )
    detector = make(*arguments, game) if callable(make) else None
    if not isinstance(detector, Detector):
        raise InputError(f"{name} is no detector. Name a class like the one in docs/games.md.")
    return detector
