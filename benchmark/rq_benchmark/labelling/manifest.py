"""What `detector dataset` notes about the folder that it made."""

from collections.abc import Callable
from pathlib import Path

from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import GAMES, load_game
from rq_agent.perception.scene import X0, Screen
from rq_agent.support.errors import InputError
from rq_agent.support.stored import Stored, read_json
from rq_benchmark.labelling.conventions import Box
from rq_benchmark.labelling.ram import Truth

MANIFEST = "dataset.json"
HELD_OUT = "held-out"  # a folder of frames to score on, which nothing learns from


class Manifest(Stored, frozen=True, kw_only=True):
    game: str
    seed: int
    labeller: str  # empty if the frames were written without labels
    truth: dict[str, Truth]  # by image
    mode: int | None = None
    difficulty: int | None = None


def labeller_of(detector: str) -> str:
    return f"machine-labelled by the detector {Path(detector).name}"


def is_held_out(folder: Path) -> bool:
    return HELD_OUT in (folder.name, folder.resolve().name)


def read_manifest(folder: Path) -> Manifest | None:
    """Given the dataset's folder, or its held-out one."""
    path = (folder.absolute().parent if is_held_out(folder) else folder) / MANIFEST
    return read_json(path, Manifest, "dataset") if path.exists() else None


def game_of(folder: Path) -> str | None:
    """The game that `make_dataset` played, if it made the folder."""
    manifest = read_manifest(folder)
    if manifest and not _is_here(manifest.game):
        raise InputError(f"{folder} was made from {manifest.game}, which is not here. Give --game.")
    return manifest.game if manifest else None


def first_labels(manifest: Manifest | None) -> Callable[[Screen], set[Box]] | None:
    """What gives a frame's boxes as the dataset first had them, if they can be made again."""
    if not (manifest and manifest.labeller == labeller_of("fast") and _is_here(manifest.game)):
        return None
    find = load_detector("fast", load_game(manifest.game))
    return lambda screen: set(map(tuple, find(screen)[:, X0:].tolist()))


def _is_here(game: str) -> bool:
    return game in GAMES or Path(game).is_file()
