"""`rqbench compare`."""

from pathlib import Path
from typing import Literal

from rq_benchmark.cli.common import Count, Json, show


def compare(
    scratch: Path,
    transfer: Path,
    /,
    *,
    budget: Count | None = None,
    threshold: float | None = None,
    alpha: float = 0.05,
    margin: float = 0.1,
    rows: Literal["episodes", "snapshots"] | None = None,
    frame_skip: Count | None = None,
    source_frames: Count | None = None,
    as_json: Json = False,
) -> None:
    """Test whether the second set of learning curves is better than the first.

    The verdict is better, worse, equivalent or inconclusive. Choose the options before you look
    at the curves.

    Parameters
    ----------
    scratch
        The baseline: a folder of runs, a CSV with the columns run, frames and score, or a folder
        of Stable-Baselines3 monitor files.
    transfer
        The runs to judge, in any of the same forms.
    budget
        Compare up to this many frames, like 200k. By default, up to the shortest run's end.
    threshold
        Also compare the frames taken to reach this score.
    alpha
        The significance level.
    margin
        Areas within this share of scratch's are equivalent.
    rows
        What a plain CSV's rows are. By default, snapshots if evenly spaced, else episodes.
    frame_skip
        Frames a step, for logs that count steps. A monitor of a NoFrameskip game counts frames.
    source_frames
        Frames that transfer's source policy trained on, where no record says so.
    """
    from rq_benchmark import stats

    comparison = stats.compare(
        stats.read_curves(scratch, rows=rows, frame_skip=frame_skip),
        stats.read_curves(transfer, rows=rows, frame_skip=frame_skip, source_frames=source_frames),
        budget=budget,
        threshold=threshold,
        alpha=alpha,
        margin=margin,
    )
    show(stats.render(comparison), comparison, as_json)
