"""`rqbench detector dataset`, `fit` and `score`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rq_benchmark.cli.classes import Classes, Corners, split_classes
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.playing import PLAIN, Flavoured

if TYPE_CHECKING:
    from rq_benchmark.labelling.measurements import Accuracy, Score


def dataset(
    *,
    game: str,
    out: Path,
    images: Count = 65,
    held_out: Count = 200,
    seed: Count = 0,
    detector: str | None = None,
    flavour: Flavoured = PLAIN,
    as_json: Json = False,
) -> None:
    """Write varied frames of a game as PNG, machine-labelled in Pascal VOC files.

    Args:
        game: A ROM id, or a description's .toml file. One without sprites gives unlabelled frames.
        out: A new or empty folder.
        images: Frames to learn from.
        held_out: Frames to score on, from another episode. They go in the subfolder held-out.
        seed: The same seed gives the same frames.
        detector: What labels them. By default, fast.
    """
    from rq_benchmark.display.progress import bar
    from rq_benchmark.labelling.dataset import make_dataset
    from rq_benchmark.labelling.manifest import HELD_OUT

    with bar(f"frames of {game}") as progress:
        made = make_dataset(
            game,
            images,
            out,
            held_out=held_out,
            seed=seed,
            detector=detector,
            progress=progress,
            **flavour.given(),
        )
    held_out = len(list((out / HELD_OUT).glob("*.png")))
    labels = made.labeller or "unlabelled: draw boxes on them, and save those as Pascal VOC"
    show(
        f"Wrote {images:,} frames to {out}, and {held_out:,} to {out / HELD_OUT}.\n"
        f"They are {labels}.",
        {"folder": str(out), "images": images, "held_out": held_out, "labeller": made.labeller},
        as_json,
    )


def fit(
    folder: Path,
    /,
    *,
    out: Path,
    game: str | None = None,
    classes: Classes = "",
    corners: Corners = None,
    as_json: Json = False,
) -> None:
    """Learn the fast detector's colours and sizes from labelled frames, in seconds.

    Args:
        folder: Frames with Pascal VOC labels. Held-out ones are not read.
        out: A new file for --detector, such as fitted.toml.
        game: For its playfield. By default, the game that `detector dataset` made the folder from.
    """
    from rq_benchmark.labelling.fitting import fit_folder

    made = fit_folder(folder, out, game=game, classes=split_classes(classes), corners=corners)
    lines = [
        f"Wrote {out}: {made.sprites} sprites, from {made.frames:,} frames. On those frames:",
        f"\n{_table(made.overall, made.kinds)}\n",
        *_as_read(made.corners, made.difficult),
        *made.notes,
        f"Use it with --detector {out}, and test it on other frames with `rqbench detector score`.",
    ]
    show("\n".join(lines), made, as_json)


def score(
    folder: Path,
    /,
    *,
    detector: str = "fast",
    game: str | None = None,
    classes: Classes = "",
    corners: Corners = None,
    out: Path | None = None,
    as_json: Json = False,
) -> None:
    """Compare a detector's boxes with a folder's labels, and with RAM.

    Args:
        folder: Frames with Pascal VOC labels. If it has labelled held-out frames, only those are
            used.
        detector: fast, a learned detector's file, or your own as file.py:Class.
        game: Needed unless `detector dataset` made the folder.
        out: A new .json file to keep the score in.
    """
    from rq_agent.support.files import check_new
    from rq_agent.support.stored import write_json
    from rq_benchmark.display.progress import bar
    from rq_benchmark.labelling import scoring

    if out:
        check_new(out)
    with bar(f"{detector} on {folder}") as progress:
        found = scoring.score(
            detector,
            folder,
            game=game,
            classes=split_classes(classes),
            corners=corners,
            progress=progress,
        )
    if out:
        write_json(out, found)
        print(f"Wrote {out}.", file=sys.stderr)
    show(_score_text(found), found, as_json)


def _score_text(found: Score) -> str:
    from rq_benchmark.labelling.scoring import REACH

    frames = "held-out frames" if found.held_out else "frames, which it may have learned from"
    lines = [
        f"{found.detector} on {found.game}: {found.frames:,} {frames}.",
        f"Reference: {found.reference}.",
    ]
    if "machine-labelled" in found.reference:
        lines.append("So the table shows agreement with that detector, and not accuracy.")
    lines += [
        *_as_read(found.corners, found.difficult),
        f"\n{_table(found.overall, found.kinds)}\n",
        f"A match has the same kind, and its centre within {REACH} px. Walls go by overlap.",
    ]
    for name, each in found.relations.items():
        if each.same_frames is not None and each.same_atoms is not None:
            lines.append(
                f"The {name} relations are all the same on {each.same_frames:.1%} of "
                f"{each.frames:,} frames; {each.same_atoms:.1%} of true atoms are shared."
            )
    if ram := found.ram:
        lines.append(
            f"RAM has the agent alive on {ram.alive:,} frames: it is found on {ram.found:,}, and "
            f"within {REACH} px on {ram.near:,}.\n"
            f"RAM has it dying on {ram.dying:,}: it is still found on {ram.ghosts:,}."
        )
    return "\n".join([*lines, f"A frame takes {1000 * found.seconds_a_frame:.3g} ms."])


def _as_read(corners: dict[str, int], difficult: int) -> Iterator[str]:
    from rq_benchmark.labelling.conventions import corners_sentence

    yield corners_sentence(corners)
    if difficult:
        yield f"Boxes marked difficult, which count neither as found nor as missed: {difficult:,}."


def _table(overall: Accuracy, kinds: dict[str, Accuracy]) -> str:
    from tabulate import tabulate

    objects = {kind: each for kind, each in kinds.items() if kind != "wall"}
    walls = {"wall, in pixels": kinds["wall"]} if "wall" in kinds else {}
    rows = [
        [name, each.labelled, each.found, each.precision, each.recall, each.f1, each.centroid_error]
        for name, each in (objects | {"all objects": overall} | walls).items()
    ]
    headings = ["kind", "labelled", "found", "precision", "recall", "F1", "centroid error, px"]
    return str(tabulate(rows, headings, floatfmt=".3f", intfmt=","))
