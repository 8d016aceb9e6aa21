"""How each labelling tool numbers a box's corners. docs/detectors.md gives the sources."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rq_agent.perception.scene import HEIGHT, WIDTH
from rq_agent.support.errors import InputError, choose

type Box = tuple[int, int, int, int]  # x0, y0, x1, y1, where x1 and y1 are just outside


class Convention(NamedTuple):
    start: int  # xmin of a box around the first pixel alone
    end: int  # its xmax
    meaning: str


OPTIONS = {
    "voc": Convention(1, 1, "from 1, as Pascal VOC specifies"),
    "labelimg": Convention(0, 1, "from 0, as labelImg writes them"),
    "cvat": Convention(0, 1, "from 0, as CVAT writes them"),
    "label-studio": Convention(0, 1, "from 0, as Label Studio writes them"),
    "roboflow": Convention(1, 2, "from 1 with the far edge outside, as Roboflow writes them"),
}
OURS, RESAVED = "rqbench", "resaved"
RESAVERS = ("labelimg", "cvat")  # they open our files, and keep the numbers but not our name
CONVENTIONS = OPTIONS | {
    OURS: Convention(1, 1, "from 1, as rqbench writes them"),
    RESAVED: Convention(1, 1, "from 1 where rqbench wrote the box, and from 0 where it is new"),
}


def check_option(corners: str | None) -> str | None:
    if corners is not None:
        corners = "-".join(corners.lower().replace("_", " ").split())
        choose("--corners", corners, OPTIONS)
    return corners


def convention_of(root: Element, option: str | None) -> str | None:
    """By the fixed text that each tool writes. None if the tool is unknown."""

    def text(path: str) -> str:
        return root.findtext(path, "").strip().lower()

    database, annotation = text("source/database"), text("source/annotation")
    if database == OURS:
        return OURS
    if option:
        return option
    if text("owner/name") == "label studio" or (database, annotation) == ("mydatabase", "coco2017"):
        return "label-studio"
    if database.startswith("roboflow"):
        if text("folder") == "voc" and not text("path"):
            raise InputError(
                "It is from supervision, whose releases differ. Give --corners roboflow if it "
                "added 1 to xmax, and otherwise --corners voc."
            )
        return "roboflow"
    if annotation == "unknown":
        return "cvat"
    if database == "unknown" and not annotation and root.find("segmented") is not None:
        return "labelimg"
    return None


def to_box(corners: Sequence[float], convention: str | None, size: tuple[int, int]) -> Box:
    """The nearest edges on the console's screen, for corners on an image of that size."""
    start, end, _ = CONVENTIONS[convention or "voc"]
    xmin, ymin, xmax, ymax = corners
    shown = f"The box [{', '.join(f'{corner:g}' for corner in corners)}]"
    if xmin > xmax or ymin > ymax:
        raise InputError(f"{shown} ends before it starts. Swap its corners.")
    least, beyond = _nearest(min(xmin, ymin)), _nearest(max(xmax - size[0], ymax - size[1]))
    if least < 0 or beyond >= end:
        raise InputError(
            f"{shown} is outside the {size[0]} × {size[1]} frame. Move it in, or name its tool "
            "with --corners."
        )
    if least == 0 and not convention:
        raise InputError(
            "It has a corner at 0, but Pascal VOC counts from 1. Give --corners cvat if its tool "
            "counts from 0, and otherwise --corners voc."
        )
    if convention == "labelimg":  # it saves 0 as 1, and takes 1 for the image's edge
        xmin, ymin = (0 if corner == 1 else corner for corner in (xmin, ymin))
    x0, x1 = _span(xmin - start, xmax + 1 - end, size[0], WIDTH)
    y0, y1 = _span(ymin - start, ymax + 1 - end, size[1], HEIGHT)
    return x0, y0, x1, y1


def _span(low: float, high: float, image: int, screen: int) -> tuple[int, int]:
    """At least one pixel."""
    first = min(max(_nearest(low * screen / image), 0), screen - 1)
    return first, max(_nearest(high * screen / image), first + 1)


def _nearest(number: float) -> int:
    return math.floor(number + 0.5)


def corners_sentence(frames: Mapping[str, int]) -> str:
    total = sum(frames.values())
    told = (f"{CONVENTIONS[name].meaning} ({n:,} of {total:,} files)" for name, n in frames.items())
    return f"Corners were read {'; '.join(told)}."
