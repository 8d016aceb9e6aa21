"""examples/own_agent.py gets all that a built-in agent gets, and its mistakes are named."""

import json
from pathlib import Path

import numpy as np
import pytest

from rq_agent.policy import Policy
from rq_benchmark.records.settings import Settings
from rq_benchmark.runs import training

EXAMPLE = (Path(__file__).parents[3] / "examples" / "own_agent.py").read_text()
TRAIN = "train --game riverraid --agent mine.py:Linear --frames 1k --out a"
EXPERIMENT = """
control_episodes = 0

[[train]]
name = "mine"
agent = "mine.py:Linear"
games = ["riverraid"]
frames = "1k"
runs = 1
evaluation_episodes = 1

[[transfer]]
name = "moved"
agent = "mine.py:Linear"
sources = ["riverraid"]
games = ["chopper_command"]
source_frames = "2k"
frames = 1  # under one decision: each policy stays as it began
runs = 1
evaluate_at = []
"""


@pytest.fixture(autouse=True)
def _files(run):
    Path("mine.py").write_text(EXAMPLE)
    Path("mine.toml").write_text(EXPERIMENT)


def weights(folder):
    return Policy.load(Path(folder, "policy.npz")).arrays["weights"]


def test_it_is_trained_scored_watched_and_explained(run):
    record = json.loads(run(f"{TRAIN} --evaluate-at 1k --evaluation-episodes 1 --json")[1])
    policy = "a/policy.npz --agent mine.py:Linear"
    scored = json.loads(run(f"evaluate {policy} --episodes 1 --json")[1])
    assert scored["scores"] == record["evaluations"][0]["scores"]
    assert run(f"watch {policy} --seconds 0.2 --out a.gif")[0] == 0
    assert json.loads(run(f"explain {policy} --episodes 1 --json")[1])["atoms"][0]["changed"] > 0


def test_a_resumed_run_equals_an_unbroken_one(monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", -1)
    settings = Settings(game="riverraid", agent="mine.py:Linear", episodes=2, seed=1000)

    def interrupt(share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train(settings, "broken", interrupt)
    assert Path("broken/checkpoint.npz").exists()
    for folder in ("broken", "whole"):
        training.train(settings, folder)
    assert weights("whole").any()
    assert np.array_equal(weights("broken"), weights("whole"))


def test_an_experiment_gives_it_table_2_and_a_transfer_with_controls(run):
    code, out, errors = run("benchmark --profile mine.toml --out o --workers 1 --json")
    assert code == 0, errors
    arm = "moved-chopper_command-from-riverraid"
    assert set(json.loads(out)["transfers"][arm]) == {"scratch", "shuffled", "blind"}
    assert "mine" in json.dumps(json.loads(out)["table2"])
    source, moved, shuffled = (
        weights(f"o/runs/{name}/seed-0").tolist()
        for name in ("moved-source-riverraid", arm, f"{arm}-shuffled")
    )
    assert source == moved != shuffled
    assert sorted(source) == sorted(shuffled)


def test_a_transfer_without_by_relation_is_refused_before_any_run(run):
    Path("mine.py").write_text(EXAMPLE.replace("by_relation =", "forgotten ="))
    code, _, errors = run("benchmark --profile mine.toml --out o")
    assert (code, "needs by_relation" in errors, Path("o").exists()) == (2, True, False)


COPY = "    policy = property(lambda self: {'weights': self.weights + 0}, lambda *_: None)\n"


@pytest.mark.parametrize(
    ("right", "wrong", "line_with", "message"),
    [
        ("def learn", "def update", "class Linear", "has no learn"),
        ("self.memory =", "self.memo =", "def __init__", "has no memory"),
        ("self, setup: Setup", "self", "def __init__", "Write def __init__(self, setup)"),
        ("reward: float, ", "", "def learn", "Write def learn(self, action, reward, after)"),
        ("Parameter(0.1)", "0.1", "class Linear", "must declare parameters"),
        ('"rich"', "object()", "class Linear", "relations by name"),
        ('("weights",)', '("weights")', "class Linear", "keys of its policy"),
        ('"steps": self.steps', '"steps": 0', "def __init__", "dict of numpy arrays"),
        ("    def __init__", f"{COPY}    def __init__", "policy = property", "gives a copy"),
        ("rng.randrange(len(ACTIONS))", "18", "def act", "chose 18"),
        ("rng.randrange(len(ACTIONS))", "[1]", "def act", "chose [1]"),
        ("self.steps += 1", "self.steps = self.steps + 1", "def learn", "replaced self.steps"),
        ("self.steps += 1", "self.stpes += 1", "stpes", "AttributeError"),
        ("np.sign(reward)", "np.stack([])", "np.stack", "ValueError"),
    ],
)
def test_a_mistake_is_one_line_that_starts_with_its_place(run, right, wrong, line_with, message):
    text = EXAMPLE.replace(right, wrong)
    Path("mine.py").write_text(text)
    line = text[: text.index(line_with)].count("\n") + 1
    code, _, errors = run(TRAIN)
    assert (code, "Traceback" in errors) == (2, False)
    assert errors.splitlines()[-1].startswith(f"rqbench: {Path('mine.py').resolve()}:{line}: ")
    assert message in errors.splitlines()[-1]
