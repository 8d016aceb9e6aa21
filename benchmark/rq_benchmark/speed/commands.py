"""Whole commands, each in a new process: start-up, and the tools at two sizes."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from rq_agent.support.errors import InputError
from rq_benchmark.speed.made_up import TOOLS

_RQBENCH = "import sys; from rq_benchmark.cli import main; sys.exit(main())"
_LARGER = 10


class Usage(Struct, frozen=True):
    seconds: float
    cpu_seconds: float
    peak_mb: float


class StartUp(Struct, frozen=True):
    command: str
    usage: Usage
    over_numpy: float  # its CPU time, over that of a Python that only imports numpy


class ToolSpeed(Struct, frozen=True):
    tool: str
    made_up_input: str
    usage: Usage
    time_over_usual: float  # CPU time
    memory_over_usual: float


def python_usage(code: str, arguments: Sequence[str] = (), **variables: str) -> Usage:
    """`variables` are added to the environment."""
    python = sys.executable, "-P"  # or a package in the working directory would shadow ours
    command = [*python, "-m", "rq_benchmark.speed.stopwatch", *python, "-c", code, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or "It gave no reason."
        raise InputError(f"`{' '.join(arguments) or code}` failed while it was timed. {cause}")
    return Usage(*json.loads(done.stdout))


def help_start_up() -> list[StartUp]:
    return [_start_up("--help", python_usage(_RQBENCH, ["--help"]))]


def training_start_up(game: str, agent: str) -> list[StartUp]:
    """One episode, twice. The cache is a new one, so that the first has to compile."""
    arguments = ["train", "--game", game, "--agent", agent, "--episodes", "1", "--out"]
    with TemporaryDirectory() as scratch:
        return [
            _start_up(
                f"train {agent}, {state}",
                python_usage(_RQBENCH, [*arguments, f"{scratch}/{state}"], NUMBA_CACHE_DIR=scratch),
            )
            for state in ("compiling", "cached")
        ]


def _start_up(command: str, usage: Usage) -> StartUp:
    return StartUp(command, usage, usage.cpu_seconds / python_usage("import numpy").cpu_seconds)


def tool_speeds(tool: str) -> list[ToolSpeed]:
    """At the usual size, and at ten times it."""
    _tool_usage(tool, 1)  # or a first use's compiling would flatter the ratios
    sizes = [_tool_usage(tool, times) for times in (1, _LARGER)]
    _, usual = sizes[0]
    return [
        ToolSpeed(
            tool, size, usage, usage.cpu_seconds / usual.cpu_seconds, usage.peak_mb / usual.peak_mb
        )
        for size, usage in sizes
    ]


def _tool_usage(tool: str, times: int) -> tuple[str, Usage]:
    with TemporaryDirectory() as scratch:
        size, arguments = TOOLS[tool](Path(scratch), times)
        return size, python_usage(_RQBENCH, [tool, *arguments])
