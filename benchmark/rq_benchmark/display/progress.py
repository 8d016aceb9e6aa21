"""Progress bars, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


def _bars(quiet: bool) -> Progress:
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(elapsed_when_finished=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        *columns,
        console=Console(stderr=True),
        refresh_per_second=2,
        speed_estimate_period=120,
        redirect_stdout=False,
        disable=quiet,
    )


@contextmanager
def bar(description: str) -> Iterator[Callable[[float], None]]:
    """A function to tell the share that is done. The bar starts then, after any refusal."""
    bars = _bars(quiet=False)
    task = bars.add_task(description, total=1)

    def update(share: float) -> None:
        bars.start()
        bars.update(task, completed=share)

    try:
        yield update
    finally:
        if bars.live.is_started:
            bars.stop()


@contextmanager
def arm_bars(
    arms: list[str], frames: NDArray[Any], done: NDArray[Any], quiet: bool
) -> Iterator[Callable[[int, float], None]]:
    """A bar for all runs and one for each arm under way. It gives a function to tell a run's share.

    `done` has each run's share so far.
    """
    names = np.array(arms)
    with _bars(quiet) as bars:
        overall = bars.add_task("all runs", total=1, completed=np.average(done, weights=frames))
        tasks = {arm: bars.add_task(arm, total=1, visible=False) for arm in dict.fromkeys(arms)}

        def update(run: int, share: float) -> None:
            done[run], tenths = share, int(10 * bars.tasks[overall].completed)
            whole, of_arm = np.average(done, weights=frames), done[names == arms[run]].mean()
            bars.update(overall, completed=whole)
            bars.update(tasks[arms[run]], completed=of_arm, visible=bool(0 < of_arm < 1))
            if tenths < int(10 * whole) < 10 and not (quiet or bars.console.is_terminal):
                bars.console.print(f"{10 * int(10 * whole)}% done")  # for a log file

        yield update
