"""`rqbench speed`."""

from typing import Annotated

from cyclopts import Parameter

from rq_agent.support.errors import InputError, choose
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.playing import PLAIN, Flavoured

Names = Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)]


def speed(
    *,
    only: Names = (),
    games: Names = (),
    agents: Names = (),
    relations: str | None = None,
    detector: Names = (),
    frames: Count | None = None,
    flavour: Flavoured = PLAIN,
    scaling: bool = False,
    as_json: Json = False,
) -> None:
    """Time the detectors, agents, start-up and tools. It takes minutes: use an idle machine.

    Args:
        only: detectors, agents, start-up or tools (compare, validate and report). By default, all.
        games: ROM ids. By default, every built-in game.
        agents: rq, rq-causal, rq-net, or your own as file.py:attr. By default, those three.
        relations: A relation set for the part `agents`. By default, each agent's own.
        detector: More detectors to time, on the first game: learned ones' files, or file.py:Class.
        frames: Time this much of the start of a long run, and as much frozen play. By default, 25k.
        scaling: Also time two workers against one, on four runs of that many frames.
    """
    from rq_agent.env.emulator import Flavour
    from rq_agent.learners import LEARNERS
    from rq_agent.perception.games import GAMES
    from rq_benchmark.speed.agent_speed import two_worker_speedup
    from rq_benchmark.speed.parts import PARTS, Request, measure

    for part in only:
        choose("part", part.lower(), PARTS)
    names = [name for name in PARTS if name in map(str.lower, only) or not only]
    for option, given, parts in (
        ("--detector", detector, ["detectors"]),
        ("--relations", relations, ["agents"]),
        ("A mode or difficulty", flavour.given(), ["agents"]),
        ("--frames", frames is not None and not scaling, ["agents"]),
        ("--agents", agents, ["agents", "start-up"]),
        ("--games", games, ["detectors", "agents", "start-up"]),
        ("A second game", games[1:], ["detectors", "agents"]),
    ):
        if given and not {*parts} & {*names}:
            raise InputError(
                f"{option} applies to the part {' or '.join(parts)}. Add that to --only."
            )
    frames = 25_000 if frames is None else frames
    every_game = tuple(dict.fromkeys(["riverraid", *GAMES]))
    chosen = Request(
        games or every_game,
        agents or tuple(LEARNERS),
        relations,
        detector,
        frames,
        Flavour(**flavour.given()),
    )
    value: dict[str, object] = {}
    texts = []
    for name in names:
        value[name], text = measure(name, chosen)
        texts.append(text)
    if scaling:
        value["two_worker_speedup"] = speedup = two_worker_speedup(frames)
        texts.append(f"Two workers are {speedup:.2f} times as fast as one.")
    show("\n\n".join(texts), value, as_json)
