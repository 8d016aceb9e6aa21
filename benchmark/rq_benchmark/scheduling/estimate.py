"""How much work a plan is, before it is done."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from tabulate import tabulate

from rq_agent.actions import ACTIONS
from rq_agent.env.emulator import load_rom
from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import load_game
from rq_agent.support.errors import choose
from rq_benchmark.display.counts import format_count
from rq_benchmark.evaluation import Evaluator
from rq_benchmark.evaluation.agents import blaming
from rq_benchmark.plan import Plan
from rq_benchmark.records.settings import MAX_EVALUATION_EPISODES, Settings, check_range
from rq_benchmark.scheduling.clock import bare_seconds, seconds_a_frame

# Rough, and used only for estimates.
_SHARE_OF_BARE_SPEED = {"rq-net": 0.6}
_USUAL_SHARE = 0.9
_SLOW = 0.002  # seconds a frame; a detector this slow takes longer than the emulator


def expected_frames(settings: Settings) -> int:
    """Evaluation included."""
    episodes = (settings.episodes or 0) + len(settings.evaluate_at) * settings.evaluation_episodes
    return (settings.frames or 0) + episodes * settings.episode_frames


def run_seconds(runs: Sequence[Settings]) -> tuple[list[float], dict[str, float]]:
    """The time that each run should take, and each slow detector's time a frame."""
    ale = load_rom("riverraid", frame_skip=4, frame_cap=4_000, seed=0)
    seconds_taken = bare_seconds(ale, [ACTIONS.index("FIRE")] * 1_000)
    speed = ale.getFrameNumber() / seconds_taken
    timed, seconds = {"fast": 0.0}, []
    for run in runs:
        game = load_game(run.games[0])
        if run.detector not in timed:
            with blaming(run.detector):
                detector = load_detector(run.detector, game)
                timed[run.detector] = seconds_a_frame(detector, game, time.perf_counter)
        looks = (1 + game.flickers) / choose("protocol", run.protocol, PROTOCOLS).frame_skip
        playing = 1 / speed / _SHARE_OF_BARE_SPEED.get(run.agent, _USUAL_SHARE)
        seconds.append(expected_frames(run) * (playing + looks * timed[run.detector]))
    return seconds, {name: each for name, each in timed.items() if each > _SLOW}


def warn_if_slow(runs: Sequence[Settings], workers: Callable[[], int] = lambda: 1) -> None:
    """Say on standard error how long these runs will take, if a detector holds them back."""
    if all(run.detector == "fast" for run in runs):
        return
    seconds, slow = run_seconds(runs)
    if slow:
        print(
            f"{_slowness(slow)}From the start, this will take about "
            f"{duration(_shared(seconds, max(workers(), 1)))}. "
            "The length of an episode is a guess.",
            file=sys.stderr,
        )


def as_run(frozen: Evaluator, episodes: int) -> Settings:
    """A run that would take as long as this frozen play."""
    check_range("The number of episodes", episodes, 1, MAX_EVALUATION_EPISODES)
    spec = frozen.spec
    return Settings(game=spec.name, agent=frozen.agent, episodes=episodes, **spec.choices.choices())


def dry_run(plan: Plan, workers: int) -> tuple[str, dict[str, object]]:
    """The runs and the time that they should take, as text and as data."""
    seconds, slow = run_seconds([arm.settings for arm in plan.arms.values() for _ in arm.seeds])
    rows: list[dict[str, Any]] = []
    for name, arm in plan.arms.items():
        s = arm.settings
        budget = f"{format_count(s.budget)} {'episodes' if s.frames is None else 'frames'}"
        rows.append(
            {"arm": name, "agent": s.agent, "protocol": s.protocol, "budget": budget}
            | {"seeds": list(arm.seeds), "frames": expected_frames(s) * len(arm.seeds)}
        )
    total, frames = _shared(seconds, workers), sum(row["frames"] for row in rows)
    shown = [
        row | {"seeds": _span(row["seeds"]), "frames": format_count(row["frames"])} for row in rows
    ]
    text = (
        f"{tabulate(shown, 'keys', disable_numparse=True)}\n\n{len(seconds)} runs and about "
        f"{format_count(frames)} frames with evaluation: about {duration(total)} on {workers} "
        f"workers. {_slowness(slow)}The length of an episode is a guess."
    )
    return text, {"arms": rows, "runs": len(seconds), "frames": frames, "seconds": round(total)}


def duration(seconds: float) -> str:
    if seconds > 2 * 86_400:
        return f"{seconds / 86_400:,.1f} days"
    if seconds > 5400:
        return f"{seconds / 3600:.1f} hours"
    return f"{max(seconds / 60, 0.1):.1f} minutes"


def _shared(seconds: list[float], workers: int) -> float:
    return max(sum(seconds) / workers, *seconds)


def _slowness(slow: dict[str, float]) -> str:
    return "".join(f"{name} takes {1000 * each:,.0f} ms a frame. " for name, each in slow.items())


def _span(seeds: list[int]) -> str:
    return f"{seeds[0]}-{seeds[-1]}" if len(seeds) > 1 else str(seeds[0])
