"""How well a detector's boxes match a folder's labels, and the console's RAM."""

import time
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import Game, load_game
from rq_agent.perception.scene import HEIGHT, WIDTH, Boxes, Screen
from rq_agent.perception.tracker import Tracker
from rq_agent.relations import load_relations
from rq_agent.relations.grounding import Grounder
from rq_agent.support.errors import InputError
from rq_benchmark.evaluation.agents import blaming
from rq_benchmark.labelling.conventions import Box
from rq_benchmark.labelling.dataset import labelled
from rq_benchmark.labelling.manifest import HELD_OUT, game_of, is_held_out, read_manifest
from rq_benchmark.labelling.measurements import Accuracy, Agreement, RamAgreement, Score
from rq_benchmark.labelling.ram import Truth
from rq_benchmark.labelling.voc import Frame, count_conventions, has_held_out_labels, read_folder

REACH = 4  # pixels between the centres of two boxes that match

type Pairs = Sequence[tuple[Frame, Frame]]  # a frame as labelled, and as detected


def score(
    detector: str,
    folder: Path,
    *,
    game: str | None = None,
    classes: Iterable[str] = (),
    corners: str | None = None,
    progress: Callable[[float], object] = float,
) -> Score:
    """Score on the folder's held-out frames if they are labelled, and otherwise on its own."""
    if has_held_out_labels(folder):
        folder /= HELD_OUT
    manifest = read_manifest(folder)
    game = game or game_of(folder)
    if game is None:
        raise InputError(f"Nothing in {folder} says which game it shows. Give --game.")
    described = load_game(game)
    with blaming(detector):
        find = load_detector(detector, described)
        frames = read_folder(folder, classes, corners, kinds=find.kinds)
        find(frames[0].screen)  # the first call compiles or loads things
        pairs, clock, cpu = [], 0.0, 0.0
        for done, frame in enumerate(frames, 1):
            cpu -= time.process_time()
            clock -= time.perf_counter()
            boxes = find(frame.screen)
            clock += time.perf_counter()
            cpu += time.process_time()
            pairs.append((frame, labelled(frame, find.kinds, boxes)))
            progress(done / len(frames))
    overall, kinds = accuracies(pairs)
    return Score(
        detector=detector,
        game=game,
        reference=_reference(frames),
        frames=len(frames),
        held_out=is_held_out(folder),
        overall=overall,
        kinds=kinds,
        relations={name: _agreement(pairs, described, name) for name in ("paper", "rich")},
        ram=_ram_agreement(pairs, manifest.truth if manifest else {}),
        seconds_a_frame=clock / len(frames),
        cpu_seconds_a_frame=cpu / len(frames),
        corners=count_conventions(frames),
        difficult=sum(len(frame.difficult) for frame in frames),
    )


def accuracies(pairs: Pairs) -> tuple[Accuracy, dict[str, Accuracy]]:
    """Over all objects, and by kind. Walls count only if the labels have any."""
    counted = [_without_difficult(*pair) for pair in pairs]
    kinds = {kind for pair in counted for frame in pair for kind in frame.kinds} - {"wall"}
    counts = {
        kind: sum(_match(_of(kind, truth), _of(kind, found)) for truth, found in counted)
        for kind in sorted(kinds)
    }
    by_kind = {kind: _accuracy(*np.array(each)) for kind, each in counts.items()}
    if any("wall" in truth.kinds for truth, _ in counted):
        masks = (_wall_masks(*pair) for pair in pairs)
        pixels = np.sum([(a.sum(), b.sum(), (a & b).sum()) for a, b in masks], axis=0)
        by_kind["wall"] = _accuracy(*pixels)
    return _accuracy(*np.reshape([*counts.values()], (-1, 4)).sum(axis=0)), by_kind


def _without_difficult(truth: Frame, found: Frame) -> tuple[Frame, Frame]:
    """As in Pascal VOC's evaluation, a detection goes too if its nearest label is difficult."""
    if not truth.difficult:
        return truth, found
    plain, excused = _without(truth, truth.difficult), set()
    for number, (kind, box) in enumerate(zip(found.kinds, found.boxes, strict=True)):
        to_any, to_plain = (
            _distances([box], _of(kind, each)).min(initial=np.inf) for each in (truth, plain)
        )
        if kind != "wall" and to_any <= REACH and to_any < to_plain:
            excused.add(number)
    return plain, _without(found, excused)


def _without(frame: Frame, numbers: Container[int]) -> Frame:
    kept = [number for number in range(len(frame.boxes)) if number not in numbers]
    kinds, boxes = tuple(frame.kinds[n] for n in kept), tuple(frame.boxes[n] for n in kept)
    return frame._replace(kinds=kinds, boxes=boxes, difficult=frozenset())


