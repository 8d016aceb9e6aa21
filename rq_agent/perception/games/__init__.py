"""The built-in games. Each is a TOML file in this folder."""

from pathlib import Path

from rq_agent.perception.games.description import Game
from rq_agent.support.errors import InputError, unknown
from rq_agent.support.toml_files import read_toml

__all__ = ["GAMES", "Game", "load_game", "split_games"]

GAMES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def load_game(name: str) -> Game:
    """A built-in game by its ROM id, or the description in a .toml file."""
    if name not in GAMES and not name.lower().endswith(".toml"):
        raise InputError(f"{unknown('game', name, GAMES)} To add one, see docs/new-game.md.")
    return read_toml(GAMES.get(name, Path(name)), Game, "game description", "See docs/games.md.")


def split_games(game: str) -> list[str]:
    return [game] if game.lower().endswith(".toml") else game.split("+")
