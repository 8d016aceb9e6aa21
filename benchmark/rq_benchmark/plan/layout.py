"""A plan's arms, and where their runs lie. Its folder keeps it, for reports to read."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from rq_agent.support.errors import InputError
from rq_agent.support.stored import Stored, read_json
from rq_benchmark.records.folder import RECORD, Record, read_record
from rq_benchmark.records.settings import Settings

PLAN = "plan.json"

type Role = Literal[
    "train",
    "control",
    "source",
    "scratch",
    "transfer",
    "shuffled",
    "blind",
    "part",
    "point",
    "winner",
]


class Point(Struct, frozen=True, kw_only=True):
    """An arm's place in a sweep."""

    id: str  # the same for the same settings, whatever else the sweep holds
    values: dict[str, float | str]
    apart: str
    confirm_runs: int


class Arm(Struct, frozen=True, kw_only=True):
    """Runs that differ only in their seed."""

    role: Role
    block: str  # the name of the block that asked for it
    settings: Settings
    seeds: tuple[int, ...]
    source: str | None = None  # the arm whose run of the same seed gives the initial policy
    against: str | None = None  # the arm that this one is tested against
    point: Point | None = None


class Pair(Struct, frozen=True, kw_only=True):
    """A transfer from one source to one game, as the names of its arms."""

    block: str
    source: str
    scratch: str
    transfer: str
    shuffled: str | None = None  # the controls are None where the pair is only described
    blind: str | None = None
    parts: dict[str, str] = {}  # the arms that take one part of the policy, by part


class Plan(Stored, frozen=True, kw_only=True):
    format: int = 2  # 2 added flavours, readings and sweeps
    name: str  # what --profile was given
    title: str
    arms: dict[str, Arm]
    pairs: list[Pair]
    titles: dict[str, str] = field(default_factory=dict)  # of users' games, by their files

    def asked(self) -> dict[str, Arm]:
        """The arms that the experiment names. A sweep's winner is known only once it has run."""
        return {name: arm for name, arm in self.arms.items() if arm.role != "winner"}

    def records(self, out: Path, arm: str) -> dict[Path, Record]:
        """An arm's finished runs, by folder."""
        folders = (run_folder(out, arm, seed) for seed in self.arms[arm].seeds)
        return {folder: read_record(folder) for folder in folders if (folder / RECORD).exists()}


def run_folder(out: Path, arm: str, seed: int) -> Path:
    return out / "runs" / arm / f"seed-{seed}"


def read_plan(out: Path) -> Plan:
    if not (out / PLAN).exists():
        raise InputError(f"{out} has no {PLAN}. Give a folder that `rqbench benchmark` wrote.")
    return read_json(out / PLAN, Plan, "plan")
