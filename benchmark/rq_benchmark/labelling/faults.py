"""What detection errors cost: a policy's score as they are injected."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from rq_agent.perception.detectors import Detector
from rq_agent.perception.scene import HEIGHT, KIND, WIDTH, X0, X1, Y0, Y1, Boxes, Screen
from rq_agent.support.errors import InputError
from rq_agent.support.seeds import derive
from rq_benchmark.evaluation import Evaluator, Progress
from rq_benchmark.labelling.measurements import Errors, Level, Mark
from rq_benchmark.labelling.scoring import score

MISSES = (0.02, 0.05, 0.15, 0.4)
JITTERS = (0.3, 0.8, 1.6, 3.2)  # the SD on each axis before rounding, in pixels
LEVELS = 1 + len(MISSES) + len(JITTERS)


class Faulty:
    """A detector that drops and shifts objects, the agent too, anew in each frame. Walls stay."""

    def __init__(self, detector: Detector, miss: float, jitter: float, seed: int) -> None:
        self.kinds, self.arrays = detector.kinds, getattr(detector, "arrays", {})
        self._detector, self._miss, self._jitter = detector, miss, jitter
        self._is_object = np.array([kind != "wall" for kind in self.kinds])
        self._rng = np.random.default_rng(seed)
        self._seen, self._kept, self._shifted = 0, 0, 0.0

    def __call__(self, screen: Screen) -> Boxes:
        boxes = self._detector(screen)
        is_object = self._is_object[boxes[:, KIND]]
        objects = boxes[is_object]
        kept = objects[self._rng.random(len(objects)) >= self._miss]
        shifts = self._rng.normal(0, self._jitter, (len(kept), 2)).round().astype(np.int32)
        shifts = shifts.clip(-kept[:, [X0, Y0]], (WIDTH, HEIGHT) - kept[:, [X1, Y1]])
        kept[:, X0:] += np.tile(shifts, 2)
        self._seen += len(objects)
        self._kept += len(kept)
        self._shifted += float(np.hypot(*shifts.T).sum())
        return np.concatenate([kept, boxes[~is_object]])

    @property
    def missed(self) -> float:
        return (self._seen - self._kept) / max(self._seen, 1)

    @property
    def centroid_error(self) -> float:
        return self._shifted / max(self._kept, 1)


def inject(frozen: Evaluator, episodes: int, progress: Progress) -> Errors:
    spec, played = frozen.spec, count(1)

    def play(miss: float, jitter: float) -> Level:
        faulty = Faulty(spec.new_detector(), miss, jitter, derive(frozen.seed, "faults"))
        misled = replace(frozen, spec=replace(spec, new_detector=lambda: faulty))
        scores = misled.evaluate(
            episodes, lambda _: progress(next(played) / episodes / LEVELS)
        ).scores
        return Level(round(faulty.missed if miss else faulty.centroid_error, 4), scores)

    return Errors(
        agent=frozen.agent,
        trained_frames=frozen.policy.origin.frames if frozen.policy else 0,
        game=spec.task,
        protocol=spec.protocol.name,
        seed=frozen.seed,
        clean=play(0, 0).scores,
        misses=[play(miss, 0) for miss in MISSES],
        jitter=[play(0, jitter) for jitter in JITTERS],
    )


def measure(
    frozen: Evaluator,
    detector: str,
    labels: Path,
    classes: Iterable[str],
    corners: str | None,
    episodes: int,
    progress: Progress,
) -> Mark:
    """Score a real detector on labelled frames, and play on it."""
    scored = score(detector, labels, game=frozen.spec.name, classes=classes, corners=corners)
    overall = scored.overall
    if overall.recall is None or overall.centroid_error is None:
        raise InputError(f"{detector} finds none of the objects labelled in {labels}. Check both.")
    real = frozen.seeing(detector)
    return Mark(
        detector=Path(detector).name,
        missed=1 - overall.recall,
        centroid_error=overall.centroid_error,
        held_out=scored.held_out,
        corners=scored.corners,
        scores=real.evaluate(episodes, progress).scores if episodes else [],
    )
