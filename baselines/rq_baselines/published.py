"""Published Atari scores, each with the protocol that it was measured under."""

import csv
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec.structs import replace

from rq_agent.support.errors import choose


class Source(msgspec.Struct, frozen=True, kw_only=True):
    """Who measured a score, and how."""

    short_citation: str
    citation: str
    protocol: str
    nearest: Literal["paper", "machado", "dopamine"]
    differences: str  # from our protocol `nearest`; empty if none is known
    scoring: str
    inferred: str  # what was not checked against the authors' own text or files
    sd_over: Literal["runs", "episodes"] | None


class Published(msgspec.Struct, frozen=True, kw_only=True):
    """One agent's raw game score after training on `frames` emulator frames."""

    agent: str
    name: str
    game: str
    frames: int | None  # None for human and random play
    runs: int | None  # None where the source does not say
    mean: float
    sd: float | None  # over `source.sd_over`
    source: Source


_PAPER = Source(
    short_citation="Martínez et al.",
    citation="Martínez, Morales and Sucar, Relational Representation for Knowledge Transfer in "
    "Reinforcement Learning, Table 2",
    protocol="frame skip 4; the rest is unstated",
    nearest="paper",
    differences="sticky actions, life-loss signal and episode cap are unstated",
    scoring="mean of 100 episodes",
    inferred="that the SD is over the episodes of a single run",
    sd_over="episodes",
)
_MACHADO = Source(
    short_citation="Machado et al. 2018",
    citation="Machado et al. 2018, Revisiting the Arcade Learning Environment, arXiv 1709.06009, "
    "Tables 8 and 9",
    protocol="frame skip 5, sticky actions 0.25, 18 actions, no life-loss signal, "
    "18,000 frames an episode at most",
    nearest="machado",
    differences="",
    scoring="mean of each run's last 100 training episodes",
    inferred="figures, frame skip and sticky actions are second-hand; the games' names, the "
    "action set, life-loss signal, episode cap, scoring and the 50M column's budget are inferred",
    sd_over="runs",
)
_ZOO = Source(
    short_citation="Quan and Ostrovski 2020",
    citation="Quan and Ostrovski 2020, DQN Zoo, dqn_zoo/atari_data.py",
    protocol="no sticky actions, 1 to 30 no-op starts, 108,000 frames an episode at most",
    nearest="dopamine",
    differences="no sticky actions; no-op starts; frame skip and action set are unstated",
    scoring="mean of evaluation episodes",
    inferred="that actions were not sticky",
    sd_over=None,
)
_BBF = Source(
    short_citation="Schwarzer et al. 2023",
    citation="Schwarzer et al. 2023, Bigger, Better, Faster, arXiv 2305.19452",
    protocol="frame skip 4, sticky actions 0.25, minimal actions, life-loss signal, "
    "up to 30 no-op starts, 108,000 frames an episode at most",
    nearest="dopamine",
    differences="life-loss signal; minimal actions; no-op starts",
    scoring="mean of 100 evaluation episodes a run",
    inferred="sticky actions, budget, frame skip and action set",
    sd_over="runs",
)
_BBF_NOT_STICKY = replace(
    _BBF,
    protocol=_BBF.protocol.replace("sticky actions 0.25", "no sticky actions"),
    differences=f"no sticky actions; {_BBF.differences}",
)
_DREAMER = Source(
    short_citation="Hafner et al. 2025",
    citation="Hafner et al. 2025, Mastering diverse control tasks through world models",
    protocol="frame skip 4, sticky actions 0.25, 18 actions, no life-loss signal, "
    "up to 30 no-op starts, 108,000 frames an episode at most",
    nearest="dopamine",
    differences="no-op starts",
    scoring="mean of the training episodes of the last 400k frames",
    inferred="scoring",
    sd_over="runs",
)
_DOPAMINE = Source(
    short_citation="Castro et al. 2018",
    citation="Castro et al. 2018, Dopamine, arXiv 1812.06110",
    protocol="frame skip 4, sticky actions 0.25, minimal actions, no life-loss signal, "
    "108,000 frames an episode at most",
    nearest="dopamine",
    differences="minimal actions",
    scoring="mean of the training episodes of the last 1M frames",
    inferred="action set and scoring",
    sd_over="runs",
)
_BTR = Source(
    short_citation="Beyond The Rainbow",
    citation="Beyond The Rainbow, results.csv of VIPTankz/BeyondTheRainbowICML at 71cf61a",
    protocol="frame skip 4, sticky actions 0.25, minimal actions, no life-loss signal, "
    "up to 30 no-op starts, 108,000 frames an episode at most",
    nearest="dopamine",
    differences="minimal actions; no-op starts",
    scoring="mean of 100 evaluation episodes, possibly of a single run",
    inferred="sticky actions, action set and episode cap",
    sd_over=None,
)

AGENTS: dict[str, tuple[str, Source]] = {
    "paper_rq": ("RQ-learning", _PAPER),
    "dqn": ("DQN", _MACHADO),
    "sarsa": ("Sarsa(λ) + Blob-PROST", _MACHADO),
    "human": ("Human", _ZOO),
    "random": ("Random play", _ZOO),
    "bbf_rr2": ("BBF, replay ratio 2", _BBF),
    "bbf_rr8": ("BBF, replay ratio 8", _BBF),
    "bbf_rr2_nonsticky": ("BBF, replay ratio 2, no sticky actions", _BBF_NOT_STICKY),
    "bbf_rr8_nonsticky": ("BBF, replay ratio 8, no sticky actions", _BBF_NOT_STICKY),
    "dreamerv3": ("DreamerV3", _DREAMER),
    "dopamine_dqn": ("DQN (Dopamine)", _DOPAMINE),
    "rainbow": ("Rainbow (Dopamine)", _DOPAMINE),
    "iqn": ("IQN (Dopamine)", _DOPAMINE),
    "btr": ("Beyond The Rainbow", _BTR),
}
STICKY_LEARNERS = [  # measured with sticky actions, as our agents are
    agent for agent, (_, source) in AGENTS.items() if "sticky actions 0.25" in source.protocol
]


def published(game: str, agent: str | None = None, frames: int | None = None) -> list[Published]:
    """The scores on `game`, each agent's by rising budget. Empty if none was published."""
    if agent is not None:
        choose("published agent", agent := agent.lower(), AGENTS)
    return [
        row
        for row in _rows()
        if row.game == game and agent in (None, row.agent) and frames in (None, row.frames)
    ]


def published_score(game: str, agent: str, frames: int | None = None) -> Published:
    """The one score that must exist. Leave `frames` out for human and random play."""
    by_frames = {str(row.frames): row for row in published(game, agent)}
    return choose(f"budget of {agent} on {game}", str(frames), by_frames)


@cache
def _rows() -> list[Published]:
    lines = files("rq_baselines").joinpath("published.csv").read_text("utf-8").splitlines()
    rows = []
    for cells in csv.DictReader(lines):
        name, source = AGENTS[cells["agent"]]
        fields = {column: cell or None for column, cell in cells.items()}
        rows.append(
            msgspec.convert({**fields, "name": name, "source": source}, Published, strict=False)
        )
    return rows
