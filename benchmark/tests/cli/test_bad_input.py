"""Every command refuses bad input in one line, before it plays, and changes no file."""

import shutil
import struct
import zlib
from contextlib import chdir
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, PngImagePlugin

from rq_agent.env.emulator import Emulator
from rq_agent.perception.detectors import load_detector, rcnn
from rq_agent.perception.games import GAMES, load_game
from rq_agent.policy import Policy
from rq_benchmark.cli import main
from rq_benchmark.labelling import dataset, voc
from rq_benchmark.labelling.frames import read_frame
from rq_benchmark.records.settings import Settings
from rq_benchmark.runs.run import Run

FRAMES = Path(__file__).parents[3] / "fixtures/frames"
GAME = GAMES["riverraid"].read_text("utf-8")
EXPERIMENT = '[[train]]\nname = "a"\ngames = ["riverraid"]\nframes = 9\n'
CURVES = "run,frames,score\n" + "".join(f"{r},{f},{r * f}\n" for r in (1, 2) for f in (10, 20, 30))
TEXTS = {
    "notes": "mine",
    "plot.png": "mine",
    "net.training.json": "mine",
    "project/settings.json": '{"mine": true}',
    "old/plan.json": '{"format": 99}',
    "curves.csv": CURVES,
    "new.toml": 'format = 2\nall = "new"',
    "deep.toml": "a = " + "[" * 10_000,
    "long.toml": "a = " + "9" * 5_000,
    "sprite.toml": GAME.replace("width", "widht", 1),
    "gauge.toml": GAME.replace("empty", "emtpy"),
    "fine.toml": EXPERIMENT,
    "half.toml": EXPERIMENT + "runs = 2.5",
    "nan.toml": EXPERIMENT + "parameters = { gamma = nan }",
    "seed.toml": EXPERIMENT + f"first_seed = {2**63 - 1}",
    "controls.toml": "control_episodes = -1\n" + EXPERIMENT,
    "moved/dataset.json": '{"game": "far/game.toml", "seed": 0, "labeller": "", "truth": {}}',
}


def png_that_claims(width, height):
    content = bytearray((FRAMES / "riverraid_1.png").read_bytes())
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("bad")):
        for name, text in TEXTS.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, "utf-8")
        for name in "empty", "folder.gif", "folder.toml":
            Path(name).mkdir()
        for suffix in "csv", "toml", "safetensors", "pth", "npz", "png":
            with Path(f"huge.{suffix}").open("wb") as file:
                file.write(b"\2\0\0\0\0\0\0\0{}")
                file.truncate(10**9)  # sparse: it takes no room
        with ZipFile("packed.pth", "w", ZIP_DEFLATED) as archive:
            archive.writestr("data.pkl", "")
            archive.filelist[0].file_size = rcnn.MAX_BYTES + 1

        settings = Settings(game="riverraid", frames=1, relations="paper", reward="score")
        policy = Run(settings).policy()
        policy.save(Path("policy.npz"))
        Policy(replace(policy.origin, format=99), policy.arrays).save(Path("new.npz"))
        Path("cut.npz").write_bytes(Path("policy.npz").read_bytes()[:-50])
        np.savez("foreign.npz", weights=np.zeros(3))

        shutil.copy(FRAMES / "riverraid_1.png", "frame.png")
        Path("cut.png").write_bytes(Path("frame.png").read_bytes()[:300])
        Path("large.png").write_bytes(png_that_claims(10_000, 10_000))
        Path("vast.png").write_bytes(png_that_claims(10**6, 10**6))
        packed = PngImagePlugin.PngInfo()
        packed.add_text("comment", " " * 10**7, zip=True)
        Image.open("frame.png").save("packed.png", pnginfo=packed)

        fast = load_detector("fast", load_game("riverraid"))
        for image in FRAMES.glob("riverraid_?.png"):
            frame = voc.Frame(image.stem, read_frame(image), (), ())
            for name in "frames", "moved":
                voc.write_frame(dataset.labelled(frame, fast.kinds, fast(frame.screen)), Path(name))
        assert main(["detector", "fit", "frames", "--out", "edited.toml"]) == 0
        with Path("edited.toml").open("a") as file:
            file.write("# mine")
        return Path.cwd()


