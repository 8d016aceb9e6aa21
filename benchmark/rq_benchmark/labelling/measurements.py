"""What `detector score`, `train`, `speed` and `errors` write. Reading needs no emulator."""

import zlib
from pathlib import Path

import numpy as np
from msgspec import Struct, field

from rq_agent.perception.scene import HEIGHT, WIDTH, Screen
from rq_agent.support.stored import Stored


class Accuracy(Struct, frozen=True, kw_only=True):
    """Walls are counted in pixels. A share of nothing is None."""

    labelled: int
    found: int
    matched: int
    precision: float | None
    recall: float | None
    f1: float | None
    centroid_error: float | None  # the mean over matches, in pixels


class Agreement(Struct, frozen=True, kw_only=True):
    """Of relations, on still frames where the labels or the detector have an agent."""

    frames: int
    same_frames: float | None  # the share on which every atom is the same
    same_atoms: float | None  # of atoms true on either side, the share true on both


class RamAgreement(Struct, frozen=True, kw_only=True):
    alive: int  # frames on which RAM has the agent alive, though it may not be drawn
    found: int  # of those, with an agent detected
    near: int  # of those, close enough to where RAM has it to match
    error: float | None  # the mean distance, in pixels
    dying: int
    ghosts: int  # dying frames with an agent detected


class Score(Stored, frozen=True, kw_only=True):
    detector: str
    game: str
    reference: str  # who made the labels
    frames: int
    held_out: bool  # the frames are a dataset's held-out ones
    overall: Accuracy  # all objects together, without the walls
    kinds: dict[str, Accuracy]
    relations: dict[str, Agreement]  # by relation set
    ram: RamAgreement | None
    seconds_a_frame: float  # by the clock
    cpu_seconds_a_frame: float
    corners: dict[str, int] = field(default_factory=dict)  # frames by convention, if recorded
    difficult: int = 0  # labelled boxes that count neither way


class Example(Struct, frozen=True):
    """A frame with what was detected in it."""

    packed_screen: bytes
    objects: list[tuple[str, tuple[int, int, int, int]]]

    @property
    def screen(self) -> Screen:
        pixels = zlib.decompressobj().decompress(self.packed_screen, HEIGHT * WIDTH)
        return np.frombuffer(pixels, np.uint8).reshape(HEIGHT, WIDTH)


class Training(Stored, frozen=True, kw_only=True, tag="training"):
    detector: str
    backbone: str
    images: int
    seed: int
    device: str
    cpu_seconds: float
    losses: dict[str, list[float]]  # each part's mean in each epoch
    examples: list[Example]
    held_out: bool  # the examples were not learned from
    corners: dict[str, int] = field(default_factory=dict)  # as in Score


def training_files(detector: Path) -> list[Path]:
    """Its record, and the figures of its loss and its detections."""
    ends = "json", "loss.png", "detections.png"
    return [detector.with_suffix(f".training.{end}") for end in ends]


class Speed(Stored, frozen=True, kw_only=True, tag="speed"):
    detector: str
    device: str
    seconds: float  # of CPU time, a frame
    stock_seconds: float  # of Detecto's default model, untrained

    @property
    def ratio(self) -> float:
        return self.stock_seconds / self.seconds


class Level(Struct, frozen=True):
    error: float  # as it came out: the share of objects missed, or their mean shift in pixels
    scores: list[int]


class Mark(Struct, frozen=True, kw_only=True):
    """A real detector's errors, and the policy's scores on it."""

    detector: str
    missed: float
    centroid_error: float
    held_out: bool = True  # the frames on which those two were measured
    corners: dict[str, int] = field(default_factory=dict)  # of those frames, as in Score
    scores: list[int]


class Errors(Stored, frozen=True, kw_only=True, tag="errors"):
    agent: str
    trained_frames: int
    game: str
    protocol: str
    seed: int
    clean: list[int]
    misses: list[Level]
    jitter: list[Level]
    mark: Mark | None = None
