"""The exact layer: every stage's output against its pins."""

from importlib.metadata import version
from pathlib import Path

import numpy as np

from rq_agent.errors import InputError
from rq_agent.games import GAMES
from rq_agent.stored import Stored, read_json, write_json
from rq_benchmark.identity import first_difference
from rq_benchmark.regression import recordings
from rq_benchmark.regression.pins import NotComparableError, Pins, digest, holds
from rq_benchmark.regression.stages import STAGES, Recordings

EXACT = "exact.json"
INPUTS = "inputs"

type Changes = dict[str, list[str]]  # for each stage, the pins that do not hold


class ExactPins(Stored, frozen=True, kw_only=True):
    conditions: dict[str, str]
    stages: dict[str, Pins]


def check(folder: Path) -> Changes:
    if not (folder / EXACT).exists():
        raise InputError(f"{folder} has no {EXACT}. Make it with `rqbench regress --update`.")
    pinned = read_json(folder / EXACT, ExactPins, "file of pins")
    if difference := first_difference(pinned.conditions, _conditions(folder)):
        raise NotComparableError(f"{difference}. Restore it, or run `rqbench regress --update`.")
    inputs = _inputs(folder)
    changes = {}
    for name, stage in STAGES.items():
        try:
            now = stage(inputs)
        except Exception as error:  # a stage that crashes has changed too
            changes[name] = [f"it raised {type(error).__name__}: {error}"]
        else:
            changes[name] = _broken(pinned.stages.get(name, {}), now)
    return changes


def update(folder: Path) -> None:
    """Pin today's outputs. A game's input is recorded only if it has none."""
    for game in GAMES:
        if not (path := folder / INPUTS / f"{game}.npz").exists():
            recordings.save(path, recordings.record(game))
    inputs = _inputs(folder)
    stages = {name: stage(inputs) for name, stage in STAGES.items()}
    write_json(folder / EXACT, ExactPins(conditions=_conditions(folder), stages=stages))


def _broken(pinned: Pins, now: Pins) -> list[str]:
    return [name for name in pinned | now if not holds(pinned.get(name), now.get(name))]


def _inputs(folder: Path) -> Recordings:
    return {game: recordings.load(folder / INPUTS / f"{game}.npz") for game in GAMES}


def _conditions(folder: Path) -> dict[str, str]:
    # numpy may change a Generator's streams in a feature release, and rq-net draws from them.
    rng = np.random.default_rng(0)
    streams = (
        rng.normal(size=9) * 1e6,
        rng.random(9) * 1e6,
        rng.integers(99, size=9),
        rng.permutation(9),
    )
    files = sorted((folder / INPUTS).glob("*.npz"))
    return {
        "ale-py": version("ale-py"),
        "the hash of numpy's random streams": digest(np.array(streams).astype(int)),
        "the list of games": ", ".join(GAMES),
        "the hash of the inputs": digest([path.read_bytes() for path in files]),
    }
