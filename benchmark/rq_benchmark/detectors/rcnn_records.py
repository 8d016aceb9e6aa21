"""The records of `detector train`, `speed` and `errors`. Reading needs no torch or emulator."""

import zlib
from pathlib import Path

import numpy as np
from msgspec import Struct

from rq_agent.scene import HEIGHT, WIDTH, Screen
from rq_agent.stored import Stored


class _Accuracy(Struct, frozen=True):
    precision: float | None
    recall: float | None
    f1: float | None
    centroid_error: float | None


class _Agreement(Struct, frozen=True):
    same_frames: float | None


class _Ram(Struct, frozen=True):
    alive: int
    near: int


class Score(Stored, frozen=True, kw_only=True):
    """What a report shows of `scoring.Score`, whose module needs the emulator."""

    detector: str
    game: str
    reference: str
    frames: int
    held_out: bool
    overall: _Accuracy
    kinds: dict[str, _Accuracy]
    relations: dict[str, _Agreement]
    ram: _Ram | None
    cpu_seconds_a_frame: float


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
