"""An experiment spelled out as arms of runs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from rq_agent.actions import ACTIONS
from rq_agent.env.choices import Choices
from rq_agent.perception.games import GAMES, game_id, load_game, split_games
from rq_agent.support.errors import InputError, refuse_idle
from rq_benchmark.display.counts import parse_count
from rq_benchmark.plan.experiment import Count, Experiment, Train, Transfer, load_experiment
from rq_benchmark.plan.layout import Arm, Pair, Plan, Role
from rq_benchmark.plan.sweeps import points
from rq_benchmark.records.settings import EVALUATION_EPISODES, MAX_FRAMES, Settings, check_range

MAX_RUNS = 20_000


def load_plan(profile: str | Path) -> Plan:
    return make_plan(load_experiment(profile), str(profile))


def make_plan(experiment: Experiment, name: str) -> Plan:
    arms: list[tuple[str, Arm]] = []
    pairs: list[Pair] = []
    for block in [*experiment.train, *experiment.transfer]:
        try:
            if isinstance(block, Transfer):
                new = [*_transfer_arms(block, pairs)]
            else:
                new = [*_train_arms(block, experiment)]
            if not any(arm.settings.evaluate_at for _, arm in new):
                why = "where no run is evaluated"
                refuse_idle(why, "", evaluation_episodes=block.evaluation_episodes)
            arms += new
        except InputError as error:
            raise InputError(f"{name}, block {block.name}: {error}") from error
        check_range("The number of runs", sum(len(arm.seeds) for _, arm in arms), 1, MAX_RUNS)
    if experiment.control_episodes != 0:
        controls = {(arm.settings.task, name): arm for name, arm in _controls(experiment)}
        arms += ((name, arm) for (_, name), arm in controls.items())
        if not controls:
            why = f"in {name}, which shows no score beside a control"
            refuse_idle(why, "", control_episodes=experiment.control_episodes)
    for arm_name, count in Counter(arm_name.lower() for arm_name, _ in arms).items():
        if count > 1:
            raise InputError(f"{name} asks for {arm_name} twice. Rename a block or drop a game.")
    _check_rivals(dict(arms).values())
    titles = own_titles(game for _, arm in arms for game in arm.settings.games)
    title = experiment.title or Path(name).stem
    return Plan(name=name, title=title, arms=dict(arms), pairs=pairs, titles=titles)


def _check_rivals(arms: Iterable[Arm]) -> None:
    first: dict[tuple[str, str], Settings] = {}
    for arm in (arm for arm in arms if arm.point and not arm.point.apart):
        ours = arm.settings
        other = first.setdefault((arm.block, ours.task), ours)
        if (ours.protocol, ours.frames, ours.episodes) != (
            other.protocol,
            other.frames,
            other.episodes,
        ):
            raise InputError(
                f"The sweeps named {arm.block} differ in protocol or budget, so they cannot "
                "be ranked together. Rename one, or set it `apart`."
            )


def own_titles(games: Iterable[str]) -> dict[str, str]:
    """Of the descriptions that can be read. Whatever plays a game says why one cannot."""
    titles = {}
    for game in dict.fromkeys(games):
        if game not in GAMES:
            with suppress(InputError, OSError):
                titles[game] = load_game(game).title
    return titles


def _train_arms(block: Train, experiment: Experiment) -> Iterator[tuple[str, Arm]]:
    for game in block.games:
        name, arm = _arm(block, "train", _short(game), game)
        if block.sweep:
            if block.against or arm.settings.budget not in arm.settings.evaluate_at:
                raise InputError(
                    "A sweep ranks frozen play at the end, on one game. Evaluate there, and leave "
                    "`against` out."
                )
            yield from ((f"{name}-{p.point.id}", p) for p in points(block.sweep, arm) if p.point)
            continue
        if block.against:
            if not any(
                (other.name, other.protocol) == (block.against, block.protocol)
                and other is not block
                and game in other.games
                and not other.sweep
                and _flavour(game, other) == _flavour(game, block)
                for other in experiment.train
            ):
                raise InputError(
                    f"No other [[train]] block named {block.against} plays {game} under the "
                    f"protocol {block.protocol}. Add one, or change `against`."
                )
            arm = replace(arm, against=f"{block.against}-{_short(game)}{_tag(arm.settings)}")
        yield name, arm


def _transfer_arms(block: Transfer, pairs: list[Pair]) -> Iterator[tuple[str, Arm]]:
    if block.against:
        raise InputError("A transfer is tested against its own scratch. Remove `against`.")
    if block.sweep:
        raise InputError("Only a [[train]] block can have a sweep. Remove it.")
    if (block.source_frames is None) == (block.source_episodes is None):
        raise InputError("Give either source_frames or source_episodes.")
    sources, flavours = {}, {}
    for source in map(game_id, block.sources):
        changes = {"frames": _count(block.source_frames), "episodes": _count(block.source_episodes)}
        changes |= _flavour(
            source, Choices(mode=block.source_mode, difficulty=block.source_difficulty)
        )
        name, arm = _arm(
            block, "source", f"source-{_short(source)}", source, evaluate_at=(), **changes
        )
        flavours[source] = arm.settings.flavour
        sources[source] = name
        yield name, arm
    for game in block.games:
        scratch, scratch_arm = _arm(block, "scratch", f"{_short(game)}-scratch", game)
        yield scratch, scratch_arm
        unseen = [
            source
            for source in sources
            if game not in split_games(source) or flavours[source] != scratch_arm.settings.flavour
        ]
        if not unseen:
            raise InputError(f"Every source has already played {game}. Add one that has not.")
        for source in unseen:
            name = f"{block.name}-{_short(game)}{_tag(scratch_arm.settings)}-from-{_short(source)}"
            arm = replace(scratch_arm, role="transfer", source=sources[source])
            yield name, arm
            pair = Pair(block=block.name, source=sources[source], scratch=scratch, transfer=name)
            for part in block.parts:
                pair.parts[part] = f"{name}-{part}-only"
                only = replace(arm.settings, only=part)
                yield pair.parts[part], replace(arm, role="part", settings=only)
            if block.test:
                pair = replace(pair, shuffled=f"{name}-shuffled", blind=f"{name}-blind")
                shuffled = replace(arm.settings, shuffle=True)
                blind = replace(
                    arm.settings, agent="blind", parameters={}, reading={}, evaluate_at=()
                )
                yield f"{name}-shuffled", replace(arm, role="shuffled", settings=shuffled)
                yield f"{name}-blind", replace(arm, role="blind", settings=blind)
            pairs.append(pair)
    for source, name in sources.items():
        if all(pair.source != name for pair in pairs):
            raise InputError(f"The source {source} has played all of `games`. Leave it out.")


def _arm(block: Train, role: Role, suffix: str, game: str, **changes: Any) -> tuple[str, Arm]:
    frames, episodes = _count(block.frames), _count(block.episodes)
    points = block.evaluate_at
    if points is None and len(split_games(game)) > 1:
        points = []  # a run on several games has no one score
    elif points is None:
        points = [frames or episodes or 0] if role == "train" else [0]
    values = block.choices() | ({} if role == "source" else _flavour(game, block))
    usual = EVALUATION_EPISODES if role == "train" else 20
    values |= {
        "agent": block.agent,
        "parameters": block.parameters,
        "evaluation_episodes": usual
        if block.evaluation_episodes is None
        else block.evaluation_episodes,
        "frames": frames,
        "episodes": episodes,
        "evaluate_at": tuple(map(parse_count, points)),
    }
    settings = Settings(game=game, seed=block.first_seed, **(values | changes))
    if role == "source":
        settings = replace(settings, evaluation_epsilon=None)
    settings.check_effects()
    check_range("The budget", settings.budget, 1, MAX_FRAMES)
    seeds = tuple(range(block.first_seed, block.first_seed + block.runs))
    return f"{block.name}-{suffix}{_tag(settings)}", Arm(
        role=role, block=block.name, settings=settings, seeds=seeds
    )


def _controls(experiment: Experiment) -> Iterator[tuple[str, Arm]]:
    """Random play and the best constant action, wherever a score will be shown."""
    blocks = [*experiment.train, *(block for block in experiment.transfer if block.test)]
    for block in blocks:
        for game in (game for game in block.games if len(split_games(game)) == 1):
            for agent, episodes in (("random", 0), ("constant", len(ACTIONS))):
                settings = Settings(
                    game=game,
                    agent=agent,
                    protocol=block.protocol,
                    episodes=episodes,
                    evaluate_at=(episodes,),
                    evaluation_episodes=experiment.control_episodes or EVALUATION_EPISODES,
                    **_flavour(game, block),
                )
                arm = Arm(role="control", block=agent, settings=settings, seeds=(0,))
                yield f"{agent}-{_short(game)}{_tag(settings)}-{block.protocol}", arm


def _flavour(game: str, choices: Choices) -> dict[str, Any]:
    """As a record will have it, with None for a default."""
    from rq_agent.env.emulator import Flavour  # reports import this file, and need no emulator

    flavour = Flavour(choices.mode, choices.difficulty)
    roms = (load_game(each).rom for each in split_games(game) if choices.flavour)
    found = {flavour.checked(rom) for rom in roms}
    return (found.pop() if len(found) == 1 else flavour)._asdict()


def _tag(settings: Settings) -> str:
    return "".join(f"-{word}" for word in re.findall(r"\w+", settings.flavour))


def _count(count: Count | None) -> int | None:
    return None if count is None else parse_count(count)


def _short(game: str) -> str:
    return Path(game).stem
