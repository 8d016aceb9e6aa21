"""A recording that stands in for the emulator and the tracker, so later stages run without them."""

from itertools import cycle
from typing import Any

from rq_agent.agent import Arrays
from rq_agent.env.spec import Spec
from rq_agent.perception.scene import Scene
from rq_agent.support.seeds import draws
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
    def __init__(self, recording: Recording) -> None:
        self.kinds, self._scenes = recording.kinds, cycle(recording.scenes)
        self.arrays: Arrays = {}

    def reset(self) -> None:
        """The scenes run on from one episode to the next."""

    def see(self, *_: object) -> Scene:
        self.scene = next(self._scenes)
        return self.scene


def taped(recording: Recording, tape: Tape) -> type[Spec]:
    """Specs whose environments meet the recording's scenes, and the one tape."""

    class Taped(Spec):
        def emulator(self, seed: int) -> Any:
            return tape

        def tracker(self, frozen: bool = False) -> Any:
            return _Scenes(recording)

    return Taped
