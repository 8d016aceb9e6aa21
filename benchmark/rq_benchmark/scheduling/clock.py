"""Timing the bare emulator and a detector."""

import time
from collections.abc import Callable, Iterable

from ale_py import ALEInterface

from rq_agent.actions import ACTIONS
from rq_agent.env.emulator import ALE_ACTION, Emulator
from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.games import Game
from rq_agent.perception.scene import Screen

_SCREENS_TIMED, _PATIENCE = 20, 1.0  # seconds


def bare_seconds(ale: ALEInterface, actions: Iterable[int]) -> float:
    """The time that ALE alone takes to start an episode and play these, with no look at it."""
    joysticks = [ALE_ACTION[action] for action in actions]
    started = time.perf_counter()
    ale.reset_game()
    for joystick in joysticks:
        ale.act(joystick)
        if ale.game_over():
            break
    return time.perf_counter() - started


def seconds_a_frame(
    detector: Callable[[Screen], object], game: Game, clock: Callable[[], float]
) -> float:
    """On a few frames from the start of a game."""
    emulator = Emulator(game.rom, PROTOCOLS["paper"], seed=0)
    emulator.reset()
    detector(emulator.screen)  # the first call compiles or loads things
    times: list[float] = []
    while len(times) < 2 or (len(times) < _SCREENS_TIMED and sum(times) < _PATIENCE):
        for _ in range(10):
            emulator.step(ACTIONS.index("FIRE"))
        started = clock()
        detector(emulator.screen)
        times.append(clock() - started)
    return sum(times) / len(times)
