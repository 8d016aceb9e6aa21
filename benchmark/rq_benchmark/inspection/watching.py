"""A GIF of frozen play, with boxes, true relations and the chosen action: Figures 3 and 4."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageDraw

from rq_agent.actions import ACTIONS, JOYSTICK, ON_SCREEN
from rq_agent.agent import Observation
from rq_agent.env.environment import Environment
from rq_agent.env.spec import Spec
from rq_agent.perception.scene import HEADINGS, HEIGHT, WIDTH, X0, Y1
from rq_agent.support.errors import InputError
from rq_agent.support.files import check_new, replacing
from rq_benchmark.evaluation import Evaluator, Progress
from rq_benchmark.labelling.overlay import (
    DIM,
    FAINT,
    LIGHT,
    SCALE,
    blank,
    draw_boxes,
    ink,
    text_width,
    write,
)

FRAME_RATE = 60
MAX_SECONDS = 300
MAX_START = 3600

_MARGIN, _LIST_TOP = 14, 104
_FEW_ATOMS = 24  # a set this small is listed whole, and its true atoms light up
_WIDEST = 400  # pixels of a column


def record(
    frozen: Evaluator, out: Path, seconds: float = 5, start: float = 0, progress: Progress = float
) -> int:
    """Film the episodes that `evaluate` scores, end to end. Returns the number of pictures."""
    if out.suffix.lower() != ".gif":
        raise InputError(f"{out} would be a GIF. End its name with .gif.")
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"The length is {seconds:g} s. Choose above 0, up to {MAX_SECONDS}.")
    if not 0 <= start <= MAX_START:
        raise InputError(f"The start is at {start:g} s. Choose from 0 to {MAX_START}.")
    check_new(out)
    frozen.start()
    panel, environment = Panel(frozen.spec), frozen.environment
    step, played, pictures = frozen.spec.protocol.frame_skip / FRAME_RATE, 0, 0

    def film(observation: Observation, action: int) -> None:
        nonlocal pictures
        now = (played + environment.emulator.frames()) / FRAME_RATE
        progress(min(now / (start + seconds), 1))
        if now >= start:
            caption = (
                f"episode {len(frozen.scores) + 1} · {now:.1f} s · score {environment.score:,}"
            )
            gif.add(panel.draw(environment, observation, action, caption), step)
            pictures += 1
            if pictures * step >= seconds - 1e-9:
                raise _Cut

    with replacing(out) as file:
        gif = _Gif(file)
        with suppress(_Cut):
            while True:
                played += frozen.play_next(film).frames
        file.write(b";")  # a GIF's trailer
    progress(1)
    return pictures


class _Cut(BaseException):
    """Leaves the episode loop. It is no error, so nothing on the way may blame it on an agent."""


class Panel:
    """The screen with its boxes and, beside it, what the agent was told and what it chose."""

    def __init__(self, spec: Spec) -> None:
        self._title = spec.game.title + spec.choices.flavour
        self._relations = relations = spec.relations
        atoms, things = relations.atoms, relations.thing_atoms
        self._whole = len(atoms) <= _FEW_ATOMS
        self._size = 15 if self._whole else 11
        columns = [atoms] if self._whole else [atoms[:things], atoms[things:]]
        self._widths = [self._width(column) for column in columns]

    def _width(self, atoms: Sequence[str]) -> int:
        longest = sorted(atoms, key=len)[-20:]
        width = max((text_width(atom, self._size) for atom in longest), default=0)
        return min(max(width, 340 if self._whole else 165), _WIDEST) + _MARGIN

    def draw(
        self, environment: Environment, observation: Observation, action: int, caption: str
    ) -> Image.Image:
        tracker, left = environment.perception, WIDTH * SCALE + _MARGIN
        picture = blank(left + sum(self._widths), HEIGHT * SCALE)
        rows = tracker.scene.objects.tolist()
        objects = [(tracker.kinds[row[0]], row[X0 : Y1 + 1]) for row in rows]
        picture.paste(draw_boxes(environment.emulator.screen, objects))
        write(picture, left, 10, f"{self._title} · {caption}", DIM)

        heading = tracker.scene.heading if self._relations.frame == "heading" else 0
        on_screen = ON_SCREEN[heading][action]
        _joystick(picture, left + 22, 60, on_screen)
        write(picture, left + 60, 38, ACTIONS[action], ink("agent"), 20)
        turned = f": facing {HEADINGS[heading]}, {ACTIONS[on_screen]} on screen" if heading else ""
        write(picture, left + 60, 64, f"chosen action{turned}", DIM)

        true = observation.atoms.tolist()
        things = [atom for atom in true if atom < self._relations.thing_atoms]
        columns = {"True of objects": things, "True of the rest": true[len(things) :]}
        if self._whole:
            columns = {"True relations are lit": list(range(len(self._relations.atoms)))}
        if not observation.present:
            columns = {"The agent is off screen": next(iter(columns.values()))}
        for (title, atoms), width in zip(columns.items(), self._widths, strict=False):
            picture.paste(self._column(title, atoms, true, width), (left, _LIST_TOP))
            left += width
        return picture

    def _column(self, title: str, atoms: list[int], true: list[int], width: int) -> Image.Image:
        column, pitch = blank(width, HEIGHT * SCALE - _LIST_TOP), self._size * 4 // 3
        write(column, 0, 0, title, DIM, self._size)
        room = column.height // pitch - 2
        shown = atoms if len(atoms) <= room else atoms[: room - 1]
        for line, atom in enumerate(shown, 1):
            name = self._relations.atoms[atom]
            of_kinds = [each for each in map(ink, re.findall(r"\w+", name)) if each != LIGHT]
            colour = [*of_kinds, LIGHT][0] if atom in true else FAINT
            write(column, 0, 4 + line * pitch, name, colour, self._size)
        if hidden := len(atoms) - len(shown):
            write(column, 0, 4 + room * pitch, f"and {hidden} more", DIM, self._size)
        return column


def _joystick(picture: Image.Image, x: int, y: int, action: int) -> None:
    dx, dy, fire = JOYSTICK[action]
    pen, tip = ImageDraw.Draw(picture), (x + 13 * dx, y + 13 * dy)
    pen.rounded_rectangle((x - 22, y - 22, x + 22, y + 22), 6, outline=DIM)
    pen.line([(x, y), tip], LIGHT, 3)
    pen.circle(tip, 6, ink("obstacle") if fire else LIGHT)


class _Gif:
    """Writes each picture at once, as its changes. Pillow's `save` would hold them all."""

    _UNCHANGED = 255

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._seconds = file, 0.0
        self._last = np.array(self._UNCHANGED, np.uint8)

    def add(self, picture: Image.Image, seconds: float) -> None:
        if not self._seconds:
            header, _ = GifImagePlugin.getheader(picture.copy(), info={"loop": 0})
            self._file.writelines(header)
        pixels = np.asarray(picture)
        changes = np.where(pixels == self._last, np.uint8(self._UNCHANGED), pixels)
        # A GIF counts in hundredths, so each delay makes up for the rounding of those before.
        hundredths = round(100 * (self._seconds + seconds)) - round(100 * self._seconds)
        frame = GifImagePlugin.getdata(
            Image.fromarray(changes),
            duration=10 * hundredths,
            transparency=self._UNCHANGED,
            disposal=1,
        )
        self._file.writelines(frame)
        self._last, self._seconds = pixels, self._seconds + seconds
