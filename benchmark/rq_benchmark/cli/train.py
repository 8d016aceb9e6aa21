"""`rqbench train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rq_agent.support.errors import InputError
from rq_benchmark.cli.classes import StockClasses, with_classes
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.playing import USUAL, Where
from rq_benchmark.display.counts import format_count, parse_count


def train(
    *,
    game: str,
    out: Path,
    agent: str = "rq",
    frames: Count | None = None,
    episodes: Count | None = None,
    seed: Count = 0,
    where: Where = USUAL,
    reward: str | None = None,
    reading: list[str] | None = None,
    classes: StockClasses = "",
    init: Path | None = None,
    only: str | None = None,
    parameters: Annotated[list[str] | None, Parameter(name="--set")] = None,
    evaluate_at: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    evaluation_episodes: Count | None = None,
    as_json: Json = False,
) -> None:
    """Train one agent. Run again, it resumes.

    Args:
        game: A game such as riverraid, several joined by +, or a description in a .toml file.
        out: The run's folder, for policy.npz, episodes.csv and run.json.
        agent: rq, rq-causal, rq-net, or your own as file.py:attr.
        frames: The budget in emulator frames, like 400k or 8.4M.
        episodes: The budget in episodes, in place of frames.
        seed: The same seed gives the same episodes.
        reward: near, away, move, travel, distance, score, or your own as file.py:attr. By default,
            the agent's own.
        reading: A distance or a reward's size, like far=50. May be repeated.
        init: A policy file to start from.
        only: Take just this part of that policy: for rq-causal, table or model.
        parameters: One of the agent's parameters, like gamma=0.9. May be repeated.
        evaluate_at: Points of the budget at which to play frozen, like 0 200k 400k.
        evaluation_episodes: Episodes at each of those points. By default, 100.
    """
    from rq_benchmark.display.progress import bar
    from rq_benchmark.evaluation.agents import own_code
    from rq_benchmark.records.folder import POLICY, RECORD
    from rq_benchmark.records.settings import Settings
    from rq_benchmark.runs import training
    from rq_benchmark.scheduling import estimate

    settings = Settings(
        game=game,
        agent=agent,
        seed=seed,
        frames=frames,
        episodes=episodes,
        reward=reward,
        reading=_numbers("--reading", reading or []),
        parameters=_numbers("--set", parameters or []),
        **replace(where, detector=with_classes(where.detector or "fast", classes)).given(),
        init=str(init) if init else None,
        only=only,
        evaluate_at=tuple(map(parse_count, evaluate_at or ())),
        evaluation_episodes=100 if evaluation_episodes is None else evaluation_episodes,
    )
    if evaluation_episodes and not evaluate_at:
        raise InputError("--evaluation-episodes alone evaluates nothing. Add --evaluate-at.")
    settings.check_effects()
    if not (out / RECORD).exists():
        estimate.warn_if_slow([settings])
    with bar(f"{agent} on {game}") as progress:
        record = training.train(settings, out, progress)
    lines = [
        f"After {format_count(each.frames)} frames: mean {each.mean:,.1f} over "
        f"{len(each.scores)} frozen episodes."
        for each in record.evaluations
    ]
    own = own_code(record.settings).items()
    options = "".join(f" --{part} {name}" for part, name in own if part != "reward")
    several_games = " --game GAME" if len(settings.games) > 1 else ""
    lines.append(
        f"Learned from {format_count(record.frames)} frames. "
        f"Score it with: rqbench evaluate {out / POLICY}"
        f"{options}{several_games}"
    )
    show("\n".join(lines), record, as_json)


def _numbers(option: str, texts: list[str]) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for text in texts:
        name, _, value = map(str.strip, text.partition("="))
        if name.lower() in map(str.lower, numbers):
            raise InputError(f"{option} gives one parameter twice. Keep one of its values.")
        try:
            numbers[name] = float(value)
        except ValueError:
            raise InputError(f"{option} {text} has no number. Write it like name=0.9.") from None
    return numbers
