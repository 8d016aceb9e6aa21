"""`detector dataset`, `score` and `fit`, on real play that is cut short."""

import json
import shutil
from random import Random

import msgspec
import pytest

from rq_agent.env.choices import Choices
from rq_agent.env.spec import Spec
from rq_agent.perception.detectors import load_detector
from rq_agent.perception.detectors.fitted import Fitted
from rq_agent.perception.games import GAMES, load_game
from rq_agent.perception.scene import LEFT, RIGHT
from rq_agent.support.errors import InputError
from rq_agent.support.stored import read_json
from rq_benchmark.cli import main
from rq_benchmark.labelling import dataset, voc
from rq_benchmark.labelling.fitting import fit, fit_folder
from rq_benchmark.labelling.measurements import Score
from rq_benchmark.labelling.scoring import accuracies, score

BARE = 'format = 1\nrom = "seaquest"\ntitle = "Bare"\nplayfield = [8, 46, 160, 153]\n'
SHIFTED = """
from rq_agent.perception.detectors.fast import FastDetector

class Shifted(FastDetector):
    def __call__(self, screen):
        boxes = super().__call__(screen)
        boxes[boxes[:, 0] == self.kinds.index("agent"), 1::2] -= 8
        return boxes
"""


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    root = tmp_path_factory.mktemp("frames")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dataset, "_MOVES", 400)
        for game in GAMES:
            dataset.make_dataset(game, 65, root / game, held_out=40, seed=1001)
    return root


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(dataset, "_MOVES", 20)

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


def test_a_dataset_has_every_kind_and_other_frames_to_score_on(frames):
    training, held_out = (voc.read_folder(frames / "riverraid" / part) for part in ("", "held-out"))
    assert (len(training), len(held_out)) == (65, 40)
    kinds = {kind for frame in training for kind in frame.kinds}
    assert kinds == {"agent", "wall", "obstacle", "trophy", "own_shot"}
    assert {frame.labeller for frame in training} == {"machine-labelled by the detector fast"}
    seen = {frame.screen.tobytes() for frame in training}
    assert not any(frame.screen.tobytes() in seen for frame in held_out)


def test_a_dataset_repeats_and_never_overwrites(run, tmp_path):
    def made(folder, seed):
        assert (
            run(f"detector dataset --game phoenix --images 3 --seed {seed} --out {folder}")[0] == 0
        )
        return [file.read_bytes() for file in sorted((tmp_path / folder).glob("*.png"))]

    assert made("a", 1) == made("b", 1) != made("c", 2)
    code, _, error = run("detector dataset --game phoenix --out a")
    assert (code, "not empty" in error) == (2, True)
    assert "2,000" in run("detector dataset --game phoenix --images 1M --out d")[2]


def test_a_game_without_sprites_gives_frames_to_label_and_asks_for_a_detector(run, tmp_path):
    (tmp_path / "bare.toml").write_text(BARE)
    code, out, _ = run("detector dataset --game bare.toml --images 3 --held-out 0 --out a")
    assert (code, "unlabelled" in out) == (0, True)
    assert (len(list(tmp_path.glob("a/*.png"))), list(tmp_path.rglob("*.xml"))) == (3, [])
    assert "detector fit" in run("train --game bare.toml --frames 1k --out b")[2]
    assert run("evaluate random --game bare.toml --episodes 1")[0] == 0


def test_matches_are_one_to_one_of_one_kind_and_within_four_pixels():
    def frame(*objects):
        return voc.Frame("", None, *zip(*objects, strict=True))

    def at(kind, x):
        return kind, (x, 0, x + 2, 2)

    truth = frame(at("shot", 10), at("shot", 14), at("shot", 50), at("agent", 90), at("wall", 0))
    found = frame(at("shot", 13), at("shot", 18), at("shot", 55), at("trophy", 90), at("wall", 1))
    overall, kinds = accuracies([(truth, found)])
    assert (overall.labelled, overall.found, overall.matched, overall.f1) == (4, 4, 2, 0.5)
    assert kinds["shot"].centroid_error == 3.5
    assert (kinds["agent"].precision, kinds["agent"].recall) == (None, 0)
    assert (kinds["wall"].f1, kinds["wall"].centroid_error) == (0.5, None)
    assert accuracies([(frame(at("shot", 0)), frame(at("shot", 0), at("shot", 1)))])[0].matched == 1


def test_a_misplaced_agent_shows_in_boxes_relations_and_ram(frames, run, tmp_path):
    (tmp_path / "shifted.py").write_text(SHIFTED)
    code, out, _ = run(f"detector score {frames}/seaquest --out a.json")
    assert (code, "agreement with that detector, and not accuracy" in out) == (0, True)
    right = read_json(tmp_path / "a.json", Score, "score")
    assert (right.overall.f1, right.relations["rich"].same_frames, right.frames) == (1, 1, 40)
    assert right.ram.near == right.ram.found > 20
    wrong = score("shifted.py:Shifted", frames / "seaquest")
    assert (wrong.kinds["agent"].f1, wrong.kinds["obstacle"].f1, wrong.ram.near) == (0, 1, 0)
    assert wrong.relations["rich"].same_atoms < 0.9


