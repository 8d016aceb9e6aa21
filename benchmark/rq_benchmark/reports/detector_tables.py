"""The report's part on detectors, from the records in the folder's detectors/."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from rq_agent.support.errors import choose
from rq_agent.support.stored import Stored, read_json
from rq_benchmark.display.counts import format_count
from rq_benchmark.labelling.measurements import Errors, Score, Speed, Training
from rq_benchmark.reports import detector_figures as figures
from rq_benchmark.reports.document import Heading, Part, Picture
from rq_benchmark.reports.results import counted, file_name, game_title
from rq_benchmark.reports.style import render
from rq_benchmark.reports.tables import Table

_RECORDS: dict[str, type[Stored]] = {
    "score": Score,
    "training": Training,
    "speed": Speed,
    "errors": Errors,
}


class _Typed(Stored, frozen=True):
    type: str = "score"


def detector_parts(folder: Path, titles: dict[str, str]) -> Iterator[Part]:
    paths = sorted(folder.glob("detectors/*.json"))
    records = {path.stem.replace(".", "-"): _read(path) for path in paths}  # LaTeX dislikes dots
    for name, record in records.items():
        if isinstance(record, Training):
            yield from _training_parts(name, record)
    if scores := [record for record in records.values() if isinstance(record, Score)]:
        yield from _score_parts(scores, titles)
    yield from (speed_sentence(each) for each in records.values() if isinstance(each, Speed))
    for name, record in records.items():
        if isinstance(record, Errors):
            yield from _errors_parts(name, record, titles)


def _read(path: Path) -> Stored:
    what = "record of a detector"
    return read_json(path, choose(what, read_json(path, _Typed, what).type, _RECORDS), what)


def _training_parts(name: str, training: Training) -> Iterator[Part]:
    loss = (
        f"Figure 2. Faster R-CNN, trained through Detecto from {training.backbone} on "
        f"{counted(training.images, 'frame')}, shifted and mirrored at random, with seed "
        f"{training.seed}. The scale is logarithmic."
    )
    seen = "held-out frames" if training.held_out else "frames that it learned from"
    detections = (
        f"Figure 3. What {training.detector} finds in evenly spaced {seen}. "
        "The thin white boxes are walls."
    )
    yield [Picture(f"figure2-{name}", render(figures.loss_figure(training)), loss)]
    files = render(figures.detections_figure(training))
    yield [Picture(f"figure3-{name}", files, detections, wide=True)]


def _score_parts(scores: list[Score], titles: dict[str, str]) -> Iterator[Part]:
    references = list(dict.fromkeys(score.reference for score in scores))
    headers = ["detector", "game", "frames", "precision", "recall", "F1", "centroid error, px"]
    headers += ["walls' F1", "same paper relations", "same rich relations", "agent by RAM"]
    rows = [[*_score_row(s, titles), f"({references.index(s.reference) + 1})"] for s in scores]
    yield Heading("Detectors")
    yield Table("Detectors", [*headers, "ms a frame", "labels"], "ll" + "r" * 10 + "l", rows)
    yield " ".join(f"({number}) {each}." for number, each in enumerate(references, 1)) + (
        " Against machine labels, the figures are agreement with that detector, and not accuracy."
        * any("machine-labelled" in each for each in references)
    )
    yield (
        "A match has the same kind, and its centre within 4 px. Walls go by overlap, apart "
        "from the objects. Relations are the same on a frame if every atom is. RAM is independent "
        "of the labels: the column counts the frames on which the agent is found within "
        "4 px of where RAM has it, of those on which RAM has it alive, drawn or not. "
        "Times are CPU time."
    )
    if not all(score.held_out for score in scores):
        yield "A * marks frames that were not held out: the detector may have learned from them."


def _score_row(score: Score, titles: dict[str, str]) -> list[str]:
    overall, walls, ram = score.overall, score.kinds.get("wall"), score.ram
    return [
        file_name(score.detector),
        game_title(score.game, titles),
        f"{score.frames:,}{'' if score.held_out else '*'}",
        *(_cell(share, ".3f") for share in (overall.precision, overall.recall, overall.f1)),
        _cell(overall.centroid_error, ".2f"),
        _cell(walls.f1 if walls else None, ".3f"),
        *(_cell(score.relations[name].same_frames, ".1%") for name in ("paper", "rich")),
        f"{ram.near:,} of {ram.alive:,}" if ram else "",
        f"{1000 * score.cpu_seconds_a_frame:,.2f}",
    ]


def _cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def speed_sentence(speed: Speed) -> str:
    return (
        f"{speed.detector} is {speed.ratio:,.0f} times as fast as Detecto's default model: "
        f"{1000 * speed.seconds:,.1f} ms of CPU time a frame against "
        f"{1000 * speed.stock_seconds:,.0f}, on the device {speed.device} with one thread. "
        "The default model was timed untrained."
    )


def _errors_parts(name: str, errors: Errors, titles: dict[str, str]) -> Iterator[Part]:
    caption = (
        f"One policy, trained for {format_count(errors.trained_frames)} frames, under the protocol "
        f"{errors.protocol} with seed {errors.seed}. Each object, the agent too, is dropped or "
        "shifted anew in each frame, and walls are left alone. A real detector's errors repeat "
        "from frame to frame, and include false objects and walls, so its score may lie off the "
        "line. Bars are 95% intervals over episodes."
    )
    yield Heading("What detection errors cost")
    yield [
        Picture(f"errors-{name}", render(figures.errors_figure(errors, titles)), caption, wide=True)
    ]
    yield errors_table(errors)


def errors_table(errors: Errors) -> Table:
    played = [("none", errors.clean)]
    played += [(f"{each.error:.1%} missed", each.scores) for each in errors.misses]
    played += [(f"{each.error:.2f} px off", each.scores) for each in errors.jitter]
    if (mark := errors.mark) and mark.scores:
        own = f"{mark.missed:.1%} missed, {mark.centroid_error:.2f} px off"
        own += " on frames not held out" * (not mark.held_out)
        played.append((f"{mark.detector}: {own}", mark.scores))
    rows = [
        [name, f"{fmean(scores):,.0f}", _cell(figures.margin(scores), ",.0f"), f"{len(scores):,}"]
        for name, scores in played
    ]
    return Table("Errors", ["errors", "mean score", "± at 95%", "episodes"], "lrrr", rows)
