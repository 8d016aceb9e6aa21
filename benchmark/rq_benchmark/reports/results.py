"""An experiment's folder, read once: each arm's finished runs and their curves."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from statistics import fmean

import numpy as np

from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.games import GAMES, load_game, split_games
from rq_agent.support.errors import InputError
from rq_benchmark.display.counts import format_count
from rq_benchmark.plan import Arm, Plan, read_plan
from rq_benchmark.records.folder import Record
from rq_benchmark.records.settings import Settings
from rq_benchmark.stats import Curve, read_curves
from rq_benchmark.stats.curves import Floats


def file_name(reference: str) -> str:
    """A user's `folder/file.py:attr` or `folder/game.toml`, less the folder on their machine."""
    return PureWindowsPath(reference).name  # it knows both separators


_TITLES = {game: load_game(game).title for game in GAMES}


def game_title(game: str, own: dict[str, str] | None = None) -> str:
    """`own` has the titles of users' games."""
    titles = _TITLES | (own or {})
    return titles.get(game) or " + ".join(
        titles.get(each) or file_name(each) for each in split_games(game)
    )


def _distinct_titles(plan: Plan) -> dict[str, str]:
    """A user's game never has the name of another game, theirs or built in."""
    played = (game for arm in plan.arms.values() for game in arm.settings.games)
    titles = {game: game_title(game, plan.titles) for game in played if game not in GAMES}
    for marks in [*map(file_name, titles)], range(1, len(titles) + 1):
        uses = Counter([*GAMES, *_TITLES.values(), *titles.values()])
        titles |= {
            game: f"{title} ({mark})"
            for (game, title), mark in zip(titles.items(), marks, strict=True)
            if uses[title] > 1
        }
    return titles


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass
class Runs:
    """An arm's finished runs. There may be none."""

    name: str
    arm: Arm
    by_folder: dict[Path, Record]
    label: str  # the agent, and its block where two would look alike
    title: str  # of its game

    @property
    def records(self) -> list[Record]:
        return list(self.by_folder.values())

    @property
    def settings(self) -> Settings:
        """With the agent's defaults filled in, once a run has finished."""
        return self.records[0].settings if self.by_folder else self.arm.settings

    @property
    def reward(self) -> str:
        return file_name(str(self.settings.reward))

    @property
    def frames(self) -> int:
        return round(fmean(record.frames for record in self.records))

    @property
    def budget(self) -> str:
        episodes = self.settings.episodes
        return counted(episodes, "episode") if episodes else f"{format_count(self.frames)} frames"

    @property
    def choices(self) -> str:
        """What the experiment's author set, beyond the agent and its reward."""
        asked = self.arm.settings
        parts = [f"relations {file_name(asked.relations)}"] if asked.relations else []
        if asked.detector != "fast":
            parts.append(f"detector {file_name(asked.detector)}")
        numbers = asked.reading | asked.parameters
        if asked.evaluation_epsilon is not None:
            numbers["the test's ε"] = asked.evaluation_epsilon
        return "; ".join(parts + [f"{key} = {value:g}" for key, value in numbers.items()])

    @cached_property
    def curves(self) -> list[Curve]:
        curves = []
        for folder, record in self.by_folder.items():
            (curve,) = read_curves(folder)
            curve.name = f"seed {record.settings.seed} of {self.name}"  # notes quote it
            curves.append(curve)
        return curves

    @cached_property
    def lengths(self) -> list[Floats]:
        """Of each run's training episodes, in frames."""
        return [np.diff(curve.frames, prepend=0) for curve in self.curves]

    @property
    def frame_cap(self) -> int:
        return PROTOCOLS[self.settings.protocol].frame_cap

    @property
    def capped_share(self) -> float:
        """Of the training frames, those in episodes that reached the frame cap."""
        lengths = np.concatenate(self.lengths)
        return float(np.average(lengths >= self.frame_cap, weights=lengths))

    def uncapped_curves(self) -> list[Curve]:
        kept = [lengths < self.frame_cap for lengths in self.lengths]
        runs = zip(self.lengths, self.curves, kept, strict=True)
        return [Curve(lengths[k].cumsum(), curve.scores[k]) for lengths, curve, k in runs]


def control_name(runs: Runs) -> str:
    action = runs.records[0].note
    return f"Best constant: {action}" if action else "Random play"


@dataclass
class Results:
    plan: Plan
    arms: dict[str, Runs]
    titles: dict[str, str]  # of users' games

    def finished(self, *roles: str) -> list[Runs]:
        return [runs for runs in self.arms.values() if runs.arm.role in roles and runs.by_folder]

    def trained(self) -> dict[str, list[Runs]]:
        """The arms that Table 2 scores, by game. A run on several games has no one score."""
        planned = (arm.settings for arm in self.plan.arms.values() if arm.role == "train")
        return {
            game: [runs for runs in self.finished("train") if runs.settings.task == game]
            for game in dict.fromkeys(each.task for each in planned if len(each.games) == 1)
        }

    def control(self, agent: str, like: Settings) -> Runs | None:
        """Random play or the best constant action, on the same game and protocol."""
        for runs in self.finished("control"):
            s = runs.settings
            if (s.agent, s.task, s.protocol) == (agent, like.task, like.protocol):
                return runs
        return None

    def missing(self) -> dict[str, list[int]]:
        """The seeds of each arm that have no finished run."""
        seeds = {
            name: sorted({*runs.arm.seeds} - {record.settings.seed for record in runs.records})
            for name, runs in self.arms.items()
        }
        return {name: absent for name, absent in seeds.items() if absent}


def read_results(out: Path) -> Results:
    plan = read_plan(out)
    titles = _distinct_titles(plan)
    arms = {
        name: Runs(
            name,
            arm,
            plan.records(out, name),
            file_name(arm.settings.agent),
            game_title(arm.settings.game, titles) + arm.settings.flavour,
        )
        for name, arm in plan.arms.items()
    }
    for name, runs in arms.items():
        if any(record.parts != runs.records[0].parts for record in runs.records):
            raise InputError(f"The runs of {name} differ in version. Delete and redo them.")
    tasks = {
        runs.arm.settings.task: runs.title for runs in arms.values() if runs.arm.settings.flavour
    }
    results = Results(plan, arms, titles | tasks)
    for scored in results.trained().values():
        looks = [(r.label, r.settings.reward, r.settings.protocol, r.budget) for r in scored]
        for runs, look in zip(scored, looks, strict=True):
            if looks.count(look) > 1 or runs.choices:
                runs.label += f" [{runs.arm.block}]"
    return results
