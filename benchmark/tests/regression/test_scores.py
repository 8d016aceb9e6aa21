import json
import shutil

import pytest

from rq_agent.agent import Parameter
from rq_agent.env import rewards
from rq_benchmark.cli import main
from rq_benchmark.plan import load_plan
from rq_benchmark.records.folder import EPISODES
from rq_benchmark.records.settings import Settings
from rq_benchmark.regression import exact
from rq_benchmark.regression import pool as scores
from rq_benchmark.runs.training import train
from rq_benchmark.scheduling.runner import run_plan

ARM = "rq-riverraid"
PROFILE = """
control_episodes = 0

[[train]]
name = "rq"
games = ["riverraid"]
frames = 100
runs = 3
evaluate_at = []
"""


@pytest.fixture(scope="module")
def made(fresh_pins, tmp_path_factory):
    """A tiny profile's pins and records."""
    folder = tmp_path_factory.mktemp("scores")
    profile = folder / "tiny.toml"
    profile.write_text(PROFILE)
    pins = shutil.copytree(fresh_pins, folder / "pins")
    options = f"--pool={folder / 'pool'}", f"--profile={profile}", "--pool-runs=6", "--workers=1"
    assert main(["regress", "--update", f"--pins={pins}", *options]) == 0
    assert run_plan(load_plan(profile), folder / "out", workers=1, quiet=True) == []
    return folder


@pytest.fixture
def pins(made, tmp_path):
    return shutil.copytree(made / "pins", tmp_path / "pins")


@pytest.fixture
def out(made, tmp_path):
    return shutil.copytree(made / "out", tmp_path / "out")


def edit(path, change):
    value = json.loads(path.read_text())
    change(value)
    path.write_text(json.dumps(value))


def pin_areas(pins, first):
    edit(pins / scores.SCORES, lambda p: p["areas"].update({ARM: list(range(first, first + 6))}))


def test_the_same_code_passes_and_prints_its_calibration(pins, out, capsys):
    assert main(["regress", f"--pins={pins}", f"--scores={out}"]) == 0
    assert "False alarms, in 2,000 resamplings" in capsys.readouterr().out


def test_lower_scores_exit_1(regress, pins, out):
    pin_areas(pins, 100_000)
    outcome = regress("--scores", out)
    assert (outcome["exit_code"], outcome["changed"]) == (1, [])
    assert outcome["scores"]["verdict"] == "worse"


def test_good_scores_never_clear_the_exact_layer(regress, pins, out, monkeypatch):
    pin_areas(pins, 1)
    monkeypatch.setitem(rewards.Near.reading, "wall_reward", Parameter(3, 0, 3))
    outcome = regress("--scores", out)
    assert (outcome["exit_code"], outcome["changed"]) == (1, ["relations"])
    assert outcome["scores"]["verdict"] != "worse"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda p: p["recipes"][ARM]["settings"].update(frames=9), "frames was 9"),
        (lambda p: p.update(ale_py="0.1"), "ale-py 0.1"),
        (lambda p: p.update(seeds=[2]), "shares seeds"),
    ],
)
def test_not_comparable(regress, pins, out, change, reason, monkeypatch):
    monkeypatch.setattr(exact, "STAGES", {})  # for speed
    edit(pins / scores.SCORES, change)
    outcome = regress("--scores", out)
    assert outcome["exit_code"] == 3
    assert reason in outcome["not_comparable"][0]


def test_stale_and_unfinished_records_are_refused(pins, out, capsys):
    command = ["regress", f"--pins={pins}", f"--scores={out}"]
    record = out / "runs" / ARM / "seed-1" / "run.json"
    edit(record, lambda r: r["parts"].update(agent="rq-v0"))
    assert main(command) == 2
    assert "its agent was rq-v0" in capsys.readouterr().err
    record.unlink()
    assert main(command) == 2
    assert "unfinished" in capsys.readouterr().err


def test_the_ci_pool_has_other_seeds_its_sources_and_no_evaluation():
    plan = load_plan("ci")
    pool = scores.pool_plan(plan, 15)
    assert {arm.role for arm in pool.arms.values()} == {"train", "source", "scratch", "transfer"}
    for name, arm in pool.arms.items():
        assert not set(arm.seeds) & set(plan.arms[name].seeds)
        assert not arm.settings.evaluate_at
        assert arm.source in (None, *pool.arms)


def test_the_pool_loses_nothing_by_skipping_evaluation(tmp_path):
    for name, points in ("with", (0, 1)), ("without", ()):
        settings = Settings(game="riverraid", episodes=2, evaluate_at=points, evaluation_episodes=1)
        train(settings, tmp_path / name)
    logs = {(tmp_path / name / EPISODES).read_text() for name in ("with", "without")}
    assert len(logs) == 1
