"""ALE under a named protocol. It gives out the screen and the score, and nothing else."""

from functools import cache
from typing import NamedTuple

import numpy as np
from ale_py import Action, ALEInterface, ALEState, LoggerMode, roms

from rq_agent.actions import ACTIONS
from rq_agent.env.protocols import STICKY_ACTIONS, Protocol
from rq_agent.perception.scene import HEIGHT, WIDTH
from rq_agent.support.errors import InputError, unknown
from rq_agent.support.seeds import derive

ALE_ACTION: dict[int, int] = {n: getattr(Action, name).value for n, name in enumerate(ACTIONS)}
_SCORE_WRAP = 1_000_000  # six digits on screen: passing them reads as a loss of nearly this much


class Flavour(NamedTuple):
    """A variant of a game. None is its default."""

    mode: int | None = None
    difficulty: int | None = None

    def checked(self, rom: str) -> Flavour:
        """With None for a default that was spelled out, so that one game has one name."""
        return self if self == _PLAIN else _checked(rom, self)


_PLAIN = Flavour()


@cache
def _checked(rom: str, flavour: Flavour) -> Flavour:
    ale = load_rom(rom, 1, 0, seed=0)
    valid = ale.getAvailableModes(), ale.getAvailableDifficulties()
    for name, value, values in zip(Flavour._fields, flavour, valid, strict=True):
        if value not in (None, *values):
            listed = ", ".join(map(str, values))
            raise InputError(f"{rom} has no {name} {value}. Choose from: {listed}.")
    state = ale.cloneState()
    usual = state.getCurrentMode(), state.getDifficulty()
    return Flavour(
        *(None if n == default else n for n, default in zip(flavour, usual, strict=True))
    )


def load_rom(
    rom: str,
    frame_skip: int,
    frame_cap: int,
    seed: int,
    flavour: Flavour = _PLAIN,
    sticky_actions: float = STICKY_ACTIONS,
) -> ALEInterface:
    if rom not in roms.get_all_rom_ids():  # ALE would end the process
        raise unknown("ROM", rom, roms.get_all_rom_ids())
    ALEInterface.setLoggerMode(LoggerMode.Error)
    path = str(roms.get_rom_path(rom))
    if ALEInterface.isSupportedROM(path) is None:
        raise InputError(f"ALE cannot play the ROM {rom!r} with one player. Choose another.")
    ale = ALEInterface()
    ale.setInt("random_seed", derive(seed, "emulator"))
    ale.setInt("frame_skip", frame_skip)
    ale.setInt("max_num_frames_per_episode", frame_cap)
    ale.setFloat("repeat_action_probability", sticky_actions)
    ale.loadROM(path)  # settings take effect only here
    if ale.getScreenDims() != (HEIGHT, WIDTH):
        raise InputError(f"The screen of {rom!r} is not {WIDTH} × {HEIGHT}. Choose another game.")
    mode, difficulty = flavour.checked(rom)
    if mode is not None:
        ale.setMode(mode)
    if difficulty is not None:
        ale.setDifficulty(difficulty)
    if (mode, difficulty) != _PLAIN:
        ale.reset_game()  # a flavour takes effect only here
    return ale


class Emulator:
    """`screen` and `earlier_screen` are the last two frames, overwritten by each step."""

    def __init__(self, rom: str, protocol: Protocol, seed: int, flavour: Flavour = _PLAIN) -> None:
        # We skip frames ourselves, to see objects that are drawn on alternate frames.
        self._ale = load_rom(rom, 1, protocol.frame_cap, seed, flavour, protocol.sticky_actions)
        self._skipped = range(protocol.frame_skip - 1)
        self.screen = np.zeros((HEIGHT, WIDTH), np.uint8)
        self.earlier_screen = self.screen.copy()

    def reset(self) -> None:
        self._ale.reset_game()
        self._ale.getScreen(self.screen)
        self.earlier_screen[:] = self.screen

    def step(self, action: int) -> int:
        """Hold `action` for one decision, and return the points scored."""
        ale = self._ale
        try:
            joystick = ALE_ACTION[action]
        except KeyError, TypeError:  # ALE would end the process
            raise InputError(f"The agent chose {action!r}. Return an int from 0 to 17.") from None
        points = 0
        for _ in self._skipped:
            points += ale.act(joystick)
        ale.getScreen(self.earlier_screen)
        points += ale.act(joystick)
        ale.getScreen(self.screen)
        return points + _SCORE_WRAP if points < -_SCORE_WRAP // 2 else points

    def frames(self) -> int:
        """Frames played in this episode."""
        return self._ale.getEpisodeFrameNumber()

    def ended(self) -> bool:
        """The game is over, or the episode has reached the frame cap."""
        return self._ale.game_over()

    def game_over(self) -> bool:
        return self._ale.game_over(with_truncation=False)

    def save(self) -> bytes:
        """The state between two episodes. ALE cannot replay from the middle of one."""
        state: bytes = self._ale.cloneState(include_rng=True).serialize()
        return state

    def restore(self, state: bytes) -> None:
        self._ale.restoreState(ALEState(state))
