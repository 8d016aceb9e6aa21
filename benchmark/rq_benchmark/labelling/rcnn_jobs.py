"""Training, importing and timing Faster R-CNN. Each job checks its input before it loads torch."""

import time
import zlib
from collections.abc import Callable, Sequence
from hashlib import file_digest
from pathlib import Path
from random import Random

from rq_agent.perception.detectors import check_detector_name, load_detector
from rq_agent.perception.detectors.rcnn import (
    FasterRCNN,
    check_classes,
    check_weights,
    find,
    require_extra,
)
from rq_agent.perception.games import load_game
from rq_agent.perception.palette import to_rgb
from rq_agent.support.errors import InputError
from rq_agent.support.files import check_new
from rq_agent.support.seeds import derive
from rq_benchmark.labelling.manifest import HELD_OUT
from rq_benchmark.labelling.measurements import Example, Speed, Training, training_files
from rq_benchmark.labelling.voc import (
    Frame,
    count_conventions,
    has_held_out_labels,
    read_folder,
    read_for_learning,
)
from rq_benchmark.records.settings import MAX_SEED, check_range
from rq_benchmark.scheduling.clock import seconds_a_frame

MAX_EPOCHS = 10_000
THRESHOLD = 0.5

_EXAMPLES = 4


def train(
    folder: Path,
    out: Path,
    epochs: int,
    seed: int,
    backbone: str,
    own_classes: Sequence[str],
    corners: str | None,
    progress: Callable[[float], object],
) -> Training:
    check_detector_name(out)
    check_new(out)  # first, since a folder such as "." has no name to put the others beside
    check_new(*training_files(out))
    check_range("The number of epochs", epochs, 1, MAX_EPOCHS)
    check_range("The seed", seed, 0, MAX_SEED)
    require_extra()
    frames = unseen = read_for_learning(folder, own_classes, corners)
    if has_held_out := has_held_out_labels(folder):
        unseen = read_folder(folder / HELD_OUT, own_classes, corners, check_options=False)
    check_classes(sorted({kind for frame in frames for kind in frame.kinds}))

    from rq_agent.perception.detectors.rcnn import checkpoint
    from rq_benchmark.labelling import rcnn_training

    dataset = rcnn_training.Shifted(frames, Random(derive(seed, "shifts")))
    classes = dataset.classes()
    network = rcnn_training.pretrained(classes, backbone, seed)
    started = time.process_time()
    losses = rcnn_training.fit(network, dataset, epochs, progress)
    cpu_seconds = round(time.process_time() - started)
    origin = Path(backbone).resolve().name if Path(backbone).is_dir() else backbone
    header = checkpoint.Header(
        network="small",
        classes=classes,
        threshold=THRESHOLD,
        training={"backbone": origin, "images": len(frames), "epochs": epochs, "seed": seed},
    )
    checkpoint.save(out, network, header)
    examples = []
    for frame in _spread(unseen):
        rows = find(network, header, frame.screen).tolist()
        objects = [(classes[kind], (x0, y0, x1, y1)) for kind, x0, y0, x1, y1 in rows]
        examples.append(Example(zlib.compress(frame.screen.tobytes(), 9), objects))
    return Training(
        detector=out.name,
        backbone=origin,
        images=len(frames),
        seed=seed,
        device=network.device,
        cpu_seconds=cpu_seconds,
        losses=losses,
        examples=examples,
        held_out=has_held_out,
        corners=count_conventions(frames),
    )


def _spread(frames: list[Frame]) -> list[Frame]:
    """A few that show the agent, evenly spaced, whatever the detector makes of them."""
    frames = [frame for frame in frames if "agent" in frame.kinds] or frames
    step = max(len(frames) // _EXAMPLES, 1)
    return frames[step // 2 :: step][:_EXAMPLES]


def import_stock(file: Path, classes: Sequence[str], out: Path) -> None:
    check_classes(classes)
    check_weights(file)
    check_detector_name(out)
    check_new(out)
    require_extra()

    from rq_agent.perception.detectors.rcnn import checkpoint

    checkpoint.save(out, *checkpoint.load_stock(file, classes))


def import_beside(file: Path, classes: Sequence[str]) -> Path:
    """Import it once, under a name that other weights or classes would not get."""
    check_weights(file)
    with file.open("rb") as weights:
        digest = file_digest(weights, "sha256")
    digest.update(",".join(classes).encode())
    out = file.with_name(f"{file.stem}-{digest.hexdigest()[:8]}.safetensors")
    if not out.exists():
        import_stock(file, classes, out)
    return out


def speed(file: Path, game: str) -> Speed:
    described = load_game(game)
    ours = load_detector(str(file), described)
    if not isinstance(ours, FasterRCNN):
        raise InputError(f"{file} is no Faster R-CNN. Time it with `rqbench detector score`.")

    import torch

    from rq_agent.perception.detectors.rcnn.networks import stock

    torch.manual_seed(0)
    default = stock(ours.kinds)
    return Speed(
        detector=file.name,
        device=default.device,
        seconds=seconds_a_frame(ours, described, time.process_time),
        stock_seconds=seconds_a_frame(
            lambda screen: default.predict(to_rgb(screen)), described, time.process_time
        ),
    )
