"""`rqbench compare`."""

from functools import partial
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
    run_column: list[str] | None = None,
    x_column: list[str] | None = None,
    score_column: list[str] | None = None,
    x_counts: Literal["totals", "lengths"] | None = None,
    pattern: str | None = None,
    as_json: Json = False,
) -> None:
    """Test whether the second set of learning curves is better than the first.

    The verdict is better, worse, equivalent or inconclusive. Choose the options before you look
    at the curves.

    Args:
        scratch: The baseline: a folder of runs, a CSV with the columns run, frames and score, or
            the logs of Stable-Baselines3, TensorBoard or Weights & Biases.
        transfer: The runs to judge, in any of the same forms.
        budget: Compare up to this many frames, like 200k. By default, up to the shortest run's end.
        threshold: Also compare the frames taken to reach this score.
        alpha: The significance level.
        margin: Areas within this share of scratch's are equivalent.
        rows: What a table's rows are, where the file leaves it in doubt.
        frame_skip: Frames a step, for logs that count steps. A monitor of a NoFrameskip game counts
            frames.
        source_frames: Frames that transfer's source policy trained on, where no record says so.
        run_column: The column that names the runs, in a table with other headings.
        x_column: The column of frames or steps.
        score_column: The column or metric of scores. Give a column's option twice if the arms name
            it differently.
        x_counts: Whether a table's frames or steps are running totals, or each episode's length.
        pattern: In folders, read only the files with such names, like "evaluations.npz" or
            "seed*.csv".
    """
    from rq_benchmark import stats

    read = partial(
        stats.read_curves,
        rows=rows,
        frame_skip=frame_skip,
        run_column=run_column,
        x_column=x_column,
        score_column=score_column,
        x_counts=x_counts,
        pattern=pattern,
    )
    comparison = stats.compare(
        read(scratch),
        read(transfer, source_frames=source_frames),
        budget=budget,
        threshold=threshold,
        alpha=alpha,
        margin=margin,
    )
    show(stats.render(comparison), comparison, as_json)
