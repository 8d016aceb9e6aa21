"""What a run leaves in its folder."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import msgspec
from msgspec import Struct, field
from msgspec.structs import force_setattr

from rq_agent.learners.causal_graph import Edge
from rq_agent.support.files import write
from rq_agent.support.stored import Stored, read_json, write_json
from rq_benchmark.display.csv_text import comma_separated
from rq_benchmark.records.migration import parts_of_format_1, settings_of_format_1
from rq_benchmark.records.settings import Settings, first_difference

STARTED = "settings.json"  # written first, and removed once RECORD is there
CHECKPOINT = "checkpoint.npz"
EPISODES = "episodes.csv"
POLICY = "policy.npz"
RECORD = "run.json"  # written last: a run is finished if it has one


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


class Start(Stored, frozen=True, kw_only=True):
    """All that decides a run's outcome."""

    format: int = 2
    settings: Settings
    parts: dict[str, str] = field(default_factory=dict)  # each with its version, as in rq-v1
    digests: dict[str, str] | msgspec.UnsetType = msgspec.UNSET  # format 1 had these instead
    versions: dict[str, str]  # of the libraries
    commit: str | None

    def __post_init__(self) -> None:
        if self.format == 1:
            force_setattr(self, "settings", settings_of_format_1(self.settings))
            force_setattr(self, "parts", parts_of_format_1(self.settings, self.digests or {}))
            force_setattr(self, "digests", msgspec.UNSET)
            force_setattr(self, "format", 2)

    def changed_since(self, earlier: Start) -> str | None:
        difference = first_difference(earlier.parts, self.parts)
        return difference and f"its {difference}"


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
