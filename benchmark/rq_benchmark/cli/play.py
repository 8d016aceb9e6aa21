"""`rqbench train`, `evaluate` and `detect`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rq_agent.errors import InputError
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.detector import StockClasses, with_classes
from rq_benchmark.counts import format_count, parse_count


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
    evaluation_episodes: Count = 100,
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
        Episodes at each of those points.
    """
    from rq_benchmark import estimate, records, training
    from rq_benchmark.agents import own_code_options
    from rq_benchmark.progress import bar

    settings = records.Settings(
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
        evaluation_episodes=evaluation_episodes,
    )
    if not (out / records.RECORD).exists():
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
        f"Score it with: rqbench evaluate {out / records.POLICY}"
        f"{own_code_options(record.settings)}{several_games}"
    )
    show("\n".join(lines), record, as_json)


def _parameter(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise InputError(f"--set {text} has no number. Write it like gamma=0.9.") from None


def evaluate(
    policy: str,
    /,
    *,
    game: str | None = None,
    episodes: Count = 100,
    seed: Count = 0,
    protocol: str | None = None,
    agent: str | None = None,
    relations: str | None = None,
    detector: str | None = None,
    classes: StockClasses = "",
    as_json: Json = False,
) -> None:
    """Score a policy by frozen play.

    Parameters
    ----------
    policy
        A policy.npz, random, or a constant action like constant:FIRE.
    game
        By default, the policy's own.
    episodes
        How many to play.
    seed
        The same seed gives the same episodes.
    protocol
        paper, machado or dopamine. By default, the policy's own.
    agent
        Needed if the policy was trained with an agent of your own.
    relations
        Needed if the policy was trained with relations of your own.
    detector
        By default, the policy's own.
    """
    from rq_benchmark.estimate import as_run, warn_if_slow
    from rq_benchmark.evaluation import frozen_play
    from rq_benchmark.progress import bar

    detector = with_classes(detector or "", classes) or None
    own_code = {"agent": agent, "relations": relations, "detector": detector}
    frozen = frozen_play(policy, game=game, seed=seed, protocol=protocol, **own_code)
    warn_if_slow([as_run(frozen, episodes)])
    with bar(f"{frozen.agent} on {frozen.game}") as progress:
        result = frozen.evaluate(episodes, progress)
    spread = (
        "from one episode" if result.sd is None else f"SD {result.sd:,.1f} over {episodes} episodes"
    )
    conditions = {"game": frozen.game, "protocol": frozen.protocol, "epsilon": result.epsilon}
    show(
        f"Mean {result.mean:,.1f}, {spread} ({frozen.game}, protocol {frozen.protocol}, "
        f"ε {result.epsilon:g}, seed {seed}).",
        {"mean": result.mean, "sd": result.sd, "scores": result.scores, "seed": seed} | conditions,
        as_json,
    )


def detect(
    *images: Path,
    game: str,
    detector: str = "fast",
    classes: StockClasses = "",
    overlay: Path | None = None,
    as_json: Json = False,
) -> None:
    """List the objects in saved frames, as x0 y0 x1 y1 with x1 and y1 just outside.

    Parameters
    ----------
    images
        PNG files of the emulator's 160 × 210 screen.
    game
        A ROM id such as riverraid, or a description in a .toml file.
    detector
        fast, a learned detector's file, or your own as file.py:attr.
    overlay
        A folder in which to write each frame with its boxes drawn, as NAME.boxes.png.
    """
    from rq_benchmark import detection

    if not images:
        raise InputError("There is nothing to look at. Give one or more PNG files.")
    found = detection.detect(images, game, with_classes(detector, classes))
    if overlay:
        detection.write_overlays(images, found, overlay)
    lines = []
    for image, objects in zip(images, found, strict=True):
        lines += [f"{image}:", *(f"  {each['kind']:<10} {each['box']}" for each in objects)]
    show("\n".join(lines), found, as_json)
