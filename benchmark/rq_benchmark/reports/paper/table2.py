"""Table 2: our scores, the controls and the published rows that bear on them."""

from typing import Literal

from msgspec import Struct

from rq_agent.learners import LEARNERS
from rq_agent.perception.games import GAMES
from rq_baselines.published import STICKY_LEARNERS, Published, published
from rq_benchmark.display.counts import format_count
from rq_benchmark.reports.results import Results, Runs, control_name
from rq_benchmark.reports.scores import Score, scores
from rq_benchmark.reports.tables import Table

PAPER_FRAMES = 8_400_000
DQN_FRAMES = 10_000_000
BBF_FRAMES = 400_000

_KEY = (
    "Scores are the game's own points. Scored on: the episodes of each run, either the last of "
    "training, as Machado et al. score, or frozen play after it. SD over runs is the spread of "
    "their means; SD over episodes is the spread within a run."
)
_PUBLISHED = (
    "A published row is listed under the nearest of our protocols, with a * where it differs from "
    "that one. The published deep agents learn to see from pixels."
)


class Row(Struct, frozen=True, kw_only=True):
    kind: Literal["ours", "control", "published"]
    game: str
    name: str
    arm: str | None = None
    protocol: str
    reward: str | None = None
    frames: int | None
    runs: int | None
    scored_on: str  # training, frozen or, where the source does not say, episodes
    episodes: int | None  # a run
    mean: float
    sd_runs: float | None
    sd_episodes: float | None
    note: str  # the author's choices, or how a published row's protocol differs
    source: str = ""


def key(results: Results) -> str:
    """How to read the table, and what help the agents in it had."""
    trained = results.trained()
    agents = {
        r.settings.agent for arms in trained.values() for r in arms if r.settings.game in GAMES
    }
    parts = [_KEY, _PUBLISHED] if trained.keys() & GAMES.keys() else [_KEY]
    parts.append("The agents trained here are given each game's perception, deaths included.")
    if tuned := [agent for agent in LEARNERS if agent in agents]:
        parts.append(f"We tuned {' and '.join(tuned)} on built-in games.")
    return " ".join(parts)


def dqn_for(game: str, frames: int) -> Published | None:
    """DQN at the first published budget that is no smaller than `frames`, or at its last."""
    rows = published(game, "dqn")
    return next((row for row in rows if (row.frames or 0) >= frames), rows[-1] if rows else None)


def strongest_rival(runs: Runs) -> Published | None:
    """For an arm that is above DQN, the best score published for no more frames."""
    dqn = dqn_for(runs.settings.task, runs.frames)
    if dqn is None or scores(runs)[0].mean <= dqn.mean:
        return None
    rivals = (row for row in published(dqn.game) if row.agent in STICKY_LEARNERS)
    in_budget = (row for row in rivals if (row.frames or 0) <= runs.frames)
    return max(in_budget, key=lambda row: row.mean, default=None)


def relevant(game: str, arms: list[Runs]) -> list[Published]:
    rows = [dqn_for(game, runs.frames) for runs in arms]
    rows += published(game, "dqn")[-1:] + published(game, "sarsa")[:1]
    if any(runs.settings.protocol == "dopamine" for runs in arms):
        rows += published(game, "bbf_rr8") + published(game, "dreamerv3", BBF_FRAMES)
    rows += map(strongest_rival, arms)
    return list(dict.fromkeys(filter(None, rows + published(game, "human"))))


def table2_rows(results: Results) -> dict[str, list[Row]]:
    """For each game: the paper's cells, ours, the controls, then other published scores."""
    by_game = {}
    for game, arms in results.trained().items():
        papers = published(game, "dqn", DQN_FRAMES) + published(game, "paper_rq")
        controls = [runs for runs in results.finished("control") if runs.settings.task == game]
        rows = [
            *map(_published, papers),
            *(_ours(runs, score) for runs in arms + controls for score in scores(runs)),
            *(_published(row) for row in relevant(game, arms) if row not in papers),
        ]
        if rows:
            by_game[game] = rows
    return by_game


def _ours(runs: Runs, score: Score) -> Row:
    s, control = runs.settings, runs.arm.role == "control"
    budget = f"after {runs.budget}" if s.episodes and not control else ""
    return Row(
        kind="control" if control else "ours",
        game=s.task if s.task in GAMES else runs.title,
        name=control_name(runs) if control else runs.label,
        arm=runs.name,
        protocol=s.protocol,
        reward=None if control else runs.reward,
        frames=None if control else runs.frames,
        runs=len(score.by_run),
        scored_on=score.kind,
        episodes=score.episodes,
        mean=score.mean,
        sd_runs=score.over_runs.sd,
        sd_episodes=score.sd_episodes,
        note="; ".join(filter(None, (budget, runs.choices))),
    )


def _published(row: Published) -> Row:
    source = row.source
    kinds = {"training": "training", "evaluation": "frozen"}
    return Row(
        kind="published",
        game=row.game,
        name="RQ-learning (the paper)" if row.agent == "paper_rq" else row.name,
        protocol=source.nearest,
        frames=row.frames,
        runs=row.runs,
        scored_on=next((kinds[word] for word in kinds if word in source.scoring), "episodes"),
        episodes=100 if " 100 " in source.scoring else None,
        mean=row.mean,
        sd_runs=row.sd if source.sd_over == "runs" else None,
        sd_episodes=row.sd if source.sd_over == "episodes" else None,
        note=source.differences,
        source=source.short_citation,
    )


def game_table(title: str, rows: list[Row]) -> Table:
    headers = ["agent", "score", "SD over runs", "SD over episodes", "frames", "runs", "scored on"]
    return Table(
        title=title,
        headers=[*headers, "protocol", "reward", "note"],
        align="lrrrrrllll",
        rows=[_cells(row) for row in rows],
        kinds=[row.kind for row in rows],
    )


def _cells(row: Row) -> list[str]:
    differs = row.kind == "published" and row.note
    return [
        row.name,
        *("-" if x is None else f"{x:,.1f}" for x in (row.mean, row.sd_runs, row.sd_episodes)),
        format_count(row.frames) if row.frames else "-",
        str(row.runs or "-"),
        f"{row.episodes or ''} {row.scored_on}".strip(),
        row.protocol + ("*" if differs else ""),
        row.reward or "-",
        f"* {row.note}" if differs else row.note,
    ]
