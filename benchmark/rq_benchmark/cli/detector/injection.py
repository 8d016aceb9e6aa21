"""`rqbench detector errors`."""

from pathlib import Path

import msgspec

from rq_agent.support.errors import InputError, refuse_idle
from rq_benchmark.cli.classes import Classes, Corners, split_classes
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.playing import DEFAULTS, Playing


def errors(
    policy: Path,
    /,
    *,
    out: Path,
    episodes: Count = 20,
    mark: str | None = None,
    labels: Path | None = None,
    classes: Classes = "",
    corners: Corners = None,
    mark_episodes: Count | None = None,
    playing: Playing = DEFAULTS,
    as_json: Json = False,
) -> None:
    """Plot a policy's score as misses and jitter are injected into what it sees.

    Args:
        policy: A policy.npz.
        out: A new .json file for the record. The plot is written beside it.
        episodes: At each level of error.
        mark: A detector, such as a Faster R-CNN's file, whose own errors are marked on the plot.
        labels: The labelled frames on which those are measured.
        mark_episodes: To play on that detector. It is 5 by default, and may be 0.
    """
    from rq_agent.support.files import check_new
    from rq_benchmark.display.progress import bar
    from rq_benchmark.labelling import faults
    from rq_benchmark.labelling.conventions import corners_sentence
    from rq_benchmark.reports.detector_figures import save_errors
    from rq_benchmark.reports.detector_tables import errors_table
    from rq_benchmark.reports.tables import markdown
    from rq_benchmark.scheduling.estimate import as_run, warn_if_slow

    if bool(mark) != bool(labels):
        raise InputError("--mark and --labels go together. Give both, or neither.")
    if not mark:
        of_mark = {"classes": classes or None, "corners": corners, "mark_episodes": mark_episodes}
        refuse_idle("without --mark", **of_mark)
    mark_episodes = 5 if mark_episodes is None else mark_episodes
    if out.suffix.lower() != ".json":
        raise InputError(f"--out {out} must end in .json. Rename it.")
    check_new(out, out.with_suffix(".png"))
    frozen = playing.frozen(policy)
    runs = [as_run(frozen, episodes)] * faults.LEVELS
    if mark and mark_episodes:
        runs.append(as_run(frozen.seeing(mark), mark_episodes))
    warn_if_slow(runs)
    measured = None
    if mark and labels:
        with bar(f"on {mark}") as progress:
            measured = faults.measure(
                frozen, mark, labels, split_classes(classes), corners, mark_episodes, progress
            )
    with bar("with errors injected") as progress:
        record = msgspec.structs.replace(faults.inject(frozen, episodes, progress), mark=measured)
    written = " and ".join(map(str, save_errors(record, out)))
    read = f"{corners_sentence(measured.corners)}\n" if measured else ""
    show(f"{markdown(errors_table(record))}\n\n{read}Wrote {written}.", record, as_json)
