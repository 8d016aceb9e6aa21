"""The exact layer: every stage's output against its pins."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import numpy as np
from msgspec import field

from rq_agent.perception.games import GAMES
from rq_agent.support.errors import InputError
from rq_agent.support.stored import Stored, read_json, write_json
from rq_benchmark.records.settings import first_difference
from rq_benchmark.records.versions import VERSIONS
from rq_benchmark.regression import recordings
from rq_benchmark.regression.pins import NotComparableError, Pins, digest, holds
from rq_benchmark.regression.stages import STAGES, Recordings, part_name, parts_behind

EXACT = "exact.json"
INPUTS = "inputs"

type Changes = dict[str, list[str]]  # for each stage, the pins that do not hold


class ExactPins(Stored, frozen=True, kw_only=True):
    format: int = 2
    conditions: dict[str, str]
    versions: dict[str, int] = field(default_factory=dict)  # by part; 1 where it has none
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
            then = pinned.stages.get(name, {})
            # Pins of rqbench 0.1.0 say nothing of the parts that came later.
            changes[name] = _broken(then, now, then if pinned.format == 1 else then | now)
    raised = [part for part, now in _versions().items() if now != pinned.versions.get(part, 1)]
    if raised:  # or the next change to that part would pass for this one
        changes["versions"] = raised
    return changes


def update(folder: Path) -> None:
    """Pin today's outputs. A game's input is recorded only if it has none."""
    for game in GAMES:
        if not (path := folder / INPUTS / f"{game}.npz").exists():
            recordings.save(path, recordings.record(game))
    inputs = _inputs(folder)
    stages = {name: stage(inputs) for name, stage in STAGES.items()}
    pins = ExactPins(conditions=_conditions(folder), versions=_versions(), stages=stages)
    if (folder / EXACT).exists():
        _check_versions(read_json(folder / EXACT, ExactPins, "file of pins"), pins)
    write_json(folder / EXACT, pins)


def _check_versions(then: ExactPins, now: ExactPins) -> None:
    if any(then.conditions.get(key) != now.conditions[key] for key in now.conditions):
        return  # nothing shows whether it was our code that moved them
    for stage, pins in now.stages.items():
        pinned = then.stages.get(stage, {})
        for pin in _broken(pinned, pins, (name for name in pins if name in pinned)):
            parts = parts_behind(stage, pin)
            if parts and all(now.versions[part] <= then.versions.get(part, 1) for part in parts):
                raise InputError(
                    f"The pin {pin!r} moved, so behaviour changed. Raise the version of the "
                    f"{' or the '.join(parts)} in rq_benchmark/records/versions.py."
                )


def _versions() -> dict[str, int]:
    return {part_name(kind, x): n for kind, names in VERSIONS.items() for x, n in names.items()}


def _broken(pinned: Pins, now: Pins, names: Iterable[str]) -> list[str]:
    return [name for name in names if not holds(pinned.get(name), now.get(name))]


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