TRAIN = "train --game riverraid --frames 1k --out a"
GAME_OPTIONS = (
    "train --frames 1k --out a",
    "evaluate policy.npz",
    "watch policy.npz --out a.gif",
    "detect frame.png",
    "trial paper --against rich --out a",
    "detector dataset --out a",
    "detector fit frames --out a",
    "detector score frames",
    "detector speed edited.toml",
    "detector errors policy.npz --out a.json",
)
POLICIES = (
    "evaluate",
    "explain",
    "watch --out a.gif",
    "detector errors --out a.json",
    f"{TRAIN} --init",
)
TOML_FILES = (
    "benchmark --out a --profile",
    "detect frame.png --game",
    "detect frame.png --game riverraid --detector",
)
COMPARE = "compare curves.csv curves.csv"
TRIAL = "trial paper --against rich --game riverraid --out a"
DATASET = "detector dataset --game riverraid --out a"
SCORE = "detector score frames --game riverraid"
ERRORS = "detector errors policy.npz --out a.json"
DETECT = "detect --game riverraid"
COUNTS = (
    "train --game riverraid --out a --episodes",
    f"{TRAIN} --evaluation-episodes",
    "benchmark --out a --workers",
    "explain policy.npz --top",
    f"{TRIAL} --runs",
    f"{TRIAL} --frames",
    f"{TRIAL} --workers",
    f"{COMPARE} --budget",
    f"{COMPARE} --frame-skip",
    f"{DATASET} --images",
    "detector train frames --out a --epochs",
    f"{ERRORS} --episodes",
    "regress --pins empty --update --pool a --pool-runs",
    "speed --frames",
)
SEEDS = (
    f"{TRAIN} --seed",
    "evaluate policy.npz --seed",
    "watch policy.npz --out a.gif --seed",
    f"{TRIAL} --first-seed",
    f"{DATASET} --seed",
    f"{DATASET} --held-out",
    "detector train frames --out a --seed",
    f"{ERRORS} --mark fast --labels frames --mark-episodes",
    f"{COMPARE} --source-frames",
)
WRITERS = (
    "train --game riverraid --frames 1k --out {}",
    "benchmark --profile fine.toml --out {}",
    "trial paper --against rich --game riverraid --out {}",
    "watch policy.npz --out {}.gif",
    f"{DETECT} frame.png --overlay {{}}",
    "detector dataset --game riverraid --out {}",
    "detector fit frames --out {}",
    "detector train frames --out {}",
    "detector import notes --classes agent --out {}",
    f"{SCORE} --out {{}}",
    "detector speed edited.toml --game riverraid --out {}",
    "detector errors policy.npz --out {}.json",
)


def crossed(commands, messages):
    return [(f"{c} {end}", message) for c in commands for end, message in messages.items()]


