"""Varied frames from real play, labelled by a detector."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rq_agent.env.emulator import Flavour, load_rom
from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import Game, game_id, load_game
from rq_agent.perception.scene import Boxes, Screen
from rq_agent.support.errors import InputError
from rq_agent.support.files import write
from rq_agent.support.seeds import derive
from rq_agent.support.stored import write_json
from rq_benchmark.evaluation.agents import blaming
from rq_benchmark.labelling import voc
from rq_benchmark.labelling.class_names import CLASSES
from rq_benchmark.labelling.manifest import HELD_OUT, MANIFEST, Manifest, labeller_of
from rq_benchmark.labelling.ram import Truth, read_truth
from rq_benchmark.records.settings import MAX_SEED, check_range

_FRAME_SKIP = 5  # odd, to meet both phases of what flickers
_MOVES, _DECISIONS_A_MOVE = 3_000, 5
_LEAST_BACK = 2  # moves
_PATIENCE = 20  # tries at one death, before the life is given up
_WHIM = 0.5  # the chance of a random action, and of a new habit


class Moment(NamedTuple):
    screen: Screen
    truth: Truth | None


def make_dataset(
    game: str,
    images: int,
    out: Path,
    *,
    held_out: int = 200,
    seed: int = 0,
    detector: str | None = None,
    progress: Callable[[float], object] = float,
    mode: int | None = None,
    difficulty: int | None = None,
) -> Manifest:
    """Write `images` frames to learn from, and in a subfolder frames from another episode."""
    check_range("The number of images", images, 1, voc.MAX_IMAGES)
    check_range("The number of held-out images", held_out, 0, voc.MAX_IMAGES)
    check_range("The seed", seed, 0, MAX_SEED)
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty, and may hold your labels. Choose another --out.")
    described = load_game(game)
    flavour = Flavour(mode, difficulty).checked(described.rom)
    detector = detector or ("fast" if described.sprites else None)
    labeller = labeller_of(detector) if detector else ""
    with blaming(detector or "fast"):
        find = load_detector(detector, described) if detector else None
    out.mkdir(parents=True, exist_ok=True)
    with blaming(detector or "fast"), TemporaryDirectory(prefix=".", dir=out) as scratch:
        folder, truth = Path(scratch), {}
        chosen = _choose(described, flavour, images, held_out, seed)
        for done, (name, moment) in enumerate(chosen, 1):
            frame = voc.Frame(name.name, moment.screen, (), (), labeller)
            if find:
                frame = labelled(frame, find.kinds, find(frame.screen))
                voc.write_frame(frame, folder / name.parent)
            else:
                voc.write_image(frame, folder / name.parent)
            if moment.truth:
                truth[name.name] = moment.truth
            progress(done / (images + held_out))
        manifest = Manifest(
            game=game_id(game), seed=seed, labeller=labeller, truth=truth, **flavour._asdict()
        )
        write_json(folder / MANIFEST, manifest)
        write(folder / "classes.txt", "\n".join(find.kinds if find else CLASSES) + "\n")
        for made in sorted(folder.iterdir()):  # only now, so that an interrupt leaves nothing
            made.rename(out / made.name)
    return manifest


def labelled(frame: voc.Frame, kinds: Sequence[str], boxes: Boxes) -> voc.Frame:
    """The frame with a detector's boxes in place of its own."""
    rows = boxes.tolist()
    names = tuple(kinds[row[0]] for row in rows)
    return frame._replace(
        kinds=names, boxes=tuple(tuple(row[1:5]) for row in rows), difficult=frozenset()
    )


def _choose(
    game: Game, flavour: Flavour, images: int, held_out: int, seed: int
) -> Iterator[tuple[Path, Moment]]:
    """One frame from each stretch of an episode: the most novel to learn from, any to score on."""
    seen: Counter[Hashable] = Counter()
    shown = set()
    for number, stretch in enumerate(
        _stretches(game, flavour, images, derive(seed, "training frames")), 1
    ):
        looks = [_looks(moment.screen, game) for moment in stretch]
        novelty = [sum(4.0 ** -seen[look] for look in each) for each in looks]
        best = int(np.argmax(novelty))
        seen.update(looks[best])
        shown.add(stretch[best].screen.tobytes())
        yield Path(f"{game.rom}-{seed}-{number:04}"), stretch[best]
    rng = Random(seed)
    for number, stretch in enumerate(
        _stretches(game, flavour, held_out, derive(seed, HELD_OUT)), 1
    ):
        if unseen := [moment for moment in stretch if moment.screen.tobytes() not in shown]:
            yield Path(HELD_OUT, f"{game.rom}-{seed}-held-{number:04}"), rng.choice(unseen)


def _looks(screen: Screen, game: Game) -> list[Hashable]:
    """Each colour in the playfield, alone and with roughly how much of it there is."""
    left, top, right, bottom = game.playfield
    counts = np.bincount(screen[top:bottom, left:right].ravel())
    colours = np.flatnonzero(counts).tolist()
    return [*colours, *((colour, int(counts[colour]).bit_length()) for colour in colours)]


def _stretches(game: Game, flavour: Flavour, count: int, seed: int) -> list[list[Moment]]:
    moments = _explore(game.rom, flavour, seed, count) if count else []
    ends = [len(moments) * (number + 1) // count for number in range(count)]
    return [moments[start:end] for start, end in pairwise([0, *ends])]


def _explore(rom: str, flavour: Flavour, seed: int, at_least: int) -> list[Moment]:
    """Random play that tries again from shortly before its latest death, to reach later levels.

    It gives a moment from each move of its longest game, and from some of the other moves.
    """
    ale, rng = load_rom(rom, _FRAME_SKIP, 0, seed, flavour), Random(seed)
    actions = ale.getLegalActionSet()
    moments: list[Moment] = []
    path = longest = [(-1, ale.cloneState())]  # each move's number, and the state after it
    back, failures, habit = _LEAST_BACK, 0, actions[0]
    for move in range(max(_MOVES, at_least)):
        lives, shown = ale.lives(), rng.randrange(_DECISIONS_A_MOVE)
        habit = rng.choice(actions) if rng.random() < _WHIM else habit
        for decision in range(_DECISIONS_A_MOVE):
            ale.act(rng.choice(actions) if rng.random() < _WHIM else habit)
            if decision == shown:
                moments.append(Moment(ale.getScreen(), read_truth(rom, ale.getRAM().tolist())))
        path.append((move, ale.cloneState()))
        if not ale.game_over() and ale.lives() >= lives:
            continue
        failures += 1
        if path is longest or len(path) > len(longest):
            longest, back, failures = path, max(back - 1, _LEAST_BACK), 0
        elif len(path) == len(longest):  # doomed already: a life is lost only after its explosion
            back += 2
        path = longest[: max(1, len(longest) - back - rng.randrange(2 + failures))]
        ale.restoreState(longest[-1][1])
        if failures > _PATIENCE and not ale.game_over():  # a dead end, such as an empty tank
            path = longest
        ale.restoreState(path[-1][1])
    stood = {move for move, _ in max(path, longest, key=len)[1:]}
    undone = [move for move in range(len(moments)) if move not in stood]
    extra = min(len(undone), max(len(stood) // 2, at_least - len(stood)))
    return [moments[move] for move in sorted([*stood, *rng.sample(undone, extra)])]
