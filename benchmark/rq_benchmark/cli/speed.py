"""`rqbench speed`."""

from typing import Annotated

from cyclopts import Parameter

from rq_benchmark.cli.common import Count, Json, show

Names = Annotated[tuple[str, ...], Parameter(consume_multiple=True)]
_LONG_RUN = 4_000_000


def speed(
    *,
    games: Names = ("riverraid", "chopper_command"),
    agents: Names = ("rq", "rq-causal", "rq-net"),
    relations: str | None = None,
    frames: Count = 100_000,
    scaling: bool = False,
    as_json: Json = False,
) -> None:
    """Time agents beside the bare emulator. Use an idle machine.

    Parameters
    ----------
    games
        ROM ids.
    agents
        rq, rq-causal, rq-net, or your own as file.py:attr.
    relations
        A relation set for every agent. By default, each agent's own.
    frames
        Time this much of the start of a long run, and as much frozen play.
    scaling
        Also time two workers against one, on four runs of that many frames.
    """
    from msgspec.structs import astuple
    from tabulate import tabulate

    from rq_benchmark import speed as timing
    from rq_benchmark.progress import bar
    from rq_benchmark.records import MAX_FRAMES, Settings, check_range

    check_range("The number of frames", frames, 1, MAX_FRAMES)
    runs = [
        Settings(game=game, agent=agent, relations=relations, frames=max(frames, _LONG_RUN))
        for agent in agents
        for game in games
    ]
    rows = []
    with bar("timing") as progress:
        for settings in runs:
            rows.append(timing.agent_speed(settings, frames))
            progress(len(rows) / len(runs))
    headers = "game", "agent", "relations", "bare frames/s", "training ÷ bare", "evaluation ÷ bare"
    start_up = timing.help_seconds()
    speedup = timing.two_worker_speedup(frames) if scaling else None
    lines = [
        tabulate(map(astuple, rows), headers, floatfmt=("", "", "", ",.0f", ".2f", ".2f")),
        f"\n`rqbench --help` answers in {start_up:.2f} s.",
        *([f"Two workers are {speedup:.2f} times as fast as one."] if speedup else []),
    ]
    value = {"agents": rows, "help_seconds": start_up, "two_worker_speedup": speedup}
    show("\n".join(lines), value, as_json)