CASES = [
    *crossed(GAME_OPTIONS, {"--game riverrade": "Did you mean 'riverraid'"}),
    *crossed(
        POLICIES,
        {
            "cut.npz": "is damaged",
            "foreign.npz": "is no rqbench policy",
            "huge.npz": "is no rqbench policy",
            "new.npz": "Upgrade rqbench",
            "empty": "Give the policy.npz",
            "none.npz": "No such file",
        },
    ),
    *crossed(
        TOML_FILES,
        {
            "new.toml": "Upgrade rqbench",
            "deep.toml": "deep.toml is no",
            "long.toml": "long.toml is no",
            "huge.toml": "MB",
            "folder.toml": "folder.toml",
        },
    ),
    *crossed(COUNTS, {"0": " 0", "-3": "-3", "2.5": "whole number", "nan": "whole number"}),
    *crossed([c for c in COUNTS if "--top" not in c], {"9000000M": "9,000,000,000,000"}),
    *crossed(SEEDS, {"-3": "-3", "2.5": "whole number", "9" * 20: "99,999,999"}),
    *((writer.format("notes/a"), "a file stands where a folder is needed") for writer in WRITERS),
    *((writer.format("notes"), "notes") for writer in WRITERS if writer.endswith("{}")),
    *crossed(
        [DETECT],
        {
            "cut.png": "is damaged",
            "huge.png": "is no frame",
            "large.png": "10000 × 10000",
            "vast.png": "is no frame",
            "packed.png": "is no frame",
            "empty": "is a folder",
            "frame.png --detector policy.npz": "no fitted detector",
            "frame.png --detector empty": "no detector file",
            "frame.png --detector huge.safetensors": "over 500 MB",
            "frame.png --detector huge.pth --classes agent": "over 500 MB",
            "frame.png --detector packed.pth": "rqbench detector import",
            "frame.png --detector packed.pth --classes agent": "unpacks to over 500 MB",
        },
    ),
    *crossed(
        [COMPARE],
        {
            "--alpha nan": "nan",
            "--alpha 1": "1",
            "--margin nan": "between 0 and 1",
            "--threshold inf": "Give a game score",
            "--rows episode": "episodes",
        },
    ),
    *crossed(
        ["compare curves.csv"],
        {"huge.csv": "over 200 MB", "policy.npz": "no header", "empty": "holds no run"},
    ),
    *crossed(
        ["benchmark --out a --profile"],
        {
            "quik": "Did you mean 'quick'",
            "half.toml": "runs",
            "nan.toml": "gamma is nan",
            "seed.toml": "The seed is",
            "controls.toml": "-1",
        },
    ),
    *crossed(
        ["watch policy.npz --out a.gif"],
        {"--seconds nan": "nan", "--start -1": "from 0", "--protocol papre": "mean 'paper'"},
    ),
    ("evalute", 'Did you mean "evaluate"'),
    ("detector fitt frames", "fit"),
    (f"{TRAIN} --protocl paper", "--protocol"),
    (f"{TRAIN} --relations papre", "Did you mean 'paper'"),
    (f"{TRAIN} --agent rq-causal --init policy.npz --only modle", "Did you mean 'model'"),
    (f"{TRAIN} --agent rq-causal --init policy.npz --only model", "Use the agent that made it"),
    (f"{TRAIN} --agent rq-net --init policy.npz", "Use the agent that made it"),
    (f"{TRAIN} --only table", "Give --init"),
    ("train --game riverraid --frames 1k --out project", "choose another --out"),
    ("evaluate policy.npz --protocol dopamin", "Did you mean 'dopamine'"),
    ("evaluate policy.npz --agent rqq", "Did you mean 'rq'"),
    (f"{TRAIN} --evaluation-episodes 5", "Add --evaluate-at"),
    ("watch policy.npz --out folder.gif", "exists already"),
    ("validate papre", "Did you mean 'paper'"),
    ("validate paper --target choper_command", "Did you mean 'chopper_command'"),
    (f"{TRIAL} --agent rqnet", "Did you mean 'rq-net'"),
    ("speed --games riverraid seaqest", "Did you mean 'seaquest'"),
    ("speed --agents rq rqnet", "Did you mean 'rq-net'"),
    ("report notes", "has no plan.json"),
    ("report old", "Upgrade rqbench"),
    ("benchmark --profile fine.toml --out old", "Upgrade rqbench"),
    ("regress --pins notes", "no folder"),
    ("regress --pins empty --scores notes", "has no plan.json"),
    ("detect frame.png --game sprite.toml", "Did you mean 'width'"),
    ("detect frame.png --game gauge.toml", "Did you mean 'empty'"),
    (f"{DATASET} --detector fsat", "Did you mean 'fast'"),
    ("detector fit notes --out a", "no folder"),
    ("detector fit frames/held-out --out a", "the frames to score on"),
    ("detector fit moved --out a", "Give --game"),
    ("detector fit frames --out a --classes jet=", "like jet=agent"),
    ("detector fit frames --out edited.toml", "exists already"),
    ("detector fit frames --out empty", "exists already"),
    ("detector fit frames --out fast", "would not take fast for a file"),
    ("detector train frames --out fast", "would not take fast for a file"),
    ("detector train frames --out .", "exists already"),
    ("detector train frames --out net.pt", "net.training.json exists already"),
    ("detector errors policy.npz --out plot.json", "plot.png exists already"),
    (f"{ERRORS} --mark fast --labels empty", "no .xml"),
]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.name != ".lock")
    return {path: path.is_dir() or path.stat().st_mtime_ns for path in files}


@pytest.mark.filterwarnings("error")  # a warning would be more lines
@pytest.mark.parametrize(("command", "message"), CASES)
def test_it_gets_one_line_and_exit_2(folder, capsys, monkeypatch, command, message):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(Emulator, "step", lambda *_: pytest.fail("It began to play."))
    monkeypatch.setattr(dataset, "_explore", lambda *_: pytest.fail("It began to explore."))
    before = contents(folder)
    code, out, error = main(command.split()), *capsys.readouterr()
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error
    assert contents(folder) == before
