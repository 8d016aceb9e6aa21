"""The pinned inputs: short clips of random play, as screens and as the scenes seen in them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from rq_agent.actions import ACTIONS
from rq_agent.env.emulator import Emulator
from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import load_game
from rq_agent.perception.scene import KIND, Scene, Screen
from rq_agent.perception.tracker import Tracker
from rq_agent.support.seeds import draws
from rq_agent.support.stored import Stored, read_archive, write_archive

CLIP = 6  # decisions, with one action held
_MOST_CLIPS = 3000
_IN_PLAY, _KEPT_ONE_IN = 400, 16  # clips that start with the agent on screen


class Recording(NamedTuple):
    screens: Screen  # for each decision, the screen and the one a frame earlier
    scenes: list[Scene]
    kinds: tuple[str, ...]  # of the scenes' objects


class _Header(Stored, frozen=True, kw_only=True):
    kinds: tuple[str, ...]


def record(name: str) -> Recording:
    """Keep clips of play at even intervals, and each in which a kind first comes or first goes."""
    game = load_game(name)
    emulator = Emulator(game.rom, PROTOCOLS["paper"], seed=0)
    tracker = Tracker(game, load_detector("fast", game))
    screens: list[Screen] = []
    scenes: list[Scene] = []
    known: set[tuple[int, bool]] = set()
    in_play = 0
    emulator.reset()
    for action in draws(name, _MOST_CLIPS, len(ACTIONS)).tolist():
        if in_play == _IN_PLAY:
            break
        if emulator.ended():
            emulator.reset()
            tracker.reset()
        shown, seen = [], []
        for _ in range(CLIP):
            emulator.step(action)
            shown.append(np.stack([emulator.screen, emulator.earlier_screen]))
            seen.append(tracker.see(emulator.screen, emulator.earlier_screen, action))
        first, last = (set(scene.objects[:, KIND].tolist()) for scene in (seen[0], seen[-1]))
        events = {(kind, kind in last) for kind in first | last}
        in_play += bool(first)
        if (first and in_play % _KEPT_ONE_IN == 0) or events - known:
            screens += shown
            scenes += seen
            known |= events
    return Recording(np.stack(screens), scenes, tracker.kinds)


def save(path: Path, recording: Recording) -> None:
    arrays = {
        # Differences between decisions compress far better than screens.
        "changes": np.diff(recording.screens, axis=0, prepend=np.uint8(0)),
        "objects": np.concatenate([scene.objects for scene in recording.scenes]),
        "rest": np.array([(len(scene.objects), *scene[1:]) for scene in recording.scenes]),
    }
    write_archive(path, _Header(kinds=recording.kinds), arrays, compress=True)


def load(path: Path) -> Recording:
    header, arrays = read_archive(path, _Header, "recording")
    objects = np.split(arrays["objects"], arrays["rest"][:-1, 0].cumsum())
    rests = arrays["rest"][:, 1:].tolist()
    scenes = [Scene(boxes, *rest) for boxes, rest in zip(objects, rests, strict=True)]
    return Recording(arrays["changes"].cumsum(axis=0, dtype=np.uint8), scenes, header.kinds)
