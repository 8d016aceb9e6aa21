"""The built-in games. Each is a TOML file in this folder."""

from pathlib import Path

import msgspec

from rq_agent.errors import InputError, choose
from rq_agent.games.description import Game

__all__ = ["GAMES", "Game", "load_game"]

GAMES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def load_game(name: str) -> Game:
    """A built-in game by its ROM id, or the description in a .toml file."""
    path = Path(name) if name.endswith(".toml") else choose("game", name, GAMES)
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Game)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is no game description: {error}. See docs/games.md.") from error