def _wall_masks(truth: Frame, found: Frame) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Without the pixels that only a difficult wall covers."""
    plain = mask(_of("wall", _without(truth, truth.difficult)))
    return plain, mask(_of("wall", found)) & (plain | ~mask(_of("wall", truth)))


def mask(boxes: Iterable[Box]) -> NDArray[np.bool_]:
    covered = np.zeros((HEIGHT, WIDTH), bool)
    for x0, y0, x1, y1 in boxes:
        covered[max(y0, 0) : y1, max(x0, 0) : x1] = True
    return covered


def _of(kind: str, frame: Frame) -> list[Box]:
    return [box for its, box in zip(frame.kinds, frame.boxes, strict=True) if its == kind]


def _match(truth: list[Box], found: list[Box]) -> NDArray[np.float64]:
    """Labels, detections, one-to-one matches, and the sum of the matches' distances."""
    distances = _distances(truth, found)
    paired = distances[linear_sum_assignment(np.where(distances <= REACH, distances, 1e6))]
    near = paired[paired <= REACH]
    return np.array([len(truth), len(found), len(near), near.sum()])


def _distances(these: list[Box], those: list[Box]) -> NDArray[np.float64]:
    one, other = (np.reshape(boxes, (-1, 2, 2)).mean(axis=1) for boxes in (these, those))
    return np.asarray(np.linalg.norm(one[:, None] - other, axis=2))


def _accuracy(truth: float, found: float, matched: float, error: float | None = None) -> Accuracy:
    return Accuracy(
        labelled=int(truth),
        found=int(found),
        matched=int(matched),
        precision=_share(matched, found),
        recall=_share(matched, truth),
        f1=_share(2 * matched, truth + found),
        centroid_error=None if error is None else _share(error, matched),
    )


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _reference(frames: list[Frame]) -> str:
    counts = Counter(frame.labeller or "labels of unstated origin" for frame in frames)
    if len(counts) == 1:
        return next(iter(counts))
    return "; ".join(f"{who} ({count} of {len(frames)})" for who, count in counts.most_common())


class _Given:
    """Boxes that are known already, as a detector."""

    def __init__(self, kinds: Iterable[str]) -> None:
        self.kinds = tuple(kinds)
        self.objects: list[tuple[str, Box]] = []

    def __call__(self, screen: Screen) -> Boxes:
        rows = [(self.kinds.index(kind), *box) for kind, box in self.objects]
        return np.array(rows, np.int32).reshape(-1, 5)


def _agreement(pairs: Pairs, game: Game, relations: str) -> Agreement:
    given = _Given(sorted({kind for pair in pairs for frame in pair for kind in frame.kinds}))
    tracker = Tracker(game, given)
    ground = Grounder(load_relations(relations), kinds=tracker.kinds)
    walled = any("wall" in truth.kinds for truth, _ in pairs)

    def atoms(frame: Frame) -> set[int]:
        objects = zip(frame.kinds, frame.boxes, strict=True)
        given.objects = [(kind, box) for kind, box in objects if walled or kind != "wall"]
        tracker.reset()
        return set(ground(tracker.see(frame.screen, frame.screen, 0)).tolist())

    # Detected walls are cut up otherwise than labelled ones, so a difficult one costs its frame.
    counted = [
        _without_difficult(a, b) for a, b in pairs if all(a.kinds[n] != "wall" for n in a.difficult)
    ]
    sets = [(atoms(a), atoms(b)) for a, b in counted if "agent" in a.kinds + b.kinds]
    return Agreement(
        frames=len(sets),
        same_frames=_share(sum(a == b for a, b in sets), len(sets)),
        same_atoms=_share(sum(len(a & b) for a, b in sets), sum(len(a | b) for a, b in sets)),
    )


def _ram_agreement(pairs: Pairs, truths: Mapping[str, Truth]) -> RamAgreement | None:
    known = [
        (truths[found.name], _of("agent", found)) for _, found in pairs if found.name in truths
    ]
    if not known:
        return None
    errors = [_distance(truth, agents[0]) for truth, agents in known if agents and not truth.dying]
    dying = [bool(agents) for truth, agents in known if truth.dying]
    return RamAgreement(
        alive=len(known) - len(dying),
        found=len(errors),
        near=sum(error <= REACH for error in errors),
        error=_share(sum(errors), len(errors)),
        dying=len(dying),
        ghosts=sum(dying),
    )


def _distance(truth: Truth, agent: Box) -> float:
    x0, _, x1, y1 = agent
    return float(np.hypot((x0 + x1) // 2 - truth.x, y1 - (truth.bottom or y1)))
