"""Detection on image files."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np
from PIL import Image

from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import load_game
from rq_agent.perception.palette import from_rgb
from rq_agent.perception.scene import HEIGHT, WIDTH, Screen
from rq_agent.support.errors import InputError
from rq_agent.support.files import check_new, replacing
from rq_benchmark.evaluation.agents import blaming

MAX_ENLARGEMENT = 16


class Detection(TypedDict):
    kind: str
    box: list[int]  # x0, y0, x1, y1, where x1 and y1 are just outside


def detect(
    images: Iterable[str | Path], game: str, detector: str = "fast"
) -> list[list[Detection]]:
    with blaming(detector):
        find = load_detector(detector, load_game(game))
        return [
            [Detection(kind=find.kinds[kind], box=box) for kind, *box in boxes.tolist()]
            for boxes in map(find, map(read_frame, images))
        ]


def new_overlays(images: Sequence[Path], folder: Path) -> list[Path]:
    """Where each image's overlay will go."""
    by_name: dict[str, Path] = {}
    for image in images:
        if (other := by_name.setdefault(image.stem.lower(), image)) != image:
            raise InputError(f"{other} and {image} would share one overlay. Rename one.")
    paths = [folder / f"{image.stem}.boxes.png" for image in images]
    check_new(*paths, option="--overlay")
    return paths


def write_overlay(image: Path, objects: list[Detection], out: Path) -> None:
    from rq_benchmark.labelling.overlay import draw_boxes  # finding its font takes a moment

    picture = draw_boxes(read_frame(image), [(each["kind"], each["box"]) for each in objects])
    with replacing(out) as file:
        picture.save(file, "PNG")


def read_frame(path: str | Path) -> Screen:
    """A frame, saved at its own size or with each pixel repeated."""
    try:
        huge = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with huge, Image.open(path) as image:  # its size is checked before it is unpacked
            across, spare_x = divmod(image.width, WIDTH)
            down, spare_y = divmod(image.height, HEIGHT)
            if spare_x or spare_y or max(across, down) > MAX_ENLARGEMENT:
                raise InputError(
                    f"it is {image.width} × {image.height}. Give the emulator's {WIDTH} × {HEIGHT} "
                    f"frame, or a whole multiple of it up to {MAX_ENLARGEMENT}."
                )
            small = image.resize((WIDTH, HEIGHT), Image.Resampling.NEAREST)
            return from_rgb(np.asarray(small.convert("RGB")))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (Image.DecompressionBombError, OSError, SyntaxError, ValueError) as error:
        if getattr(error, "filename", None):
            raise
        raise InputError(
            f"{path} is damaged, or is no frame. Give a PNG of the emulator's screen."
        ) from error
