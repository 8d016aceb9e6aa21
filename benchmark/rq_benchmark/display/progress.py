"""Progress bars, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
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
) -> Iterator[None]:
    """A bar for all runs and one for each arm under way. `done` has each run's share."""
    names, finished = np.array(arms), Event()
    with _bars(quiet) as bars:
        overall = bars.add_task("all runs", total=frames.sum())
        tasks = {arm: bars.add_task(arm, total=1, visible=False) for arm in dict.fromkeys(arms)}

        def follow() -> None:
            tenths = 0
            while True:
                last = finished.wait(0.5)
                bars.update(overall, completed=(frames * done).sum())
                for arm, task in tasks.items():
                    share = float(done[names == arm].mean())
                    bars.update(task, completed=share, visible=0 < share < 1)
                if last:
                    return
                now = int(10 * (frames * done).sum() / frames.sum())
                if now > tenths and not quiet and not bars.console.is_terminal:  # a log file
                    bars.console.print(f"{10 * now}% done")
                tenths = now

        follower = Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            finished.set()
            follower.join()
