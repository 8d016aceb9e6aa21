"""Labelled frames as Pascal VOC files, whose corners count from 1 and include both ends."""

import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree as Xml

from PIL import Image

from rq_agent.errors import InputError, unknown
from rq_agent.files import replacing, write
from rq_agent.palette import to_rgb
from rq_agent.scene import HEIGHT, KINDS, MAX_BOXES, WIDTH, Screen
from rq_benchmark.detection import read_frame

type Box = tuple[int, int, int, int]  # x0, y0, x1, y1, where x1 and y1 are just outside

HELD_OUT = "held-out"  # a folder of frames to score on, which nothing learns from
CLASSES = (*KINDS, "shield", "wreck")
MAX_IMAGES = 2_000
MAX_XML_BYTES = 10**6

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_IMAGE_SUFFIXES = {".png", ".bmp", ".gif", ".jpg", ".jpeg", ".tif", ".tiff", ".webp"}
_PROBLEMS_SHOWN = 20


class Frame(NamedTuple):
    name: str  # of its image, without the folder or the suffix
    screen: Screen
    kinds: tuple[str, ...]  # one for each box
    boxes: tuple[Box, ...]
    labeller: str = ""  # who drew the boxes, if the file says


def write_frame(frame: Frame, folder: Path) -> None:
    write_image(frame, folder)
    root = Xml.Element("annotation")
    _add(root, filename=f"{frame.name}.png")
    _add(Xml.SubElement(root, "source"), database="rqbench", annotation=frame.labeller)
    _add(Xml.SubElement(root, "size"), width=WIDTH, height=HEIGHT, depth=3)
    for kind, (x0, y0, x1, y1) in zip(frame.kinds, frame.boxes, strict=True):
        element = Xml.SubElement(root, "object")
        _add(element, name=kind, truncated=0, difficult=0)
        _add(Xml.SubElement(element, "bndbox"), xmin=x0 + 1, ymin=y0 + 1, xmax=x1, ymax=y1)
    Xml.indent(root)
    write(folder / f"{frame.name}.xml", Xml.tostring(root, "unicode") + "\n")


def write_image(frame: Frame, folder: Path) -> None:
    with replacing(folder / f"{frame.name}.png") as file:
        Image.fromarray(to_rgb(frame.screen)).save(file, "PNG")


def _add(parent: Xml.Element, **children: object) -> None:
    for tag, text in children.items():
        Xml.SubElement(parent, tag).text = str(text)


def read_folder(path: str | Path, classes: Iterable[str] = ()) -> list[Frame]:
    """Every image that has a label file, bar the held-out ones.

    `classes` adds to CLASSES. One like "jet=agent" reads the class jet as the kind agent.
    """
    folder = Path(path)
    labels, images = _list(folder)
    known = _kinds_by_class(classes)
    frames, problems = [], defaultdict(list)
    for file in labels:
        found: list[str] = []
        try:
            frames.append(_read(file, images, known, found))
        except InputError as error:
            found.append(str(error))
        for problem in dict.fromkeys(found):
            problems[problem].append(str(file.relative_to(folder)))
    if problems:
        raise InputError(f"Mend the labels in {folder}. {_summary(problems)}")
    return frames


def read_for_learning(folder: Path, classes: Iterable[str]) -> list[Frame]:
    if folder.resolve().name == HELD_OUT:  # or a later score would call them unseen
        raise InputError(f"{folder} has the frames to score on. Learn from the folder above it.")
    return read_folder(folder, classes)


def _kinds_by_class(classes: Iterable[str]) -> dict[str, str]:
    entries = [entry.split("=") for entry in (*classes, *CLASSES) if _plain(entry)]
    for entry in entries:
        if len(entry) > 2 or not all(map(_plain, entry)):
            raise InputError(f"--classes has {'='.join(entry)!r}. Write it like jet=agent.")
    kinds = {_plain(entry[-1]): entry[-1].strip() for entry in entries}
    return kinds | {_plain(entry[0]): kinds[_plain(entry[1])] for entry in entries if entry[1:]}


def count_unlabelled(path: str | Path) -> int:
    """Images without a label file, which `read_folder` leaves out."""
    labels, images = _list(Path(path))
    return max(0, len(images) - len({label.stem.lower() for label in labels}))


