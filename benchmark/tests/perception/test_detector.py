import json
from pathlib import Path

import msgspec
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from rq_agent.perception.detectors import load_detector
from rq_agent.perception.detectors.fast import FastDetector
from rq_agent.perception.games import GAMES, load_game
from rq_agent.perception.games.description import Game, Sprite
from rq_agent.perception.palette import from_rgb
from rq_agent.perception.scene import HEIGHT, MAX_BOXES, WIDTH
from rq_agent.support.errors import InputError

FOLDER = Path(__file__).parents[3] / "fixtures" / "frames"
EXPECTED = json.loads((FOLDER / "boxes.json").read_text())["frames"]


def read(file):
    return from_rgb(np.asarray(Image.open(FOLDER / file).convert("RGB")))


def frames(name):
    return [read(file) for file in EXPECTED if file.startswith(name)]


def detect(game, screen):
    detector = FastDetector(load_game(game) if isinstance(game, str) else game)
    return sorted([detector.kinds[kind], *box] for kind, *box in detector(screen).tolist())


def of_kind(kind, boxes):
    return [box for found, *box in boxes if found == kind]


def components(mask):
    found = ndimage.find_objects(ndimage.label(mask, np.ones((3, 3)))[0])
    return sorted([x.start, y.start, x.stop, y.stop] for y, x in found)


def plain_game(*sprites):
    return Game(1, "pong", "Test", (0, 0, WIDTH, HEIGHT), (0,), (*sprites, Sprite("agent", (2,))))


def blank():
    return np.zeros((HEIGHT, WIDTH), np.uint8)


@pytest.mark.parametrize("file", EXPECTED)
def test_stored_frames_keep_their_boxes(file):
    assert detect(file.rpartition("_")[0], read(file)) == EXPECTED[file]


def test_river_raid_walls_cover_all_land_and_no_water():
    for screen in frames("riverraid"):
        covered = np.zeros(screen.shape, int)
        for x0, y0, x1, y1 in of_kind("wall", detect("riverraid", screen)):
            covered[y0:y1, x0:x1] += 1
        covered, river = covered[2:163], screen[2:163]
        assert (covered[np.isin(river, [210, 214, 4, 8])] == 1).all()
        assert not covered[river == 132].any()


def test_a_bridges_debris_is_no_wall():
    screen = blank() + 132
    screen[40:42, 70:72], screen[46, 80] = 4, 8
    assert detect("riverraid", screen) == []


@pytest.mark.parametrize("name", GAMES)
def test_no_wall_cuts_through_the_agent(name):
    boxes = detect(name, frames(name)[0])
    ((left, top, right, bottom),) = of_kind("agent", boxes)
    for x0, y0, x1, y1 in of_kind("wall", boxes):
        assert x1 <= left or x0 >= right or y1 <= top or y0 >= bottom


def test_river_raid_scenery_is_no_object():
    screen = blank() + 214
    screen[40:43, 20:34], screen[43:47, 20:34], screen[50:58, 22:32] = 0, 12, 218
    assert detect("riverraid", screen) == [["wall", 8, 2, 160, 163]]


@pytest.mark.parametrize("seed", range(5))
def test_blobs_match_scipy(seed):
    rng, screen = np.random.default_rng(seed), blank()
    for y in range(0, HEIGHT, 15):
        for x in range(0, WIDTH, 16):  # one ragged shape a cell, some touching the screen's edges
            labels, _ = ndimage.label(rng.random((13, 14)) < 0.45, np.ones((3, 3)))
            shape = labels == np.bincount(labels.ravel())[1:].argmax() + 1
            shift = 2 * (seed % 2)
            cell = screen[y + shift :, x + shift :][:13, :14]
            cell[:] = shape * rng.choice([4, 6], shape.shape)
    found = of_kind("obstacle", detect(plain_game(Sprite("obstacle", (4, 6))), screen))
    assert found == components(screen > 0)


def test_a_blob_is_trimmed_of_what_touches_it():
    screen = blank()
    screen[100:110, 50:66] = screen[107, 66:74] = 24
    assert of_kind("agent", detect("seaquest", screen)) == [[50, 100, 66, 110]]


def test_sparks_are_no_object():
    game, screen = plain_game(Sprite("obstacle", (4,), gap=(2, 2), solid=2)), blank()
    screen[20:28:2, 20:28:2] = screen[60:62, 20:28] = 4
    assert of_kind("obstacle", detect(game, screen)) == [[20, 60, 28, 62]]


@pytest.mark.parametrize("name", GAMES)
def test_noise_gives_a_bounded_number_of_boxes_on_the_screen(name):
    noise = 2 * np.random.default_rng(0).integers(128, size=(HEIGHT, WIDTH), dtype=np.uint8)
    boxes = detect(name, noise)
    assert 0 < len(boxes) <= MAX_BOXES
    assert all(0 <= x0 < x1 <= WIDTH and 0 <= y0 < y1 <= HEIGHT for _, x0, y0, x1, y1 in boxes)


def test_a_screen_of_another_size_is_refused():
    with pytest.raises(ValueError, match="210 × 160"):
        detect("phoenix", blank()[:100])


def test_a_users_description_and_detector_load(tmp_path):
    (tmp_path / "mine.toml").write_text(GAMES["phoenix"].read_text().replace("Phoenix", "Mine"))
    (tmp_path / "eyes.py").write_text(
        "class Eyes:\n    kinds = ('agent',)\n"
        "    def __init__(self, game): self.game = game\n"
        "    def __call__(self, screen): ...\n"
    )
    game = load_game(str(tmp_path / "mine.toml"))
    assert game == msgspec.structs.replace(load_game("phoenix"), title="Mine")
    assert load_detector(f"{tmp_path}/eyes.py:Eyes", game).game is game


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("heading", "haeding", "haeding"),
        ("[8, 46, 160, 153]", "[8, 153, 160, 46]", "playfield is empty"),
        ('"agent"', '"player"', "no sprite has the kind 'agent'"),
        ("empty = 49", "empty = 120", "must lie left"),
        ("[134]", "[135]", "multiple of 2"),
    ],
)
def test_a_bad_description_names_its_fault(tmp_path, right, wrong, message):
    (tmp_path / "bad.toml").write_text(GAMES["seaquest"].read_text().replace(right, wrong))
    with pytest.raises(InputError, match=message):
        load_game(str(tmp_path / "bad.toml"))
