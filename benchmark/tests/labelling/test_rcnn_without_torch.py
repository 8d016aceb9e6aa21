"""What surrounds Faster R-CNN and needs no torch: boxes, estimates, injected errors, the report."""

import json
import re
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pytest

from rq_agent.env.protocols import PROTOCOLS, Protocol
from rq_agent.perception.detectors import load_detector
from rq_agent.perception.detectors.rcnn import canvas
from rq_agent.perception.games import load_game
from rq_agent.support.stored import read_json, write_json
from rq_benchmark.cli import main
from rq_benchmark.labelling import scoring, voc
from rq_benchmark.labelling.dataset import labelled
from rq_benchmark.labelling.faults import Faulty
from rq_benchmark.labelling.frames import read_frame
from rq_benchmark.labelling.measurements import Errors, Example, Speed, Training
from rq_benchmark.records.settings import Settings
from rq_benchmark.reports.detector_tables import detector_parts, errors_table
from rq_benchmark.reports.style import house_style
from rq_benchmark.reports.tables import Table
from rq_benchmark.scheduling import estimate

ROOT = Path(__file__).parents[3]
FRAME = ROOT / "fixtures/frames/riverraid_1.png"
SCREEN, FAST = read_frame(FRAME), load_detector("fast", load_game("riverraid"))
WALL = FAST.kinds.index("wall")
SLOW = """
import time
from rq_agent.perception.detectors.fast import FastDetector

class Slow(FastDetector):
    def __call__(self, screen):
        time.perf_counter.now += 0.5
        return super().__call__(screen)
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(PROTOCOLS, "paper", Protocol("paper", 4, 800, 0.01))  # short episodes

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


def test_objects_come_back_from_the_canvas_exactly_and_land_nearly():
    boxes = FAST(SCREEN)
    placed = canvas.onto_canvas(boxes, WALL)
    is_wall = placed[:, 0] == WALL
    back = canvas.onto_screen(placed[:, 1:] + 0.4 * is_wall[:, None], is_wall).astype(int)
    assert back[~is_wall].tolist() == boxes[boxes[:, 0] != WALL, 1:].tolist()
    land, strips = scoring.mask(boxes[boxes[:, 0] == WALL, 1:]), scoring.mask(back[is_wall])
    assert (land & strips).sum() / (land | strips)[2:163].sum() > 0.98


@pytest.mark.parametrize(
    "command",
    [
        "detector train frames --out new.safetensors",
        "detector import a.pth --classes agent --out new.safetensors",
        "detector speed a.safetensors --game riverraid",
        f"detect {FRAME} --game riverraid --detector a.safetensors",
        f"detect {FRAME} --game riverraid --detector any-name",
        "train --game riverraid --frames 1k --out run --detector a.safetensors",
        "train --game riverraid --frames 1k --out run --detector a.pth --classes agent",
    ],
)
def test_without_the_extra_the_message_gives_the_install_command(run, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "detecto", None)
    Path("a.pth").touch()
    for name in "a.safetensors", "any-name":
        Path(name).write_bytes(b"\2\0\0\0\0\0\0\0{}")
    code, _, err = run(command)
    assert (code, err.count("\n"), "pip install '.[detecto]'" in err) == (2, 1, True)


def test_a_slow_detector_is_announced_with_the_time_of_the_run(run, monkeypatch, capsys):
    def clock():
        clock.now += 1e-6
        return clock.now

    clock.now = 0.0
    monkeypatch.setattr(time, "perf_counter", clock)
    Path("slow.py").write_text(SLOW)
    paper = Settings(game="riverraid", frames=8_400_000, detector="slow.py:Slow")
    estimate.warn_if_slow([paper] * 4, workers=lambda: 2)
    assert re.search("500 ms a frame.* about 24.3 days", capsys.readouterr().err)

    train = "train --game riverraid --frames 2400 --out"
    assert "about 5.0 minutes" in run(f"{train} a --detector slow.py:Slow")[2]
    assert "will take" in run("evaluate a/policy.npz --episodes 1 --detector slow.py:Slow")[2]
    assert "will take" not in run(f"{train} b")[2]


def test_injected_errors_are_as_large_as_is_recorded_and_spare_the_walls():
    faulty, sound = Faulty(FAST, miss=0.2, jitter=0.8, seed=0), FAST(SCREEN)
    frame = voc.Frame("", SCREEN, (), ())
    truth = labelled(frame, FAST.kinds, sound)
    pairs = [(truth, labelled(frame, FAST.kinds, faulty(SCREEN))) for _ in range(300)]
    overall, kinds = scoring.accuracies(pairs)
    assert faulty.missed == pytest.approx(0.2, abs=0.03)
    assert 1 - overall.recall == pytest.approx(faulty.missed, abs=0.002)
    assert overall.centroid_error == pytest.approx(faulty.centroid_error, abs=0.01)
    assert faulty.centroid_error > 0.8
    assert kinds["wall"].f1 == 1
    assert np.array_equal(*(Faulty(FAST, 0.5, 2, seed=1)(SCREEN) for _ in range(2)))


def test_the_report_shows_every_record(run, tmp_path):
    frame = labelled(voc.Frame("a", SCREEN, (), (), "machine-labelled"), FAST.kinds, FAST(SCREEN))
    voc.write_frame(frame, tmp_path / "frames")
    assert run("train --game riverraid --agent rq-net --frames 4k --out a")[0] == 0
    assert run("detector score frames --game riverraid --out detectors/fast.json")[0] == 0
    marked = "--mark fast --labels frames --mark-episodes 2 --out detectors/cost.json"
    errors = json.loads(run(f"detector errors a/policy.npz --episodes 2 {marked} --json")[1])
    plain = json.loads(run("evaluate a/policy.npz --episodes 2 --json")[1])["scores"]
    assert errors["clean"] == errors["mark"]["scores"] == plain
    assert errors["misses"][-1]["scores"] != plain != errors["jitter"][-1]["scores"]
    assert "exist already" in run(f"detector errors a/policy.npz {marked}")[2]

    example = Example(zlib.compress(SCREEN.tobytes()), [("agent", (77, 145, 84, 158))])
    net = {"detector": r"$\no_maths$ <b>", "device": "cpu"}
    facts = {"backbone": "resnet", "images": 1, "seed": 0, "cpu_seconds": 1, "held_out": False}
    training = Training(**net, **facts, losses={"box": [2, 1]}, examples=[example])
    write_json(Path("detectors/net.json"), training)
    write_json(Path("detectors/speed.json"), Speed(**net, seconds=0.02, stock_seconds=3))
    with house_style():
        parts = list(detector_parts(tmp_path, {}))
    pictures = [picture.name for part in parts if isinstance(part, list) for picture in part]
    assert pictures == ["figure2-net", "figure3-net", "errors-cost"]
    scores, costs = (part for part in parts if isinstance(part, Table))
    assert costs.rows[-1][0].endswith("on frames not held out")
    assert scores.rows[0][:6] == ["fast", "River Raid", "1*", "1.000", "1.000", "1.000"]
    text = " ".join(part for part in parts if isinstance(part, str))
    for phrase in ("150 times as fast", "not accuracy", f"within {scoring.REACH} px"):
        assert phrase in text


def test_the_manual_quotes_the_records():
    page, folder = (ROOT / "docs/detecto.md").read_text("utf-8"), ROOT / "results/detectors"
    score = read_json(folder / "rcnn.score.json", scoring.Score, "score")
    for each in (score.overall, *score.kinds.values()):
        assert f"{each.precision:.3f} | {each.recall:.3f} | {each.f1:.3f}" in page
    assert all(f"{each.same_frames:.1%}" in page for each in score.relations.values())
    assert f"{read_json(folder / 'rcnn.speed.json', Speed, 'speed').ratio:.0f} times" in page
    for _, *cells in errors_table(read_json(folder / "rq-net.json", Errors, "errors")).rows:
        assert " | ".join(cells) in page
