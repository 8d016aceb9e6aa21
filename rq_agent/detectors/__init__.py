"""Detectors are stateless: one frame in, boxes out."""

from typing import Protocol, runtime_checkable

from rq_agent.errors import InputError
from rq_agent.games import Game
from rq_agent.references import resolve
from rq_agent.scene import Boxes, Screen

DETECTORS = {"fast": "rq_agent.detectors.fast:FastDetector"}


@runtime_checkable
class Detector(Protocol):
    kinds: tuple[str, ...]

    def __call__(self, screen: Screen) -> Boxes:
        """A row an object or piece of wall: its index in `kinds`, x0, y0, x1, y1."""


def load_detector(name: str, game: Game) -> Detector:
    make = resolve("detector", name, DETECTORS)
    detector = make(game) if callable(make) else None
    if not isinstance(detector, Detector):
        raise InputError(f"{name} is no detector. Name a class like the one in docs/games.md.")
    return detector
