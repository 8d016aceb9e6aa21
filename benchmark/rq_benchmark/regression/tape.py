"""A recording that stands in for the emulator and the tracker, so later stages run without them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from unittest.mock import patch

from rq_agent import environment
from rq_agent.games import Game
from rq_agent.scene import Scene
from rq_agent.seeds import draws
from rq_benchmark.regression.recordings import Recording

# Each episode's decisions, and whether it ends by game over or by the frame cap.
_EPISODES = ((17, True), (29, False), (41, True))
_FRAME_SKIP = 4


class Tape:
    """Pays the same points and ends the same episodes, whatever the joystick does."""

    screen = earlier_screen = None

    def __init__(self) -> None:
        self.joystick: list[int] = []
        self._points = cycle((10 * draws("points", 101, 8)).tolist())
        self._episodes = cycle(_EPISODES)

    def reset(self) -> None:
        self._played, (self._length, self._lost) = 0, next(self._episodes)

    def step(self, action: int) -> int:
        self.joystick.append(action)
        self._played += 1
        return int(next(self._points))

    def frames(self) -> int:
        return _FRAME_SKIP * self._played

    def ended(self) -> bool:
        return self._played == self._length

    def game_over(self) -> bool:
        return self.ended() and self._lost


class _Scenes:
    def __init__(self, recording: Recording, game: Game) -> None:
        self.game = game
        self.kinds, self._scenes = recording.kinds, cycle(recording.scenes)

    def reset(self) -> None:
        """The scenes run on from one episode to the next."""

    def see(self, *_: object) -> Scene:
        self.scene = next(self._scenes)
        return self.scene


@contextmanager
def playing(recording: Recording) -> Iterator[Tape]:
    """Each Environment made in here meets the recording's scenes, and the one tape."""
    tape = Tape()
    with patch.multiple(
        environment, Emulator=lambda *_: tape, Tracker=lambda game, _: _Scenes(recording, game)
    ):
        yield tape
