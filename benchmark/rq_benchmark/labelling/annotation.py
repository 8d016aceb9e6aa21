"""One Pascal VOC file's XML, as it stands."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree as Xml

from rq_agent.perception.scene import MAX_BOXES
from rq_agent.support.errors import InputError

MAX_XML_BYTES = 10**6

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_BOILERPLATE = re.compile(r"unknown|unspecified|(pascal|voc|coco|[\s\d_-])*", re.IGNORECASE)
_FLAGS = {"": False, "0": False, "false": False, "unspecified": False, "1": True, "true": True}


class _NoDoctype(Xml.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise InputError("It has a DOCTYPE, which Pascal VOC does not use. Remove that.")


def parse(file: Path) -> Xml.Element:
    if file.stat().st_size > MAX_XML_BYTES:
        raise InputError(f"It is over {MAX_XML_BYTES // 10**6} MB. Save one label file an image.")
    try:
        root = Xml.fromstring(file.read_bytes(), Xml.XMLParser(target=_NoDoctype()))
    except (Xml.ParseError, LookupError, ValueError) as error:
        raise InputError(f"It is no XML ({error}). Save it again.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise InputError("It is not Pascal VOC. Export the labels in that format.")
    if len(root.findall("object")) > MAX_BOXES:
        raise InputError(f"It has over {MAX_BOXES} objects. Join the pieces of its walls.")
    return root


def labeller(root: Xml.Element) -> str:
    """Many tools write a public data set's name here, whoever drew the boxes."""
    text = " ".join(root.findtext("source/annotation", "").split())
    return "" if _BOILERPLATE.fullmatch(text) else text


def check_size(root: Xml.Element, size: tuple[int, int]) -> None:
    for path, side in zip(("size/width", "size/height"), size, strict=True):
        # Some tools leave it out, or write 0.
        if root.findtext(path, "").strip() and (stated := _number(root, path)) not in (0, side):
            raise InputError(
                f"Its {path} is {stated:g}, but its image is {size[0]} × {size[1]}. Use the image "
                "that the boxes were drawn on, or correct the size."
            )


def corners(element: Xml.Element) -> list[float]:
    return [_number(element, f"bndbox/{name}") for name in _CORNERS]


def is_difficult(element: Xml.Element) -> bool:
    text = element.findtext("difficult", "").strip()
    if text.lower() not in _FLAGS:
        raise InputError(f"Its difficult is {text[:20]!r}. Write 0 or 1.")
    return _FLAGS[text.lower()]


def _number(element: Xml.Element, path: str) -> float:
    text = element.findtext(path, "").strip()
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"Its {path} is {text[:20]!r}. Write a number, like 12 or 12.5.")
    return number
