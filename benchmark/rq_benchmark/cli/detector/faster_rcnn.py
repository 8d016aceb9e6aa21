"""`rqbench detector train`, `import` and `speed`: Faster R-CNN."""

import shlex
from pathlib import Path

from rq_benchmark.cli.classes import Classes, Corners, StockClasses, split_classes
from rq_benchmark.cli.common import Count, Json, show


def train(
    folder: Path,
    /,
    *,
    out: Path,
    epochs: Count = 100,
    seed: Count = 0,
    backbone: str = "timm/resnet18.a1_in1k",
    classes: Classes = "",
    corners: Corners = None,
    as_json: Json = False,
) -> None:
    """Train the paper's Faster R-CNN through Detecto. It needs the detecto extra.

    Args:
        folder: Frames with Pascal VOC labels.
        out: A new file, such as rcnn.safetensors. Its record and two figures are written beside it.
        epochs: Passes over the frames.
        seed: The same seed gives the same detector on the same CPU and number of threads.
        backbone: A ResNet-18: a name on Hugging Face, or a folder that holds its model.safetensors.
    """
    from rq_benchmark.display.progress import bar
    from rq_benchmark.labelling import rcnn_jobs
    from rq_benchmark.labelling.conventions import corners_sentence
    from rq_benchmark.labelling.manifest import MANIFEST
    from rq_benchmark.reports import detector_figures as figures

    with bar(f"Faster R-CNN on {folder}") as progress:
        record = rcnn_jobs.train(
            folder, out, epochs, seed, backbone, split_classes(classes), corners, progress
        )
    written = figures.save_training(record, out)
    loss = figures.total_loss(record)
    game = "" if (folder / MANIFEST).exists() else " --game GAME"
    own = f" --classes {shlex.quote(classes)}" if classes else ""
    own += f" --corners {shlex.quote(corners)}" if corners else ""
    show(
        f"{corners_sentence(record.corners)}\n"
        f"On {record.images:,} frames, the loss was {loss[0]:.3f} in the first epoch and "
        f"{loss[-1]:.3f} in the last.\nWrote {', '.join(map(str, [out, *written]))}.\n"
        f"Score it with: rqbench detector score {folder} --detector {out}{game}{own}",
        record,
        as_json,
    )


def import_stock(file: Path, /, *, classes: StockClasses, out: Path) -> None:
    """Turn a model saved by stock Detecto into a file for --detector.

    Args:
        file: The .pth that Model.save wrote, from Detecto's default ResNet-50.
        out: A new file, such as model.safetensors.
    """
    from rq_benchmark.labelling import rcnn_jobs

    rcnn_jobs.import_stock(file, split_classes(classes), out)
    print(f"Wrote {out}. Use it as --detector {out}")


def speed(file: Path, /, *, game: str, out: Path | None = None, as_json: Json = False) -> None:
    """Time a Faster R-CNN beside Detecto's default model, on one thread.

    Args:
        file: What `detector train` wrote.
        game: The game whose frames are used.
        out: A new .json file to keep the times in.
    """
    from rq_agent.support.files import check_new
    from rq_agent.support.stored import write_json
    from rq_benchmark.labelling import rcnn_jobs
    from rq_benchmark.reports.detector_tables import speed_sentence

    if out:
        check_new(out)
    record = rcnn_jobs.speed(file, game)
    if out:
        write_json(out, record)
    show(speed_sentence(record), record, as_json)
