"""What a run is asked to do, and what it leaves in its folder. Reading needs no emulator."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import force_setattr

from rq_agent.errors import InputError, folded, refuse_idle, spelled
from rq_agent.files import write
from rq_agent.stored import Stored, read_json, write_json
from rq_benchmark.csv_text import comma_separated

STARTED = "settings.json"  # written first, and removed once RECORD is there
CHECKPOINT = "checkpoint.npz"
EPISODES = "episodes.csv"
POLICY = "policy.npz"
RECORD = "run.json"  # written last: a run is finished if it has one

EVALUATION_EPISODES = 100
MAX_FRAMES = 10**9
MAX_EPISODES = 10**6
MAX_EVALUATION_EPISODES = 10_000
MAX_EVALUATIONS = 1_000
MAX_SEED = 2**63 - 1


def check_range(what: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise InputError(f"{what} is {value:,}. Choose from {lowest:,} to {highest:,}.")


def split_games(game: str) -> list[str]:
    return [game] if game.lower().endswith(".toml") else game.split("+")


class Settings(Struct, frozen=True, kw_only=True):
    """One run. Its budget is in `frames` or in `episodes`."""

    game: str  # several, joined by +, take turns
    agent: str = "rq"
    seed: int = 0
    frames: int | None = None
    episodes: int | None = None
    protocol: str = "paper"
    reward: str | None = None  # None is the agent's default; a record holds what that was
    relations: str | None = None
    detector: str = "fast"
    parameters: dict[str, float] = {}
    init: str | None = None  # a policy file to start from; a record holds its digest
    only: str | None = None  # the part of that policy to take, if not all
    shuffle: bool = False  # the control: that policy with its relations shuffled
    evaluate_at: tuple[int, ...] = ()  # in the budget's unit
    evaluation_episodes: int = EVALUATION_EPISODES

    def __post_init__(self) -> None:
        for field in ("agent", "protocol", "reward", "relations"):
            if name := getattr(self, field):
                force_setattr(self, field, folded(name))
        force_setattr(self, "detector", spelled(self.detector, ["fast"]))
        if (self.frames is None) == (self.episodes is None):
            raise InputError("A run needs one budget. Give either frames or episodes.")
        least = 0 if self.evaluate_at else 1  # a run may only evaluate
        unit, most = ("episodes", MAX_EPISODES) if self.frames is None else ("frames", MAX_FRAMES)
        check_range(f"The number of {unit}", self.budget, least, most)
        check_range("The seed", self.seed, 0, MAX_SEED)
        check_range("The number of evaluations", len(self.evaluate_at), 0, MAX_EVALUATIONS)
        check_range("evaluation_episodes", self.evaluation_episodes, 1, MAX_EVALUATION_EPISODES)
        for point in self.evaluate_at:
            check_range(f"An evaluation point, in {unit},", point, 0, self.budget)
        if self.evaluate_at and len(self.games) > 1:
            raise InputError(
                "A run on several games has no one score. Use `evaluate --game` after."
            )

    def check_effects(self) -> None:
        """Of what a user asks for. A stored run opens whatever its settings are."""
        if self.shuffle and not self.init:
            refuse_idle("without init, a policy to shuffle", "", shuffle=True)
        if self.agent == "random":
            refuse_idle(
                "on random play, which learns nothing",
                "",
                reward=None if self.reward == "score" else self.reward,
                init=self.init,
            )

    @property
    def budget(self) -> int:
        return self.frames or self.episodes or 0

    @property
    def games(self) -> list[str]:
        return split_games(self.game)


class Evaluation(Struct, frozen=True, kw_only=True):
    """Frozen play, after this much training."""

    frames: int
    episodes: int
    epsilon: float
    scores: list[int]

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def sd(self) -> float | None:
        """Over episodes."""
        return stdev(self.scores) if len(self.scores) > 1 else None


class Edge(Struct, frozen=True):
    """Of a causal model: in `context`, `action` changes `outcome`."""

    context: str  # an atom, or "on screen"
    action: str  # one end of a part of the joystick, against its other end
    outcome: str  # an atom, "on screen" or "reward"
    effect: float  # on the outcome's probability, or on the reward
    trials: int  # in the context
    evidence: float  # log10 of the e-value


class Start(Stored, frozen=True, kw_only=True):
    """All that decides a run's outcome."""

    settings: Settings
    digests: dict[str, str]  # of the code and of each file that the settings name
    versions: dict[str, str]
    commit: str | None


class Record(Start, frozen=True, kw_only=True):
    frames: int  # learned from: the last episode is played out past a budget in frames
    source_frames: int  # that the initial policy had learned from
    evaluations: list[Evaluation]
    note: str = ""  # such as which constant action won
    edges: list[Edge] | None = None  # at the end, if the agent has a causal model

    @property
    def final(self) -> Evaluation | None:
        """The evaluation at the end of training, if there was one."""
        last = self.evaluations[-1] if self.evaluations else None
        return last if self.settings.budget in self.settings.evaluate_at else None


class Logged(NamedTuple):
    """A training episode."""

    frames: int  # so far, at its end
    score: int  # the game's own points, never the shaped reward
    game: int = 0  # an index into `Settings.games`


def read_record(folder: Path) -> Record:
    return read_json(folder / RECORD, Record, "record")


def finish(folder: Path, record: Record) -> None:
    """Call it last: a folder with a record counts as finished."""
    write_json(folder / RECORD, record)
    for leftover in (folder / CHECKPOINT, folder / STARTED, *folder.glob(".*.partial")):
        leftover.unlink(missing_ok=True)


def write_episodes(folder: Path, log: Iterable[Logged], games: list[str]) -> None:
    columns = 4 if len(games) > 1 else 3
    rows = ((n, each.frames, each.score, games[each.game]) for n, each in enumerate(log, 1))
    table = [("episode", "frames", "score", "game"), *rows]
    write(folder / EPISODES, comma_separated(row[:columns] for row in table))
