"""Scenes from real play in each game. Record them again with:

python -m rq_benchmark.validation
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rq_agent.perception.scene import KIND, KINDS, Scene
from rq_agent.support.stored import Stored, read_archive, write_archive

PATH = Path(__file__).with_name("scenes.npz")
SCENES = 500  # a game
FRAMES = 100_000
SEED = 1000


class _Header(Stored, frozen=True, kw_only=True):
    made_by: str
    kinds: tuple[str, ...]
    games: tuple[str, ...]


class Recording(NamedTuple):
    kinds: tuple[str, ...]
    scenes: dict[str, list[Scene]]  # by game


@cache
def recording(path: Path = PATH) -> Recording:
    header, arrays = read_archive(path, _Header, "recording")
    scenes = {}
    for game in header.games:
        counts, *rest = arrays[f"{game}/scenes"].T.tolist()
        objects = np.split(arrays[f"{game}/objects"].T.astype(np.int32, "C"), np.cumsum(counts))
        scenes[game] = [Scene(*parts) for parts in zip(objects[:-1], *rest, strict=True)]
    return Recording(header.kinds, scenes)


def record(games: tuple[str, ...], path: Path = PATH, frames: int = FRAMES) -> None:
    """Sample scenes evenly while rq-net learns, from random play to the best that it reaches."""
    kinds, arrays = list(KINDS), {}
    for game in games:
        seen, own_kinds = _play(game, frames)
        scenes = [seen[i] for i in np.linspace(0, len(seen) - 1, SCENES, dtype=int)]
        kinds += (kind for kind in own_kinds if kind not in kinds)
        objects = np.concatenate([scene.objects for scene in scenes])
        objects[:, KIND] = np.take([kinds.index(kind) for kind in own_kinds], objects[:, KIND])
        arrays[f"{game}/objects"] = objects.T.astype(np.int16, "C")  # columns compress better
        arrays[f"{game}/scenes"] = np.array([(len(s.objects), *s[1:]) for s in scenes], np.int16)
    made_by = f"the fast detector, while rq-net learned for {frames:,} frames with seed {SEED}"
    header = _Header(made_by=made_by, kinds=tuple(kinds), games=games)
    write_archive(path, header, arrays, compress=True)


def _play(game: str, frames: int) -> tuple[list[Scene], tuple[str, ...]]:
    from rq_agent.env.episode import play
    from rq_benchmark.records.settings import Settings
    from rq_benchmark.runs.identity import identify
    from rq_benchmark.runs.run import Run

    run = Run(
        identify(Settings(game=game, agent="rq-net", frames=frames, seed=SEED), None).settings
    )
    environment, agent = run.environments[0], run.agent
    scenes: list[Scene] = []

    def keep(*_: object) -> None:
        scene = environment.perception.scene
        if len(scene.objects):
            scenes.append(scene._replace(objects=scene.objects.copy()))

    while frames > 0:
        frames -= play(environment, agent, agent.learn, frames, keep).frames
    return scenes, environment.perception.kinds
