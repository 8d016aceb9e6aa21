"""How much work a plan is, before it is done."""

import time
from collections.abc import Iterable
from typing import Any

from ale_py import ALEInterface
from joblib import cpu_count
from tabulate import tabulate

from rq_agent.actions import ACTIONS
from rq_agent.emulator import ALE_ACTION, load_rom
from rq_benchmark.counts import format_count
from rq_benchmark.plan import Plan
from rq_benchmark.records import Settings

# Rough, and used only for estimates.
_EPISODE_FRAMES = {"rq-net": 7_000}
_USUAL_EPISODE_FRAMES = 3_500
_SHARE_OF_BARE_SPEED = {"rq-net": 0.6}
_USUAL_SHARE = 0.9


def episode_frames(settings: Settings) -> int:
    return _EPISODE_FRAMES.get(settings.agent, _USUAL_EPISODE_FRAMES)


def expected_frames(settings: Settings) -> int:
    """Evaluation included."""
    episodes = (settings.episodes or 0) + len(settings.evaluate_at) * settings.evaluation_episodes
    return (settings.frames or 0) + episodes * episode_frames(settings)


def bare_seconds(ale: ALEInterface, actions: Iterable[int]) -> float:
    """The time that ALE alone takes to start an episode and play these, with no look at it."""
    joysticks = [ALE_ACTION[action] for action in actions]
    started = time.perf_counter()
    ale.reset_game()
    for joystick in joysticks:
        ale.act(joystick)
        if ale.game_over():
            break
    return time.perf_counter() - started


def dry_run(plan: Plan, workers: int | None) -> tuple[str, dict[str, object]]:
    """The runs and the time that they should take, as text and as data."""
    ale = load_rom("riverraid", frame_skip=4, frame_cap=4_000, seed=0)
    seconds_taken = bare_seconds(ale, [ACTIONS.index("FIRE")] * 1_000)
    speed, workers = ale.getFrameNumber() / seconds_taken, workers or cpu_count()
    rows: list[dict[str, Any]] = []
    seconds = []
    for name, arm in plan.arms.items():
        s, frames = arm.settings, expected_frames(arm.settings)
        seconds += [frames / speed / _SHARE_OF_BARE_SPEED.get(s.agent, _USUAL_SHARE)] * len(
            arm.seeds
        )
        budget = f"{format_count(s.budget)} {'episodes' if s.frames is None else 'frames'}"
        rows.append(
            {"arm": name, "agent": s.agent, "protocol": s.protocol, "budget": budget}
            | {"seeds": list(arm.seeds), "frames": frames * len(arm.seeds)}
        )
    total, frames = max(sum(seconds) / workers, max(seconds)), sum(row["frames"] for row in rows)
    shown = [
        row | {"seeds": _span(row["seeds"]), "frames": format_count(row["frames"])} for row in rows
    ]
    duration = (
        f"{total / 3600:.1f} hours" if total > 5400 else f"{max(total / 60, 0.1):.1f} minutes"
    )
    text = (
        f"{tabulate(shown, 'keys', disable_numparse=True)}\n\n{len(seconds)} runs and about "
        f"{format_count(frames)} frames with evaluation: about {duration} on {workers} workers. "
        "The length of an episode is a guess."
    )
    return text, {"arms": rows, "runs": len(seconds), "frames": frames, "seconds": round(total)}


def _span(seeds: list[int]) -> str:
    return f"{seeds[0]}-{seeds[-1]}" if len(seeds) > 1 else str(seeds[0])