def _list(folder: Path) -> tuple[list[Path], dict[str, list[Path]]]:
    """The label files, and the images by their stems."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Make one with `rqbench detector dataset`.")
    labels, images = [], defaultdict(list)
    for file in folder.rglob("*"):
        if any(part == HELD_OUT or part[0] == "." for part in file.relative_to(folder).parts):
            continue
        if file.suffix.lower() == ".xml":
            labels.append(file)
        elif file.suffix.lower() in _IMAGE_SUFFIXES:
            images[file.stem.lower()].append(file)
        if len(labels) > MAX_IMAGES:
            raise InputError(f"{folder} has over {MAX_IMAGES:,} label files. Use fewer.")
    if not labels:
        raise InputError(
            f"{folder} has no .xml labels. Draw boxes on its frames, and save them as Pascal VOC."
        )
    return sorted(labels), dict(images)


def _read(
    file: Path, images: Mapping[str, list[Path]], known: Mapping[str, str], problems: list[str]
) -> Frame:
    root = _parse(file)
    objects = root.findall("object")
    if len(objects) > MAX_BOXES:
        raise InputError(f"It has over {MAX_BOXES} objects. Join the pieces of its walls.")
    names = [each.findtext("name", "").strip() for each in objects]
    for name in names:
        if _plain(name) not in known:
            problems.append(
                f"{unknown('class', name, known.values())} Or give its kind, with --classes "
                f"{shlex.quote(f'{name}=KIND')}."
            )
    image = _image_of(file, root.findtext("filename", ""), images)
    try:
        screen = read_frame(image)
    except InputError as error:  # without the file's name, so that like problems are told once
        raise InputError(str(error).replace(str(image), "Its image")) from error
    with Image.open(image) as picture:
        size = (_side(root, "width") or picture.width, _side(root, "height") or picture.height)
    boxes = []
    for each in objects:
        try:
            boxes.append(_box(each, *size))
        except InputError as error:
            problems.append(str(error))
    kinds = tuple(known.get(_plain(name), name) for name in names)
    labeller = root.findtext("source/annotation", "").strip().removeprefix("Unknown")  # CVAT's
    return Frame(image.stem, screen, kinds, tuple(boxes), labeller)


class _NoDoctype(Xml.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise InputError("It has a DOCTYPE, which Pascal VOC does not use. Remove that.")


def _parse(file: Path) -> Xml.Element:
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
    return root


def _image_of(label: Path, filename: str, images: Mapping[str, list[Path]]) -> Path:
    """The label file's namesake, or else the image that it names: its paths are seldom current."""
    named = Path(filename.strip().replace("\\", "/")).stem
    namesakes = images.get(label.stem.lower()) or images.get(named.lower(), [])
    exported = Path(*("JPEGImages" if part == "Annotations" else part for part in label.parts))
    near = [image for image in namesakes if image.parent in (label.parent, exported.parent)]
    match near or namesakes:
        case [image]:
            return image
        case []:
            raise InputError("Its image is missing. Put it beside the file, or in JPEGImages.")
        case several:
            raise InputError(f"Its image could be {' or '.join(map(str, several))}. Keep one.")


def _side(root: Xml.Element, name: str) -> int:
    """Of the picture that the boxes were drawn on. Some tools leave it out, or write 0."""
    return _number(root, f"size/{name}") if root.findtext(f"size/{name}", "").strip() else 0


def _box(element: Xml.Element, width: int, height: int) -> Box:
    xmin, ymin, xmax, ymax = corners = [_number(element, f"bndbox/{name}") for name in _CORNERS]
    if xmin > xmax or ymin > ymax:
        raise InputError(f"The box {corners} ends before it starts. Swap its corners.")
    if min(xmin, ymin) < 0 or xmax > width or ymax > height:  # CVAT writes 0 at the edge
        raise InputError(f"The box {corners} is outside the {width} × {height} frame. Move it in.")
    x0, y0 = max(xmin - 1, 0) * WIDTH // width, max(ymin - 1, 0) * HEIGHT // height
    x1, y1 = round(xmax * WIDTH / width), round(ymax * HEIGHT / height)
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)


def _number(element: Xml.Element, path: str) -> int:
    text = element.findtext(path, "").strip()
    try:
        return math.floor(float(text) + 0.5)
    except ValueError, OverflowError:
        raise InputError(f"Its {path} is {text[:20]!r}. Write a number, like 12 or 12.5.") from None


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _summary(problems: Mapping[str, list[str]]) -> str:
    told = [
        ", ".join(files[:3]) + f" and {len(files) - 3} more" * (len(files) > 3) + f": {problem}"
        for problem, files in problems.items()
    ]
    more = len(told) - _PROBLEMS_SHOWN
    return " ".join(told[:_PROBLEMS_SHOWN]) + f" There are {more} more problems." * (more > 0)
