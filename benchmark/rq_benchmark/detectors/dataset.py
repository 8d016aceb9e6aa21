"""Varied frames from real play, labelled by a detector."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rq_agent.detectors import load_detector
from rq_agent.emulator import load_rom
from rq_agent.errors import InputError
from rq_agent.files import write
from rq_agent.games import Game, load_game
from rq_agent.scene import Boxes, Screen
from rq_agent.seeds import derive
from rq_agent.stored import Stored, read_json, write_json
from rq_benchmark.agents import blaming
from rq_benchmark.detectors import voc
from rq_benchmark.detectors.ram import Truth, read_truth
from rq_benchmark.records import MAX_SEED, check_range

MANIFEST = "dataset.json"

_FRAME_SKIP = 5  # odd, to meet both phases of what flickers
_DECISIONS = 10_000  # of an episode, unless it must yield more images than a fifth of that
_SAVE_EVERY = 6  # decisions


class Manifest(Stored, frozen=True, kw_only=True):
    game: str
    seed: int
    labeller: str  # empty if the frames were written without labels
    truth: dict[str, Truth]  # by image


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
) -> Manifest:
    """Write `images` frames to learn from, and in a subfolder frames from another episode."""
    check_range("The number of images", images, 1, voc.MAX_IMAGES)
    check_range("The number of held-out images", held_out, 0, voc.MAX_IMAGES)
    check_range("The seed", seed, 0, MAX_SEED)
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty, and may hold your labels. Choose another --out.")
    described = load_game(game)
    detector = detector or ("fast" if described.sprites else None)
    labeller = f"machine-labelled by the detector {Path(detector).name}" if detector else ""
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with blaming(detector or "fast"), TemporaryDirectory(dir=out.absolute().parent) as scratch:
        find = load_detector(detector, described) if detector else None
        folder, truth = Path(scratch, "frames"), {}
        chosen = _choose(described, images, held_out, seed)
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
        manifest = Manifest(game=game, seed=seed, labeller=labeller, truth=truth)
        write_json(folder / MANIFEST, manifest)
        write(folder / "classes.txt", "\n".join(find.kinds if find else voc.CLASSES) + "\n")
        out.mkdir(exist_ok=True)
        for made in sorted(folder.iterdir()):
            made.rename(out / made.name)
    return manifest


def read_manifest(folder: Path) -> Manifest | None:
    """What `make_dataset` noted, given its folder or the held-out one."""
    path = (folder.absolute().parent if folder.name == voc.HELD_OUT else folder) / MANIFEST
    return read_json(path, Manifest, "dataset") if path.exists() else None


def labelled(frame: voc.Frame, kinds: Sequence[str], boxes: Boxes) -> voc.Frame:
    """The frame with a detector's boxes in place of its own."""
    rows = boxes.tolist()
    names = tuple(kinds[row[0]] for row in rows)
    return frame._replace(kinds=names, boxes=tuple(tuple(row[1:5]) for row in rows))


def _choose(game: Game, images: int, held_out: int, seed: int) -> Iterator[tuple[Path, Moment]]:
    """One frame from each stretch of an episode: the most novel to learn from, any to score on."""
    seen: Counter[Hashable] = Counter()
    shown = set()
    for number, stretch in enumerate(_stretches(game, images, derive(seed, "training frames")), 1):
        looks = [_looks(moment.screen, game) for moment in stretch]
        novelty = [sum(4.0 ** -seen[look] for look in each) for each in looks]
        best = int(np.argmax(novelty))
        seen.update(looks[best])
        shown.add(stretch[best].screen.tobytes())
        yield Path(f"{game.rom}-{seed}-{number:04}"), stretch[best]
    rng = Random(seed)
    for number, stretch in enumerate(_stretches(game, held_out, derive(seed, voc.HELD_OUT)), 1):
        if unseen := [moment for moment in stretch if moment.screen.tobytes() not in shown]:
            yield Path(voc.HELD_OUT, f"{game.rom}-{seed}-held-{number:04}"), rng.choice(unseen)


def _looks(screen: Screen, game: Game) -> list[Hashable]:
    """Each colour in the playfield, alone and with roughly how much of it there is."""
    left, top, right, bottom = game.playfield
    counts = np.bincount(screen[top:bottom, left:right].ravel())
    colours = np.flatnonzero(counts).tolist()
    return [*colours, *((colour, int(counts[colour]).bit_length()) for colour in colours)]


def _stretches(game: Game, count: int, seed: int) -> Iterator[list[Moment]]:
    moments = _explore(game.rom, seed)
    for _ in range(count):
        length = max(_DECISIONS // count, 5)
        yield list(islice(moments, 0, length, 1 + length // 100 * 2))


def _explore(rom: str, seed: int) -> Iterator[Moment]:
    """Random play that goes back in time after each death, and so reaches later levels."""
    ale, rng = load_rom(rom, _FRAME_SKIP, 0, seed), Random(seed)
    actions = ale.getLegalActionSet()
    saves, furthest, failures = [ale.cloneState()], 0, 0
    action = actions[0]
    while True:
        lives = ale.lives()
        for _ in range(_SAVE_EVERY):
            if rng.random() < 0.4:
                action = rng.choice(actions)
            ale.act(action)
            yield Moment(ale.getScreen(), read_truth(rom, ale.getRAM().tolist()))
            if died := ale.game_over() or ale.lives() < lives:
                break
        if died:  # the longer it is stuck, the further back it goes
            failures += 1
            back = 3 + rng.randrange(2 + failures**2)
            del saves[max(1, len(saves) - back) :]
            ale.restoreState(saves[-1])
        else:
            saves.append(ale.cloneState())
        if len(saves) > furthest or len(saves) == 1:
            furthest, failures = len(saves), 0
