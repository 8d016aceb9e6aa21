"""`rqbench train`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rq_agent.support.errors import InputError
from rq_benchmark.cli.classes import StockClasses, with_classes
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.display.counts import format_count, parse_count


def train(
    *,
    game: str,
    out: Path,
    agent: str = "rq",
    frames: Count | None = None,
    episodes: Count | None = None,
    seed: Count = 0,
    protocol: str = "paper",
    reward: str | None = None,
    relations: str | None = None,
    detector: str = "fast",
    classes: StockClasses = "",
    init: Path | None = None,
    only: str | None = None,
    parameters: Annotated[list[str] | None, Parameter(name="--set")] = None,
    evaluate_at: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    evaluation_episodes: Count | None = None,
    as_json: Json = False,
) -> None:
    """Train one agent. Run again, it resumes.

    Parameters
    ----------
    game
        A ROM id such as riverraid, several joined by +, or a description in a .toml file.
    out
        The run's folder, for policy.npz, episodes.csv and run.json.
    agent
        rq, rq-causal, rq-net, or your own as file.py:attr.
    frames
        The budget in emulator frames, like 400k or 8.4M.
    episodes
        The budget in episodes, in place of frames.
    seed
        The same seed gives the same episodes.
    protocol
        paper, machado or dopamine.
    reward
        near, away or score. By default, the agent's own.
    relations
        paper, paper-split, rich, or your own as file.py:attr. By default, the agent's own.
    detector
        fast, a learned detector's file, or your own as file.py:attr.
    init
        A policy file to start from.
    only
        Take just this part of that policy: for rq-causal, table or model.
    parameters
        One of the agent's parameters, like gamma=0.9. May be repeated.
    evaluate_at
        Points of the budget at which to play frozen, like 0 200k 400k.
    evaluation_episodes
        Episodes at each of those points. By default, 100.
    """
    from rq_benchmark.display.progress import bar
    from rq_benchmark.evaluation.agents import own_code_options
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
        protocol=protocol,
        reward=reward,
        relations=relations,
        detector=with_classes(detector, classes),
        parameters=dict(map(_parameter, parameters or ())),
        init=str(init) if init else None,
        only=only,
        evaluate_at=tuple(map(parse_count, evaluate_at or ())),
        evaluation_episodes=100 if evaluation_episodes is None else evaluation_episodes,
    )
    if evaluation_episodes and not evaluate_at:
        raise InputError("--evaluation-episodes alone evaluates nothing. Add --evaluate-at.")
    if len({name.lower() for name in settings.parameters}) < len(parameters or ()):
        raise InputError("--set gives one parameter twice. Keep one of its values.")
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
    several_games = " --game GAME" if len(settings.games) > 1 else ""
    lines.append(
        f"Learned from {format_count(record.frames)} frames. "
        f"Score it with: rqbench evaluate {out / POLICY}"
        f"{own_code_options(record.settings)}{several_games}"
    )
    show("\n".join(lines), record, as_json)


def _parameter(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise InputError(f"--set {text} has no number. Write it like gamma=0.9.") from None