def drawn_loosely(frame, rng):
    """Each edge is up to 2 pixels out or 1 in, and one box in ten is missing."""
    kinds, boxes = [], []
    for kind, (x0, y0, x1, y1) in zip(frame.kinds, frame.boxes, strict=True):
        if rng.random() >= 0.1:
            x0, y0 = (max(edge - rng.randint(-1, 2), 0) for edge in (x0, y0))
            x1, y1 = (edge + rng.randint(-1, 2) for edge in (x1, y1))
            kinds.append(kind)
            boxes.append((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)))
    return frame._replace(kinds=tuple(kinds), boxes=tuple(boxes))


@pytest.mark.parametrize("loosely", [False, True])
@pytest.mark.parametrize("name", GAMES)
def test_a_fit_finds_the_objects_of_unseen_frames(frames, name, loosely):
    game, rng, training = load_game(name), Random(0), voc.read_folder(frames / name)
    fitted = fit([drawn_loosely(f, rng) for f in training] if loosely else training, game.playfield)
    assert msgspec.toml.decode(fitted.toml(), type=Fitted) == fitted
    find, unseen = fitted.detector(game), voc.read_folder(frames / name / "held-out")
    found = [dataset.labelled(frame, find.kinds, find(frame.screen)) for frame in unseen]
    overall, kinds = accuracies(list(zip(unseen, found, strict=True)))
    assert min(overall.f1, kinds["agent"].f1, kinds["wall"].f1) >= 0.9


def test_a_fit_owes_nothing_to_described_sprites_not_even_the_heading(frames, tmp_path):
    bare = tmp_path / "bare.toml"
    bare.write_text(BARE + 'heading = "sideways"')
    fit_folder(frames / "seaquest", tmp_path / "one.toml")
    fit_folder(frames / "seaquest", tmp_path / "other.toml", game=str(bare))
    assert (tmp_path / "one.toml").read_text() == (tmp_path / "other.toml").read_text()
    environment = Spec.of(str(bare), Choices(detector=str(tmp_path / "one.toml"))).environment(0)
    environment.reset()
    for action, heading in (3, LEFT), (4, RIGHT):
        for _ in range(40):
            environment.step(action)
        assert environment.perception.scene.heading == heading
    (tmp_path / "eyes.py").write_text(
        "class Eyes:\n kinds = ('agent',)\n __init__ = __call__ = lambda *_: None"
    )
    with pytest.raises(InputError, match="sideways heading"):
        Spec.of(str(bare), Choices(detector=f"{tmp_path}/eyes.py:Eyes")).environment(0)


def test_a_folder_of_no_known_game_fits_and_scores(frames, run, tmp_path):
    shutil.copytree(frames / "riverraid", "a", ignore=shutil.ignore_patterns("*.json", "held-out"))
    next((tmp_path / "a").glob("*.xml")).unlink()
    made = json.loads(run("detector fit a --out fitted --json")[1])
    assert run("detector fit a --out fitted")[0] == run("detector fit a --out a.pth")[0] == 0
    assert score("a.pth", frames / "riverraid").overall.f1 > 0.9
    assert (made["frames"], len(made["notes"])) == (64, 2)
    assert "Give --game" in run("detector score a --detector fitted")[2]
    assert "may have learned" in run("detector score a --detector fitted --game riverraid")[1]
    assert score("fitted", frames / "riverraid").overall.f1 > 0.9


def test_a_fit_says_when_it_learned_none_of_a_games_land(frames, tmp_path):
    for frame in voc.read_folder(frames / "riverraid")[:20]:
        if kept := [box for box in zip(frame.kinds, frame.boxes, strict=True) if box[0] != "wall"]:
            kinds, boxes = zip(*kept, strict=True)
            voc.write_frame(frame._replace(kinds=kinds, boxes=boxes), tmp_path)
    (note,) = fit_folder(tmp_path, tmp_path / "a.toml", game="riverraid").notes
    assert "Label the walls" in note


def test_a_fitted_file_plays_and_is_part_of_a_runs_identity(frames, run, tmp_path):
    assert run(f"detector fit {frames}/riverraid --out a.toml")[0] == 0
    train = "train --game riverraid --frames 1k --detector a.toml --out run"
    assert run(train)[0] == run("evaluate run/policy.npz --episodes 1")[0] == 0
    with (tmp_path / "a.toml").open("a") as file:
        file.write("# changed")
    assert "its detector was file-v" in run(train)[2]
    assert "fitted on riverraid" in run("evaluate run/policy.npz --game phoenix")[2]


def test_a_fit_that_finds_no_agent_is_refused(frames):
    frame = voc.read_folder(frames / "phoenix")[0]
    for kind, message in ("obstacle", "No box has the class agent"), ("agent", "do not tell"):
        with pytest.raises(InputError, match=message):
            fit([frame._replace(kinds=(kind,), boxes=((0, 25, 3, 28),))], (0, 22, 160, 184))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("fsat", None, "Did you mean 'fast'"),
        ("a.toml", None, "no detector file"),
        ("a.toml", BARE, "no fitted detector"),
        ("a.toml", "format = 2", "format"),
        ("a.toml", "format = 1\nbackground = [0]\nsprites = []", "agent"),
        ("a.toml", "#" * 2**20, "over 1 MB"),
        ("a.py", "class Eyes: pass", "file.py:Class"),
    ],
    ids=range(7),
)
def test_a_wrong_detector_file_is_refused(run, tmp_path, name, text, message):
    if text:
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_detector(name, load_game("seaquest"))
