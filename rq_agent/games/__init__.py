"""The built-in games. Each is a TOML file in this folder."""

from pathlib import Path

from rq_agent.errors import choose
from rq_agent.games.description import Game
from rq_agent.toml_files import read_toml

__all__ = ["GAMES", "Game", "load_game"]

GAMES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def load_game(name: str) -> Game:
    """A built-in game by its ROM id, or the description in a .toml file."""
    path = Path(name) if name.endswith(".toml") else choose("game", name, GAMES)
    return read_toml(path, Game, "game description", "See docs/games.md.")
