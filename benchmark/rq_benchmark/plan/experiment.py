"""An experiment as its author writes it: a TOML file. The profiles are such files."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from rq_agent.env.choices import Choices
from rq_agent.perception.games import game_id
from rq_agent.support.errors import InputError, choose
from rq_agent.support.toml_files import read_toml

PROFILES = {
    name: Path(__file__).with_name("profiles") / f"{name}.toml"
    for name in ("quick", "ci", "full", "readings")
}

type Count = int | str  # 400000 or "400k"
type Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,59}$")]  # it names a folder
type Games = Annotated[list[str], Meta(min_length=1, max_length=100)]


class Range(Struct, frozen=True, forbid_unknown_fields=True):
    low: float
    high: float
    log: bool = False  # draw evenly on a logarithmic scale


class Sweep(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Every combination of `values` is a point, which runs as an arm of its own."""

    values: dict[str, Annotated[list[float | str], Meta(min_length=1)] | Range]
    samples: Annotated[int, Meta(ge=1, le=10_000)] | None = None  # points to draw, if not all
    seed: int = 0  # of that draw
    apart: str = ""  # why these points are shown but cannot win
    confirm_runs: Annotated[int, Meta(ge=2, le=1000)] = 5  # of the winner, on fresh seeds


class Train(Choices, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The same agent on each of `games`."""

    name: Name
    games: Games
    agent: str = "rq"
    parameters: dict[str, float] = {}
    frames: Count | None = None
    episodes: Count | None = None
    runs: Annotated[int, Meta(ge=1, le=1000)] = 5
    first_seed: int = 0
    evaluate_at: list[Count] | None = None  # by default, at the end
    evaluation_episodes: int | None = None  # by default, 100
    against: Name | None = None  # the [[train]] block to test this one against, game by game
    sweep: Sweep | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        force_setattr(self, "games", [*map(game_id, self.games)])


class Transfer(Train, frozen=True, kw_only=True):
    """Each of `games` from scratch, and from a policy of each of `sources`."""

    sources: Games
    source_frames: Count | None = None
    source_episodes: Count | None = None
    source_mode: int | None = None
    source_difficulty: int | None = None
    test: bool = True  # with controls and verdicts; if false, the pairs are only described
    parts: list[Name] = []  # of the source's policy, each also transferred alone
    evaluate_at: list[Count] | None = None  # by default, at the start
    evaluation_episodes: int | None = None  # by default, 20


class Experiment(Struct, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    title: str = ""
    train: list[Train] = []
    transfer: list[Transfer] = []
    control_episodes: int | None = None  # of each control: by default 100, and 0 leaves them out


def load_experiment(name: str | Path) -> Experiment:
    """A profile by its name, or a .toml file."""
    is_file = Path(name).suffix.lower() == ".toml"
    path = Path(name) if is_file else choose("profile", str(name).lower(), PROFILES)
    experiment = read_toml(path, Experiment, "experiment", "See docs/experiments.md.")
    if not experiment.train and not experiment.transfer:
        raise InputError(f"{name} asks for no run. Add a [[train]] or [[transfer]] block.")
    return experiment
