"""The file that `rqbench detector fit` writes: colours and sizes for the fast detector, as TOML."""

import json
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import fields, replace

from rq_agent.perception.detectors.fast import FastDetector
from rq_agent.perception.games.description import Colours, Game, Sprite, Sprites
from rq_agent.support.errors import InputError
from rq_agent.support.toml_files import read_toml

_HEADER = "# From `rqbench detector fit`."


class Fitted(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1]
    rom: str = ""  # empty if the frames did not say
    background: Annotated[Colours, Meta(min_length=1)]
    land: Colours = ()
    ignored: Colours = ()  # neither an object nor a gap in the land
    sprites: Sprites

    def __post_init__(self) -> None:
        if all(sprite.kind != "agent" for sprite in self.sprites):
            raise ValueError("no sprite has the kind 'agent'")

    def detector(self, game: Game) -> FastDetector:
        game = replace(game, background=self.background, land=self.land, sprites=self.sprites)
        return FastDetector(game, self.ignored)

    def toml(self) -> str:
        lines = [
            f"{_HEADER} You may edit it: docs/detectors.md explains the keys.",
            *(line for line in _assignments(self) if not line.startswith("sprites")),
            "sprites = [",
            *(f"    {{ {', '.join(_assignments(sprite))} }}," for sprite in self.sprites),
            "]\n",
        ]
        return "\n".join(lines)


def _assignments(value: Fitted | Sprite) -> list[str]:
    """JSON's numbers, strings and lists are TOML's too."""
    return [
        f"{field.name} = {json.dumps(msgspec.to_builtins(its), ensure_ascii=False)}"
        for field in fields(value)
        if (its := getattr(value, field.name)) != field.default
    ]


def load_fitted(path: Path, game: Game) -> FastDetector:
    cure = "Make one with `rqbench detector fit`, `train` or `import`."
    cure += " Name a class of your own as file.py:Class." * (path.suffix.lower() == ".py")
    fitted = read_toml(path, Fitted, "fitted detector", cure)
    if fitted.rom not in ("", game.rom):
        raise InputError(f"{path} was fitted on {fitted.rom}. Fit one on frames of {game.rom}.")
    return fitted.detector(game)
