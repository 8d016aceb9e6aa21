"""The parts of `rqbench speed`: what each one times, and its table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple
from tabulate import tabulate

from rq_agent.env.emulator import Flavour
from rq_agent.perception.games import load_game
from rq_benchmark.display.progress import bar
from rq_benchmark.evaluation.agents import agent_class
from rq_benchmark.records.settings import MAX_FRAMES, Settings, check_range
from rq_benchmark.speed.agent_speed import agent_speed
from rq_benchmark.speed.commands import help_start_up, tool_speeds, training_start_up
from rq_benchmark.speed.detector_speed import detector_speed, fitted_speed
from rq_benchmark.speed.made_up import TOOLS

_LONG_RUN = 4_000_000
_USAGE = {"s": ".2f", "CPU s": ".2f", "peak MB": ",.0f"}


class Request(Struct, frozen=True):
    games: Sequence[str]
    agents: Sequence[str]
    relations: str | None
    detectors: Sequence[str]  # beside the built-in ones
    frames: int
    flavour: Flavour = Flavour()

    def __post_init__(self) -> None:
        """A mistyped name should not wait minutes for its turn."""
        check_range("The number of frames", self.frames, 1, MAX_FRAMES)
        for game in self.games:
            self.flavour.checked(load_game(game).rom)
        for agent in self.agents:
            agent_class(agent)


type Job = Callable[[], Sequence[Struct]]  # it gives rows


class Part(NamedTuple):
    jobs: Callable[[Request], Iterable[Job]]
    title: str
    columns: dict[str, str]  # each header, and its format


def _one_row(function: Callable[..., Struct], *arguments: object) -> Job:
    return lambda: [function(*arguments)]


def _detector_jobs(chosen: Request) -> Iterator[Job]:
    yield from (_one_row(detector_speed, chosen.games[0], each) for each in chosen.detectors)
    yield from (_one_row(detector_speed, game, "fast") for game in chosen.games)
    yield _one_row(fitted_speed, chosen.games[0])


def _agent_jobs(chosen: Request) -> Iterator[Job]:
    budget = max(chosen.frames, _LONG_RUN)
    for agent in chosen.agents:
        for game in chosen.games:
            settings = Settings(
                game=game,
                agent=agent,
                relations=chosen.relations,
                frames=budget,
                **chosen.flavour._asdict(),
            )
            yield _one_row(agent_speed, settings, chosen.frames)


def _start_up_jobs(chosen: Request) -> list[Job]:
    trainings = (partial(training_start_up, chosen.games[0], agent) for agent in chosen.agents)
    return [help_start_up, *trainings]


PARTS = {
    "detectors": Part(
        _detector_jobs,
        "Detectors: the time to read a frame, over the bare emulator's to play one.",
        {"game": "", "detector": "", "µs a frame": ",.1f", "time ÷ bare": ",.2f"},
    ),
    "agents": Part(
        _agent_jobs,
        "Agents: speed as a share of the bare emulator's, on a run's first {frames:,} frames.\n"
        "A longer run is usually faster, since the relations' caches start empty.",
        {"game": "", "agent": "", "relations": "", "bare frames/s": ",.0f"}
        | {"training ÷ bare": ".2f", "evaluation ÷ bare": ".2f"},
    ),
    "start-up": Part(
        _start_up_jobs,
        "Start-up, with one episode for `train`: CPU time over that of importing numpy.",
        {"command": "", **_USAGE, "time ÷ numpy": ".1f"},
    ),
    "tools": Part(
        lambda _: [partial(tool_speeds, tool) for tool in TOOLS],
        "Tools on made-up inputs, at the usual size and ten times it. Start-up is included.",
        {"tool": "", "made-up input": "", **_USAGE, "time ÷ usual": ".1f", "memory ÷ usual": ".1f"},
    ),
}


def measure(name: str, chosen: Request) -> tuple[list[Struct], str]:
    """A part's rows, and its table."""
    jobs, title, columns = PARTS[name]
    waiting, rows = list(jobs(chosen)), list[Struct]()
    with bar(name) as progress:
        for done, job in enumerate(waiting, 1):
            rows += job()
            progress(done / len(waiting))
    table = tabulate(map(_cells, rows), list(columns), floatfmt=list(columns.values()))
    return rows, f"{title.format(frames=chosen.frames)}\n\n{table}"


def _cells(value: Any) -> list[object]:
    if not isinstance(value, Struct):
        return [value]
    return [cell for field in astuple(value) for cell in _cells(field)]
