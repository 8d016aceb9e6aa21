"""What Table 2's numbers say, in words."""

from collections import defaultdict
from math import prod

import numpy as np

from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.games import GAMES
from rq_baselines.published import Published, published, published_score
from rq_benchmark.display.counts import format_count
from rq_benchmark.reports.paper.table2 import BBF_FRAMES, PAPER_FRAMES, dqn_for, strongest_rival
from rq_benchmark.reports.results import Results, Runs, counted
from rq_benchmark.reports.scores import (
    LAST_EPISODES,
    Sample,
    Score,
    difference,
    frozen_score,
    scores,
    share_scored,
)

SHORT = 1 / 3  # of the paper's length


def introduce(runs: Runs) -> str:
    s = runs.settings
    size = "a single run" if len(runs.records) == 1 else f"{len(runs.records)} runs"
    return f"{runs.label} (reward {runs.reward}, protocol {s.protocol}, {size} of {runs.budget})"


def score_phrase(score: Score) -> str:
    if score.kind == "frozen":
        return f"{score.mean:,.0f} in frozen play"
    return f"{score.mean:,.0f} over its last {counted(score.episodes, 'training episode')}"


def describe(runs: Runs, results: Results) -> str:
    """How an arm compares with DQN and the controls, and what to bear in mind."""
    main = scores(runs)[0]
    text = f"{introduce(runs)} scores {score_phrase(main)}"
    if dqn := dqn_for(runs.settings.task, runs.frames):
        last = published(dqn.game, "dqn")[-1]
        rivals = [dqn, last] if main.mean > dqn.mean and last != dqn else [dqn]
        versus = (_versus_published(main, row, f"DQN's {row.mean:,.0f}") for row in rivals)
        text += f": {', and '.join(versus)}."
    else:
        text += ". No published score is on record for this game."
    parts = [text, protocol_caveat(runs) if dqn else "", _against_strongest(runs, main)]
    parts += [_against_controls(runs, results), length_caveat(runs), coverage_caveat(runs)]
    return " ".join(filter(None, [*parts, _cap_caveat(runs)]))


def _against_strongest(runs: Runs, score: Score) -> str:
    rival = strongest_rival(runs)
    if rival is None:
        return ""
    versus = _versus_published(score, rival, f"the {rival.mean:,.0f} of {rival.name}")
    text = f"Beside the best score on record for no more frames, it is {versus}."
    ours, theirs = (PROTOCOLS[p].frame_cap for p in (runs.settings.protocol, rival.source.nearest))
    if ours != theirs:
        text += f" That agent's episodes last up to {theirs:,} frames, and these up to {ours:,}."
    return text


def _versus_published(score: Score, row: Published, name: str) -> str:
    name += f" at {format_count(row.frames or 0)} frames"
    return _versus(score.over_runs, Sample.published(row), name)


def _versus(ours: Sample, other: Sample, name: str) -> str:
    gap = difference(ours, other)
    if gap is None:
        size = f"{ours.mean / other.mean:.2f} times" if other.mean > 0 else "against"
        return f"{size} {name} (too little data to test)"
    interval = f"(difference {gap.low:+,.0f} to {gap.high:+,.0f}, at 95%)"
    side = "above" if gap.low > 0 else "below" if gap.high < 0 else "within noise of"
    return f"{side} {name} {interval}"


def _against_controls(runs: Runs, results: Results) -> str:
    score = scores(runs)[-1]
    one_policy = len(score.by_run) == 1 and score.kind == "frozen"
    ours = Sample.of(score.by_run[0]) if one_policy else score.over_runs
    parts = []
    for agent in ("random", "constant"):
        if control := results.control(agent, runs.settings):
            theirs = Sample.of(scores(control)[0].by_run[0])
            if agent == "random":
                parts.append(_versus(ours, theirs, f"random play's {theirs.mean:,.0f}"))
            else:
                action = control.records[0].note
                parts.append(_versus(ours, theirs, f"the {theirs.mean:,.0f} of holding {action}"))
    if not parts:
        return "There is no run of random play to compare it with."
    whose = "This one policy's" if one_policy else "Its"
    return f"{whose} {score.kind} score, {score.mean:,.0f}, is {', and '.join(parts)}."


def protocol_caveat(runs: Runs) -> str:
    ours, theirs = PROTOCOLS[runs.settings.protocol], PROTOCOLS["machado"]
    if ours == theirs:
        return ""
    gaps = [f"frame skip {ours.frame_skip} against DQN's {theirs.frame_skip}"]
    if ours.frame_cap != theirs.frame_cap:
        gaps.append(f"episodes of up to {ours.frame_cap:,} frames against {theirs.frame_cap:,}")
    if not ours.sticky_actions:
        gaps.append("no sticky actions")
    if frozen_score(runs):
        gaps.append("frozen play against training episodes")
    return f"That is not like for like: {', '.join(gaps)}."


def length_caveat(runs: Runs) -> str:
    if runs.frames >= SHORT * PAPER_FRAMES or runs.settings.task not in GAMES:
        return ""
    share = f"{100 * runs.frames / PAPER_FRAMES:.2g}%"
    return f"Training was short: {share} of the paper's {format_count(PAPER_FRAMES)} frames."


def coverage_caveat(runs: Runs) -> str:
    if scores(runs)[0].kind != "training" or (share := share_scored(runs)) <= 0.5:
        return ""
    return (
        f"The training episodes scored cover {'all' if share == 1 else f'{share:.0%}'} of its "
        "learning, so that score is an average over learning, not the level reached."
    )


def _cap_caveat(runs: Runs) -> str:
    cap, lengths = runs.frame_cap, [each[-LAST_EPISODES:] for each in runs.lengths]
    if (share := np.mean(np.concatenate(lengths) >= cap)) <= 0.5:
        return ""
    return (
        f"Of its last training episodes, {share:.0%} reach the cap of {cap:,} frames, so its score "
        "mostly measures how fast it earns points."
    )


def against_bbf(results: Results) -> dict[str, float]:
    """The geometric mean of our frozen score over BBF's, for each agent with all six games."""
    ratios: dict[str, dict[str, float]] = defaultdict(dict)
    for runs in results.finished("train"):
        s, score = runs.settings, frozen_score(runs)
        if score and (s.protocol, s.frames) == ("dopamine", BBF_FRAMES):
            for bbf in published(s.task, "bbf_rr8", BBF_FRAMES):
                ratios[f"{runs.label} (reward {s.reward})"][s.task] = score.mean / bbf.mean
    games = {game for game in GAMES if published(game, "bbf_rr8")}
    return {
        name: prod(found.values()) ** (1 / len(games))
        for name, found in ratios.items()
        if found.keys() == games
    }


def bbf_sentence(name: str, ratio: float) -> str:
    bbf = published_score("riverraid", "bbf_rr8", BBF_FRAMES)
    return (
        f"Over all six games at {format_count(BBF_FRAMES)} frames under dopamine, the frozen "
        f"score of {name} is {ratio:.2f} times that of {bbf.name} (geometric mean, not tested). "
        f"BBF learns from pixels, and its protocol differs: {bbf.source.differences}."
    )
