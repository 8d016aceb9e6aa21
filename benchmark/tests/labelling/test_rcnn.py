"""Faster R-CNN, really through Detecto. `tox -e detecto` runs these."""

import json
import socket
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import load_game
from rq_agent.perception.palette import to_rgb
from rq_benchmark.cli import main
from rq_benchmark.labelling import voc
from rq_benchmark.labelling.frames import read_frame

pytestmark = pytest.mark.detecto

FRAME = Path(__file__).parents[3] / "fixtures/frames/riverraid_1.png"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rcnn")
    with chdir(folder):
        for command in (
            "detector dataset --game riverraid --images 40 --held-out 30 --seed 1000 --out frames",
            "detector dataset --game seaquest --images 2 --held-out 0 --seed 1000 --out few",
            "detector train frames --epochs 12 --seed 1000 --out net.safetensors",
        ):
            assert main(command.split()) == 0
    return folder


@pytest.fixture
def run(trained, capsys, monkeypatch):
    monkeypatch.chdir(trained)

    def run(command):
        capsys.readouterr()
        return main(command.split()), *capsys.readouterr()

    return run


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_):
        pytest.fail("It used the network.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


def test_the_loss_falls_and_both_figures_are_drawn(trained):
    record = json.loads((trained / "net.training.json").read_text())
    total = np.sum(list(record["losses"].values()), axis=0)
    assert len(total) == 12
    assert total[-1] < total[0] / 3
    assert record["held_out"]
    for figure in ("loss", "detections"):
        assert (trained / f"net.training.{figure}.png").read_bytes().startswith(b"\x89PNG")


def test_the_checkpoint_reloads_offline_and_finds_objects_in_unseen_frames(run, offline):
    score = json.loads(run("detector score frames --detector net.safetensors --json")[1])
    assert score["overall"]["f1"] > 0.6
    assert score["kinds"]["wall"]["f1"] > 0.9


def test_algorithm_1_runs_on_it_on_one_thread_and_says_how_long_it_will_take(run, monkeypatch):
    import torch

    from rq_agent.env.protocols import PROTOCOLS, Protocol

    monkeypatch.setitem(PROTOCOLS, "paper", Protocol("paper", 4, 400, 0.01))  # short episodes
    torch.set_num_threads(2)
    code, _, err = run("train --game riverraid --frames 400 --detector net.safetensors --out rq")
    assert (code, torch.get_num_threads()) == (0, 1)
    assert "this will take about" in err
    with np.load("rq/policy.npz") as policy:
        assert (policy["arrays/visits"].sum(axis=-1) > 0).sum() > 1  # r-states met
    code, _, err = run("evaluate rq/policy.npz --episodes 1")
    assert (code, "this will take about" in err) == (0, True)


def test_a_seed_decides_the_weights_and_a_folder_serves_as_the_backbone(run, trained):
    from huggingface_hub import hf_hub_download

    empty = voc.Frame("empty", np.zeros((210, 160), np.uint8), (), ())  # Detecto trips on these
    voc.write_frame(empty, trained / "few")
    backbone = Path(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")).parent
    names = "a.pth", "b", "c.safetensors"  # any will do
    for name, seed in zip(names, (1000, 1000, 1001), strict=True):
        options = f"--epochs 1 --seed {seed} --backbone {backbone} --out {name}"
        assert run(f"detector train few {options}")[0] == 0
    a, b, c = (Path(name).read_bytes() for name in names)
    assert a == b
    assert a[-10_000:] != c[-10_000:]

    seaquest = load_game("seaquest")  # its walls are the playfield's edges, and are not learned
    walls = []
    for detector in (load_detector(name, seaquest) for name in ("a.pth", "fast")):
        boxes = detector(read_frame(FRAME.with_name("seaquest_1.png")))
        walls.append(boxes[boxes[:, 0] == detector.kinds.index("wall"), 1:].tolist())
    assert walls[0] == walls[1]


def test_a_stock_checkpoint_behaves_as_in_stock_detecto(run, offline, monkeypatch):
    import torch
    from detecto.core import Model
    from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights as Coco

    from rq_agent.perception.detectors.rcnn import checkpoint, networks

    torch.manual_seed(0)
    untrained = networks.stock(["any"] * 90).get_internal_model().state_dict()
    for name, weights in untrained.items():
        if name.endswith("bn3.weight"):  # or else the activations overflow
            weights.fill_(0.1)
    monkeypatch.setattr(Coco, "get_state_dict", lambda *_, **__: untrained)  # the download
    with pytest.warns(UserWarning, match="deprecated"):
        theirs = Model(["obstacle", "agent"])
    image = to_rgb(read_frame(FRAME))
    bias = theirs.get_internal_model().roi_heads.box_predictor.cls_score.bias.data
    bias[2] = 1  # and then so that about half of its agents are confident enough
    bias[2] += torch.tensor(0.6).logit() - theirs.predict(image)[2].median().logit()
    theirs.save("stock.pth")
    names, corners, confidences = theirs.predict(image)
    sure = (confidences >= 0.6).numpy()
    assert 0 < sure.sum() < len(sure)

    detect = f"detect {FRAME} --game riverraid --json --detector stock.pth"
    (found,) = json.loads(run(f"{detect} --classes obstacle,agent")[1])
    left, top, right, bottom = load_game("riverraid").playfield
    expected = corners[sure].numpy().clip([left, top] * 2, [right, bottom] * 2)
    assert found
    for each in found:
        assert each["kind"] == "agent" == names[0]
        assert np.abs(expected - each["box"]).max(axis=1).min() <= 1

    assert run("detector import stock.pth --classes obstacle,agent --out s.safetensors")[0] == 0
    ours = checkpoint.load(Path("s.safetensors"))[0].predict(image)
    assert ours[0] == names
    assert torch.equal(ours[1], corners)
    assert torch.equal(ours[2], confidences)

    assert "rqbench detector import stock.pth --classes" in run(detect)[2]
    assert "has 2 classes, and --classes names 1" in run(f"{detect} --classes agent")[2]
    assert "No class is named agent" in run(f"{detect} --classes ship,jet")[2]


class Intruder:
    def __reduce__(self):
        return Path.touch, (Path("intruded"),)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("detector import code.pth --classes agent --out x.safetensors", "just the weights"),
        ("detector import text.pth --classes agent --out x.safetensors", "just the weights"),
        (f"detect {FRAME} --game riverraid --detector cut.safetensors", "is damaged"),
        (f"detect {FRAME} --game riverraid --detector other/model.safetensors", "no rqbench"),
        (f"detect {FRAME} --game riverraid --classes agent", "only with --detector FILE.pth"),
        ("detector train few --out net.safetensors", "exists already"),
        ("detector train few --out x.safetensors --backbone few", "a folder with a model"),
        ("detector train few --out x.safetensors --backbone other", "is no ResNet-18"),
    ],
)
def test_bad_input_gets_one_line(run, offline, command, cause):
    import torch
    from safetensors.torch import save_file

    torch.save(Intruder(), "code.pth")
    Path("text.pth").write_text("hello")
    Path("cut.safetensors").write_bytes(Path("net.safetensors").read_bytes()[:-100])
    Path("other").mkdir(exist_ok=True)
    save_file({"weight": torch.zeros(1)}, "other/model.safetensors")
    code, _, err = run(command)
    assert (code, err.count("\n"), cause in err) == (2, 1, True)
    assert not Path("intruded").exists()
    assert not Path("x.safetensors").exists()
