"""Folders of labelled frames: images, each with a Pascal VOC file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree as Xml

from PIL import Image

from rq_agent.perception.palette import to_rgb
from rq_agent.perception.scene import HEIGHT, WIDTH, Screen
from rq_agent.support.errors import InputError
from rq_agent.support.files import replacing, write
from rq_benchmark.labelling import annotation
from rq_benchmark.labelling.class_names import ClassNames
from rq_benchmark.labelling.conventions import (
    OURS,
    RESAVED,
    RESAVERS,
    Box,
    check_option,
    convention_of,
    to_box,
)
from rq_benchmark.labelling.frames import read_frame
from rq_benchmark.labelling.manifest import (
    HELD_OUT,
    first_labels,
    is_held_out,
    labeller_of,
    read_manifest,
)

MAX_IMAGES = 2_000

_IMAGE_SUFFIXES = {".png", ".bmp", ".gif", ".jpg", ".jpeg", ".tif", ".tiff", ".webp"}
_PROBLEMS_SHOWN = 20


class Frame(NamedTuple):
    name: str  # of its image, without the folder or the suffix
    screen: Screen
    kinds: tuple[str, ...]  # one for each box
    boxes: tuple[Box, ...]
    labeller: str = ""  # who drew the boxes, if the file says
    difficult: frozenset[int] = frozenset()  # the numbers of the boxes that no score counts
    corners: str = OURS  # the convention that its file was read by


def write_frame(frame: Frame, folder: Path) -> None:
    write_image(frame, folder)
    root = Xml.Element("annotation")
    _add(root, filename=f"{frame.name}.png")
    _add(Xml.SubElement(root, "source"), database=OURS, annotation=frame.labeller)
    _add(Xml.SubElement(root, "size"), width=WIDTH, height=HEIGHT, depth=3)
    for number, (x0, y0, x1, y1) in enumerate(frame.boxes):
        element = Xml.SubElement(root, "object")
        _add(
            element, name=frame.kinds[number], truncated=0, difficult=int(number in frame.difficult)
        )
        _add(Xml.SubElement(element, "bndbox"), xmin=x0 + 1, ymin=y0 + 1, xmax=x1, ymax=y1)
    Xml.indent(root)
    write(folder / f"{frame.name}.xml", Xml.tostring(root, "unicode") + "\n")


def write_image(frame: Frame, folder: Path) -> None:
    with replacing(folder / f"{frame.name}.png") as file:
        Image.fromarray(to_rgb(frame.screen)).save(file, "PNG")


def _add(parent: Xml.Element, **children: object) -> None:
    for tag, text in children.items():
        Xml.SubElement(parent, tag).text = str(text)


def read_folder(
    path: str | Path,
    classes: Iterable[str] = (),
    corners: str | None = None,
    *,
    kinds: Iterable[str] = (),
    check_options: bool = True,
) -> list[Frame]:
    """Every image that has a label file, bar the held-out ones.

    `classes` and `corners` are the commands' options. `kinds` are known besides the usual ones.
    """
    reader = _Reader(Path(path), ClassNames(classes, kinds), check_option(corners))
    frames = reader.frames()
    if check_options and reader.names.unused:
        raise InputError(f"--classes changes no label in {path}. Check it, or leave it out.")
    if check_options and corners and all(frame.corners == OURS for frame in frames):
        raise InputError(f"rqbench wrote every label in {path}. Leave out --corners.")
    return frames


def read_for_learning(folder: Path, classes: Iterable[str], corners: str | None) -> list[Frame]:
    if is_held_out(folder):  # or a later score would call them unseen
        raise InputError(f"{folder} has the frames to score on. Learn from the folder above it.")
    return read_folder(folder, classes, corners)


def has_held_out_labels(folder: Path) -> bool:
    return any((folder / HELD_OUT).rglob("[!.]*.xml", case_sensitive=False))


def count_conventions(frames: Iterable[Frame]) -> dict[str, int]:
    return dict(Counter(frame.corners for frame in frames).most_common())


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


class _Reader:
    """Reads a whole folder, so that its problems are told together."""

    def __init__(self, folder: Path, names: ClassNames, option: str | None) -> None:
        self._folder, self.names, self._option = folder, names, option
        self._labels, self._images = _list(folder)
        self._first_labels = cache(lambda: first_labels(read_manifest(folder)))
        self._label_of: dict[Path, Path] = {}  # by image
        self._problems: dict[str, dict[Path, None]] = defaultdict(dict)  # each one's files

    def frames(self) -> list[Frame]:
        frames = []
        for file in self._labels:
            with self._noting(file):
                frames.append(self._read(file))
        if self._problems:
            raise InputError(f"Mend the labels in {self._folder}. {_summary(self._problems)}")
        if not self._option:
            self._refuse_unknown_history(frames)
        return frames

    @contextmanager
    def _noting(self, file: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._problems[str(error)][file.relative_to(self._folder)] = None

    def _read(self, file: Path) -> Frame:
        root = annotation.parse(file)
        objects, kinds, difficult = root.findall("object"), [], set()
        for number, each in enumerate(objects):
            with self._noting(file):
                kinds.append(self.names.kind(each.findtext("name", "").strip()))
                if annotation.is_difficult(each):
                    difficult.add(number)
        image = _image_of(file, root.findtext("filename", ""), self._images)
        if (other := self._label_of.setdefault(image, file)) != file:
            raise InputError(f"It labels the same image as {other.name}. Keep one.")
        screen, size = _open(image)
        annotation.check_size(root, size)
        convention = convention_of(root, self._option)
        first = self._first_labels() if convention in RESAVERS and not self._option else None
        ours, boxes = first(screen) if first else set(), []
        labeller, corners = annotation.labeller(root), convention or "voc"
        for each in objects:
            with self._noting(file):
                numbers = annotation.corners(each)
                if ours and (box := to_box(numbers, OURS, size)) in ours:  # nobody moved it
                    labeller, corners = f"{labeller_of('fast')}, then saved in a tool", RESAVED
                else:
                    box = to_box(numbers, convention, size)
                boxes.append(box)
        return Frame(
            image.stem, screen, tuple(kinds), tuple(boxes), labeller, frozenset(difficult), corners
        )

    def _refuse_unknown_history(self, frames: list[Frame]) -> None:
        saved = next((frame for frame in frames if frame.corners in RESAVERS and frame.boxes), None)
        if not saved or self._first_labels():
            return
        manifest = read_manifest(self._folder)
        if (manifest and manifest.labeller) or OURS in count_conventions(frames):
            raise InputError(
                f"In {self._folder}, a labelling tool saved boxes, as on {saved.name}, that may be "
                f"rqbench's or its own. Give --corners {saved.corners} if you drew them there, "
                "or --corners voc if you only saved rqbench's again."
            )


def _open(image: Path) -> tuple[Screen, tuple[int, int]]:
    try:
        screen = read_frame(image)
    except InputError as error:  # without the file's name, so that like problems are told once
        raise InputError(str(error).replace(str(image), "Its image")) from error
    with Image.open(image) as picture:
        return screen, picture.size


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


def _summary(problems: Mapping[str, Mapping[Path, None]]) -> str:
    told = [
        ", ".join(map(str, [*files][:3]))
        + f" and {len(files) - 3} more" * (len(files) > 3)
        + f": {problem}"
        for problem, files in problems.items()
    ]
    more = len(told) - _PROBLEMS_SHOWN
    return " ".join(told[:_PROBLEMS_SHOWN]) + f" There are {more} more problems." * (more > 0)
