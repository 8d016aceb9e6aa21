"""The contract of train, evaluate and detect."""

import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from rq_agent.env.emulator import Emulator
from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.palette import to_rgb
from rq_benchmark.cli import main
from rq_benchmark.display.counts import format_count, parse_count


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


def test_train_then_evaluate(run):
    assert run("train --game riverraid --agent rq --frames 2k --seed 3 --out a")[0] == 0
    code, out, _ = run("evaluate a/policy.npz --game chopper_command --episodes 2 --json")
    result = json.loads(out)
    assert (code, result["mean"], result["epsilon"]) == (0, sum(result["scores"]) / 2, 0.01)
    assert result["sd"] == pytest.approx(abs(result["scores"][0] - result["scores"][1]) / 2**0.5)


def test_a_constant_action_has_no_spread_and_random_play_has(run):
    constant = json.loads(run("evaluate constant:fire --game riverraid --episodes 3 --json")[1])
    random = json.loads(run("evaluate random --game riverraid --episodes 3 --json")[1])
    assert constant["sd"] == 0 < random["sd"]


def test_detect_reads_a_frame_however_it_was_saved(run):
    emulator = Emulator("riverraid", PROTOCOLS["paper"], 0)
    emulator.reset()
    for _ in range(40):  # the opening scroll has no jet
        emulator.step(0)
    frame = Image.fromarray(to_rgb(emulator.screen))
    frame.save("plain.png")
    frame.resize((640, 420), Image.Resampling.NEAREST).convert("RGBA").save("large.png")
    frame.save("lossy.jpg")
    frame.crop((0, 0, 84, 84)).save("cut.png")
    plain, large = json.loads(run("detect plain.png large.png --game riverraid --json")[1])
    assert plain == large
    assert {"kind": "agent", "box": [77, 145, 84, 158]} in plain
    assert "JPEG" in run("detect lossy.jpg --game riverraid")[2]
    assert "84 × 84" in run("detect cut.png --game riverraid")[2]


TRAIN = "train --out a --game riverraid"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --out a --game riverrade --frames 1k", "Did you mean 'riverraid'"),
        (f"{TRAIN} --frames 1k --agent rqnet", "Did you mean 'rq-net'"),
        (f"{TRAIN} --frames 1k --agent nowhere.py:x", "no file nowhere.py"),
        (f"{TRAIN} --frames 1k --protocol machada", "Did you mean 'machado'"),
        (f"{TRAIN} --frames 1k --reward points", "near, away, move"),
        (f"{TRAIN} --frames 1k --set gamma=2", "Choose from 0 to 1"),
        (f"{TRAIN} --frames 1k --set gamma=nan", "Choose from 0 to 1"),
        (f"{TRAIN} --frames 1k --set gamma", "name=0.9"),
        (f"{TRAIN} --frames 1k --seed -1", "The seed is -1"),
        (f"{TRAIN} --frames 1k --init missing.npz", "missing.npz"),
        (f"{TRAIN} --frames 1k --evaluate-at 2k", "from 0 to 1,000"),
        (f"{TRAIN} --frames 0", "frames is 0"),
        (f"{TRAIN} --frames 9000M", "1,000,000,000"),
        (f"{TRAIN} --frames 1.5", "not a count"),
        (TRAIN, "one budget"),
        ("train --game riverraid --frames 1k", "--out"),
        ("evaluate random", "--game"),
        ("evaluate constant:SHOOT --game riverraid", "Unknown action"),
        ("evaluate random --game riverraid --episodes 0", "episodes is 0"),
        ("detect missing.png --game riverraid", "missing.png"),
        ("detect --game riverraid", "PNG"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(run, tmp_path, command, message):
    code, out, error = run(command)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not list(tmp_path.iterdir())


def test_help_loads_no_heavy_library():
    code = "import sys, rq_benchmark.cli as c; c.main(['--help']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "train" in out.stdout
    assert not {"numpy", "numba", "scipy", "ale_py", "matplotlib"} & set(out.stdout.split())


def test_a_reader_that_stops_early_is_no_error():
    code = "import sys, rq_benchmark.cli as c; sys.exit(c.main())"
    command = "evaluate random --game riverraid --episodes 1"
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [sys.executable, "-c", code, *command.split()], stdout=pipe, stderr=subprocess.PIPE
        )
    assert (done.returncode, b"Broken pipe" in done.stderr) == (0, False)


def test_counts():
    assert [parse_count(n) for n in ("400k", "8.4M", "1.1m", "1_000")] == [4e5, 8.4e6, 11e5, 1e3]
    assert [format_count(n) for n in (500, 400_000, 999_999, 8_400_000)] == [
        "500",
        "400k",
        "1M",
        "8.4M",
    ]
