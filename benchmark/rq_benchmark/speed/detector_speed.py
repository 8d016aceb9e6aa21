"""Detectors beside the bare emulator."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from rq_agent.actions import ACTIONS
from rq_agent.env.emulator import ALE_ACTION, load_rom
from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import load_game
from rq_benchmark.evaluation.agents import blaming
from rq_benchmark.labelling.dataset import make_dataset
from rq_benchmark.labelling.fitting import fit_folder
from rq_benchmark.scheduling.clock import seconds_a_frame

_LABELLED_FRAMES = 65  # as in the paper
_BARE_FRAMES = 40  # a timing


class DetectorSpeed(Struct, frozen=True):
    game: str
    detector: str
    microseconds: float  # a frame
    over_bare: float  # that time, over the bare emulator's for a frame


def detector_speed(game: str, detector: str, label: str | None = None) -> DetectorSpeed:
    described = load_game(game)
    with blaming(detector):
        ours = seconds_a_frame(load_detector(detector, described), described, time.perf_counter)
    ale, fire = load_rom(described.rom, _BARE_FRAMES, 0, seed=0), ALE_ACTION[ACTIONS.index("FIRE")]
    bare = seconds_a_frame(lambda _: ale.act(fire), described, time.perf_counter) / _BARE_FRAMES
    return DetectorSpeed(game, label or detector, 1e6 * ours, ours / bare)


def fitted_speed(game: str) -> DetectorSpeed:
    """Of a detector fitted now, on frames that the fast one labels."""
    with TemporaryDirectory() as scratch:
        frames, file = Path(scratch, "frames"), Path(scratch, "fitted.toml")
        make_dataset(game, _LABELLED_FRAMES, frames, held_out=0)
        fit_folder(frames, file)
        return detector_speed(game, str(file), "fitted")
