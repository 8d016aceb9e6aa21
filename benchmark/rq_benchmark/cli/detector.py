"""`rqbench detector`, and its commands `train`, `import`, `speed` and `errors`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from rq_agent.errors import InputError
from rq_benchmark.cli.common import Classes, Count, Json, show

detector = commands = App(
    name="detector", help="Make labelled frames, learn a detector from them, score it."
)

StockClasses = Annotated[
    str, Parameter(help="For a .pth from stock Detecto: its classes in order, with commas between.")
]


def with_classes(name: str, classes: str) -> str:
    """The detector's name, or for a .pth with its classes the name of its import, beside it."""
    if not classes:
        return name
    if not name.lower().endswith((".pt", ".pth")):
        raise InputError("--classes goes only with --detector FILE.pth. Leave it out.")
    from rq_benchmark.detectors import rcnn_jobs

    imported = rcnn_jobs.import_beside(Path(name), _split(classes))
    print(f"Using {imported}, which holds {name} and its classes.", file=sys.stderr)
    return str(imported)


def _split(classes: str) -> list[str]:
    return [name.strip() for name in classes.split(",") if name.strip()]


@commands.command
def train(
    folder: Path,
    /,
    *,
    out: Path,
    epochs: Count = 100,
    seed: Count = 0,
    backbone: str = "timm/resnet18.a1_in1k",
    classes: Classes = "",
    as_json: Json = False,
) -> None:
    """Train the paper's Faster R-CNN through Detecto. It needs the detecto extra.

    Parameters
    ----------
    folder
        Frames with Pascal VOC labels.
    out
        A new file, such as rcnn.safetensors. Its record and two figures are written beside it.
    epochs
        Passes over the frames.
    seed
        The same seed gives the same detector on the same CPU and number of threads.
    backbone
        A ResNet-18: a name on Hugging Face, or a folder that holds its model.safetensors.
    """
    from rq_benchmark.detectors import rcnn_jobs
    from rq_benchmark.detectors.dataset import MANIFEST
    from rq_benchmark.progress import bar
    from rq_benchmark.reports import detector_figures as figures

    with bar(f"Faster R-CNN on {folder}") as progress:
        record = rcnn_jobs.train(folder, out, epochs, seed, backbone, _split(classes), progress)
    written = figures.save_training(record, out)
    loss = figures.total_loss(record)
    game = "" if (folder / MANIFEST).exists() else " --game GAME"
    own = f" --classes {shlex.quote(classes)}" if classes else ""
    show(
        f"On {record.images:,} frames, the loss was {loss[0]:.3f} in the first epoch and "
        f"{loss[-1]:.3f} in the last.\nWrote {', '.join(map(str, [out, *written]))}.\n"
        f"Score it with: rqbench detector score {folder} --detector {out}{game}{own}",
        record,
        as_json,
    )


@commands.command(name="import")
def import_stock(file: Path, /, *, classes: StockClasses, out: Path) -> None:
    """Turn a model saved by stock Detecto into a file for --detector.

    Parameters
    ----------
    file
        The .pth that Model.save wrote, from Detecto's default ResNet-50.
    out
        A new file, such as model.safetensors.
    """
    from rq_benchmark.detectors import rcnn_jobs

    rcnn_jobs.import_stock(file, _split(classes), out)
    print(f"Wrote {out}. Use it as --detector {out}")


@commands.command
def speed(file: Path, /, *, game: str, out: Path | None = None, as_json: Json = False) -> None:
    """Time a Faster R-CNN beside Detecto's default model, on one thread.

    Parameters
    ----------
    file
        What `detector train` wrote.
    game
        The game whose frames are used.
    out
        A new .json file to keep the times in.
    """
    from rq_agent.files import check_new
    from rq_agent.stored import write_json
    from rq_benchmark.detectors import rcnn_jobs
    from rq_benchmark.reports.detectors import speed_sentence

    if out:
        check_new(out)
    record = rcnn_jobs.speed(file, game)
    if out:
        write_json(out, record)
    show(speed_sentence(record), record, as_json)


@commands.command
def errors(
    policy: Path,
    /,
    *,
    out: Path,
    episodes: Count = 20,
    mark: str | None = None,
    labels: Path | None = None,
    classes: Classes = "",
    mark_episodes: Count = 5,
    game: str | None = None,
    seed: Count = 0,
    agent: str | None = None,
    relations: str | None = None,
    detector: str | None = None,
    as_json: Json = False,
) -> None:
    """Plot a policy's score as misses and jitter are injected into what it sees.

    Parameters
    ----------
    policy
        A policy.npz.
    out
        A new .json file for the record. The plot is written beside it.
    episodes
        At each level of error.
    mark
        A detector, such as a Faster R-CNN's file, whose own errors are marked on the plot.
    labels
        The labelled frames on which those are measured.
    mark_episodes
        To play on that detector. It may be 0.
    game
        By default, the policy's own.
    seed
        The same seed gives the same episodes and errors.
    agent
        Needed if the policy was trained with an agent of your own.
    relations
        Needed if the policy was trained with relations of your own.
    detector
        The one that errors are injected into. By default, the policy's own.
    """
    from dataclasses import replace

    import msgspec

    from rq_agent.files import check_new
    from rq_benchmark.detectors import errors as faults
    from rq_benchmark.estimate import as_run, warn_if_slow
    from rq_benchmark.evaluation import frozen_play
    from rq_benchmark.progress import bar
    from rq_benchmark.reports.detector_figures import save_errors
    from rq_benchmark.reports.detectors import errors_table
    from rq_benchmark.reports.tables import markdown

    if bool(mark) != bool(labels):
        raise InputError("--mark and --labels go together. Give both, or neither.")
    if out.suffix != ".json":
        raise InputError(f"--out {out} must end in .json. Rename it.")
    check_new(out, out.with_suffix(".png"))
    own_code = {"agent": agent, "relations": relations, "detector": detector}
    frozen = frozen_play(policy, game=game, seed=seed, **own_code)
    runs = [as_run(frozen, episodes)] * faults.LEVELS
    if mark and mark_episodes:
        runs.append(as_run(replace(frozen, detector=mark), mark_episodes))
    warn_if_slow(runs)
    measured = None
    if mark and labels:
        with bar(f"on {mark}") as progress:
            measured = faults.measure(
                frozen, mark, labels, _split(classes), mark_episodes, progress
            )
    with bar("with errors injected") as progress:
        record = msgspec.structs.replace(faults.inject(frozen, episodes, progress), mark=measured)
    written = " and ".join(map(str, save_errors(record, out)))
    show(f"{markdown(errors_table(record))}\n\nWrote {written}.", record, as_json)
