import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from rq_agent.agent import Observation
from rq_agent.env.choices import Choices
from rq_agent.env.emulator import Emulator
from rq_agent.env.protocols import PROTOCOLS
from rq_agent.env.spec import Spec
from rq_agent.perception.palette import to_rgb
from rq_benchmark.evaluation import frozen_play
from rq_benchmark.inspection import watching
from rq_benchmark.labelling.overlay import SCALE, draw_boxes, ink

WATCH = "watch random --game riverraid"


@pytest.fixture
def drawn(monkeypatch):
    """Each picture that the panel draws, with its caption."""
    pictures, draw = [], watching.Panel.draw

    def noting(*arguments):
        pictures.append((draw(*arguments), arguments[-1]))
        return pictures[-1][0]

    monkeypatch.setattr(watching.Panel, "draw", noting)
    return pictures


def test_the_gif_holds_the_pictures_exactly_and_runs_in_game_time(run, drawn):
    code, out, _ = run(f"{WATCH} --relations rich --start 3 --seconds 1 --out a.gif --json")
    assert (code, json.loads(out)["pictures"]) == (0, 15)
    assert json.loads(out)["bytes"] < 200_000
    milliseconds = 0
    with Image.open("a.gif") as gif:
        for frame, (picture, _) in zip(ImageSequence.Iterator(gif), drawn, strict=True):
            assert frame.convert("RGB").tobytes() == picture.convert("RGB").tobytes()
            milliseconds += frame.info["duration"]
    assert milliseconds == 1000
    assert "3.0 s" in drawn[0][1]


def test_it_films_the_episodes_that_evaluate_scores_end_to_end(run, drawn):
    frozen = frozen_play("random", game="riverraid", seed=1000)
    frozen.start()
    first = frozen.play_next()
    run(f"{WATCH} --seed 1000 --start {first.frames / 60 - 0.2} --seconds 0.4 --out a.gif")
    assert drawn[0][1].startswith("episode 1")
    assert drawn[0][1].endswith(f"score {first.score:,}")
    assert drawn[-1][1].startswith("episode 2")


@pytest.mark.parametrize("name", ["paper", "rich"])
def test_the_panel_shows_each_atom_and_action_and_counts_what_does_not_fit(name):
    spec = Spec.of("riverraid", Choices(relations=name))
    relations, environment, panel = spec.relations, spec.environment(0), watching.Panel(spec)
    last, crowd = len(relations.atoms) - 1, min(len(relations.atoms), 200)
    moments = [([], 0), ([], 1), ([0], 0), ([last], 0), (range(crowd), 0), (range(crowd - 1), 0)]
    pictures = {
        panel.draw(environment, Observation(np.array(atoms, np.int32)), action, "").tobytes()
        for atoms, action in moments
    }
    assert len(pictures) == len(moments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out a.mp4", "End its name with .gif"),
        ("--out a.gif --seconds 301", "up to 300"),
        ("--out a.gif --seconds nan", "up to 300"),
        ("--out a.gif --start -1", "from 0 to 3600"),
        ("--out a.gif --protocol x", "Unknown protocol"),
    ],
)
def test_bad_options_leave_no_file(run, options, message):
    code, _, errors = run(f"{WATCH} {options}")
    assert (code, message in errors, list(Path().iterdir())) == (2, True, [])


def test_a_box_surrounds_its_object_and_boxes_off_screen_draw_nothing():
    pixels = np.asarray(draw_boxes(None, [("trophy", (50, 60, 58, 70))]))
    inside = pixels[60 * SCALE : 70 * SCALE, 50 * SCALE : 58 * SCALE]
    assert not (inside == ink("trophy")).any()
    assert pixels[70 * SCALE + 1, 58 * SCALE + 1] == ink("trophy")
    away = [("blip", (-90, 60, -82, 68)), ("blip", (300, 60, 308, 68))]
    assert draw_boxes(None, away) == draw_boxes(None, [])


def test_detect_writes_an_overlay_and_never_one_over_another(run):
    emulator = Emulator("chopper_command", PROTOCOLS["paper"], 1000)
    for _ in range(5):
        emulator.step(0)
    Path("b").mkdir()
    for name in ("a.png", "b/a.png"):
        Image.fromarray(to_rgb(emulator.screen)).save(name)
    assert "share one overlay" in run("detect a.png b/a.png --game chopper_command --overlay o")[2]
    [found] = json.loads(run("detect a.png --game chopper_command --overlay o --json")[1])
    x0, _, _, y1 = next(each["box"] for each in found if each["kind"] == "agent")
    with Image.open("o/a.boxes.png") as overlay:
        assert overlay.getpixel((x0 * SCALE, y1 * SCALE + 1)) == ink("agent")
        assert overlay.convert("RGB").getpixel((60, 60)) == tuple(to_rgb(emulator.screen)[20, 20])
