"""A detector takes one frame and gives boxes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol, runtime_checkable
from zipfile import is_zipfile

from rq_agent.perception.games import Game
from rq_agent.perception.scene import Boxes, Screen
from rq_agent.support.errors import InputError, unknown
from rq_agent.support.references import resolve

DETECTORS = {"fast": "rq_agent.perception.detectors.fast:FastDetector"}

_NETWORK = "rq_agent.perception.detectors.rcnn:FasterRCNN"
_FITTED = "rq_agent.perception.detectors.fitted:load_fitted"


@runtime_checkable
class Detector(Protocol):
    kinds: tuple[str, ...]

    def __call__(self, screen: Screen) -> Boxes:
        """A row an object or piece of wall: its index in `kinds`, x0, y0, x1, y1."""


def detector_file(name: str) -> Path | None:
    """The learned detector that a name points to. None for a built-in one, or a user's class."""
    _, colon, attribute = name.rpartition(":")
    is_code = name.lower() in DETECTORS or (colon and attribute.isidentifier())
    return None if is_code else Path(name)


def check_detector_name(out: Path) -> None:
    """Of a file that is about to be learned."""
    if detector_file(str(out)) is None:
        raise InputError(f"--detector would not take {out} for a file. Choose another --out.")


def is_safetensors(file: Path) -> bool:
    """By its first bytes, a length and the start of JSON: a detector may have any name."""
    with file.open("rb") as content:
        return content.read(9)[4:] == b"\0\0\0\0{"


def load_detector(name: str, game: Game) -> Detector:
    return detector_maker(name, game)()


def detector_maker(name: str, game: Game, *, needed: bool = True) -> Callable[[], Detector]:
    """A player that ignores the screen does not need one, and can play an undescribed game."""
    if needed and name.lower() == "fast" and not game.sprites:
        raise InputError(
            f"The description of {game.title} has no sprites, which the detector fast needs. "
            "Give --detector the file from `rqbench detector fit`."
        )
    file = detector_file(name)
    if file is None:
        make, arguments = resolve("detector", name, DETECTORS), []
    elif file.is_file():
        if file.suffix.lower() in (".pt", ".pth") and is_zipfile(file):
            raise InputError(
                f"{file} does not name its classes. Run `rqbench detector import {file} "
                "--classes agent,obstacle,... --out FILE.safetensors`, and use that file."
            )
        reader = _NETWORK if is_safetensors(file) else _FITTED
        make, arguments = resolve("detector", reader, {}), [file]
    elif file.suffix or file.exists():
        raise InputError(f"There is no detector file {name}. Give its path with --detector.")
    else:
        raise InputError(
            f"{unknown('detector', name, DETECTORS)} Or give a learned one's file, or name your "
            "own as file.py:attr."
        )
    return partial(_make, name, make, *arguments, game)


def _make(name: str, make: object, *arguments: object) -> Detector:
    detector = make(*arguments) if callable(make) else None
    if not isinstance(detector, Detector):
        raise InputError(f"{name} is no detector. Name a class like the one in docs/games.md.")
    return detector
