"""`rqbench detect`."""

from pathlib import Path

from rq_agent.support.errors import InputError
from rq_benchmark.cli.classes import StockClasses, with_classes
from rq_benchmark.cli.common import Json, show


def detect(
    *images: Path,
    game: str,
    detector: str = "fast",
    classes: StockClasses = "",
    overlay: Path | None = None,
    as_json: Json = False,
) -> None:
    """List the objects in saved frames, as x0 y0 x1 y1 with x1 and y1 just outside.

    Args:
        images: PNG files of the emulator's 160 × 210 screen.
        game: A ROM id such as riverraid, or a description in a .toml file.
        detector: fast, a learned detector's file, or your own as file.py:attr.
        overlay: A folder in which to write each frame with its boxes drawn, as NAME.boxes.png.
    """
    from rq_benchmark.labelling import frames

    if not images:
        raise InputError("There is nothing to look at. Give one or more PNG files.")
    overlays = frames.new_overlays(images, overlay) if overlay else []
    found = frames.detect(images, game, with_classes(detector, classes))
    for image, objects, out in zip(images, found, overlays, strict=False):
        frames.write_overlay(image, objects, out)
    lines = []
    for image, objects in zip(images, found, strict=True):
        lines += [f"{image}:", *(f"  {each['kind']:<10} {each['box']}" for each in objects)]
    show("\n".join(lines), found, as_json)
