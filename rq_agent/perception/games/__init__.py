"""The built-in games. Each is a TOML file in this folder."""

import re
from pathlib import Path

from rq_agent.perception.games.description import Game
from rq_agent.support.errors import InputError, unknown
from rq_agent.support.toml_files import read_toml

__all__ = ["GAMES", "Game", "bare_name", "game_id", "load_game", "split_games"]

GAMES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def load_game(name: str) -> Game:
    """A built-in game by any of its names, or the description in a .toml file."""
    if (name := game_id(name)) not in GAMES and not name.lower().endswith(".toml"):
        raise InputError(f"{unknown('game', name, GAMES)} To add one, see docs/new-game.md.")
    return read_toml(GAMES.get(name, Path(name)), Game, "game description", "See docs/games.md.")


def bare_name(name: str) -> str:
    """One spelling for River Raid, riverraid, ALE/Riverraid-v5 and RiverraidNoFrameskip-v4."""
    extras = r"^[^+]*[/:]|\.toml$|(-ram)?(noframeskip|deterministic)?(-v\d+)?$|[\W_]"
    return re.sub(extras, "", name.strip().lower())


def game_id(game: str) -> str:
    """The ROM id of each built-in game in a name. Anything else is left as it is."""
    ids = {bare_name(each): each for each in GAMES}
    return "+".join(
        each if each.lower().endswith(".toml") else ids.get(bare_name(each), each)
        for each in split_games(game)
    )


def split_games(game: str) -> list[str]:
    return [game] if game.lower().endswith(".toml") else game.split("+")
