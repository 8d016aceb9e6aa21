"""Games by name and flavour, readings, users' rewards, and a perception that learns."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from rq_agent.env.choices import Choices
from rq_agent.env.spec import Spec
from rq_agent.policy import Policy
from rq_benchmark.api import InputError, Settings, benchmark, evaluate, train
from rq_benchmark.cli import main
from rq_benchmark.runs import training


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name",
    ["Space Invaders", "SpaceInvaders", "ALE/SpaceInvaders-v5", "SpaceInvadersNoFrameskip-v4"],
)
def test_a_game_goes_by_the_names_that_people_type(name):
    assert Spec.of(name, Choices()).name == "space_invaders"
    assert Settings(game=f"River Raid+{name}", frames=1).game == "riverraid+space_invaders"


def screens(game, **flavour):
    emulator = Spec.of(game, Choices(**flavour)).emulator(seed=0)
    emulator.reset()
    for _ in range(100):
        emulator.step(13)
    return emulator.screen.tobytes()


def test_each_flavour_is_another_game_and_the_default_is_the_same():
    flavours = [{}, {"mode": 1}, {"difficulty": 1}]
    assert len({screens("space_invaders", **each) for each in flavours}) == 3
    assert screens("space_invaders", mode=0, difficulty=0) == screens("space_invaders")


def test_an_invalid_flavour_is_refused_with_the_valid_ones(capsys):
    assert main(["evaluate", "random", "--game", "chopper_command", "--mode", "1"]) == 2
    assert "Choose from: 0, 2." in capsys.readouterr().err


def test_a_flavour_survives_a_resume_and_stays_with_the_policy(monkeypatch):
    settings = Settings(game="space_invaders", mode=1, episodes=2, evaluate_at=(2,))
    settings = replace(settings, evaluation_episodes=2)
    whole = train(settings, "whole")
    assert (whole.settings.mode, whole.settings.difficulty) == (1, None)
    assert evaluate("whole/policy.npz", episodes=2).scores == whole.final.scores
    assert evaluate("whole/policy.npz", episodes=2, mode=0).scores != whole.final.scores
    assert resumed(settings, monkeypatch).evaluations == whole.evaluations
    with pytest.raises(InputError, match="mode was 1"):
        train(replace(settings, mode=2), "whole")


def resumed(settings, monkeypatch):
    def stop(_):
        if Path("resumed/checkpoint.npz").exists():
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(settings, "resumed", stop)
    return train(settings, "resumed")


def test_a_report_never_sets_a_flavour_beside_the_plain_games_scores():
    block = "[[train]]\nname = 'a'\ngames = ['Phoenix', 'Space Invaders']\nframes = 9\nruns = 1"
    text = f"control_episodes = 1\n{block}\nevaluation_episodes = 1\ndifficulty = 1"
    Path("mine.toml").write_text(text)
    with pytest.raises(InputError, match="phoenix has no difficulty 1"):
        benchmark("mine.toml", "out")
    Path("mine.toml").write_text(text.replace("'Phoenix', ", ""))
    rows = benchmark("mine.toml", "out", workers=1).table2
    assert [row.kind for row in rows] == ["ours", "control", "control"]
    assert {row.game for row in rows} == {"Space Invaders (difficulty 1)"}


def test_a_reading_is_stored_and_a_transfer_keeps_its_distances():
    command = "train --game riverraid --frames 2k --reward move --reading far=33 --out run"
    assert main([*command.split(), "--reading", "Wall_Reward=3"]) == 0
    reading = Policy.load("run/policy.npz").origin.reading
    assert (reading["far"], reading["wall_reward"], reading["trophy_reward"]) == (33, 3, 1)
    assert evaluate("run/policy.npz", episodes=1).scores
    transfer = Settings(game="phoenix", frames=9, init="run/policy.npz")
    assert train(transfer, "transfer").settings.reading["far"] == 33
    with pytest.raises(InputError, match="object_at has changed"):
        train(replace(transfer, reading={"far": 34}), "other")


def test_a_number_that_nothing_reads_is_refused():
    with pytest.raises(InputError, match="relations rich and the reward score"):
        train(Settings(game="riverraid", agent="rq-net", frames=9, reading={"far": 50}), "run")


REWARDS = """
from rq_agent.relations import Thing, Walls, World
def things(thing: Thing): return 1
def crowd(world: World): return len(world.things)
def score(walls: Walls, points): return points
def rightward(before: World, after: World | None):
    return after.status.x - before.status.x if after else 0
def broken(world: World): return 1 / 0
def wordy(world: World): return "much"
def blind(scene): return 1
"""


def payments(reward, action=13):
    Path("mine.py").write_text(REWARDS)
    environment = Spec.of("riverraid", Choices(reward=reward)).environment(seed=0)
    environment.reset()
    return [environment.step(action)[1] for _ in range(150)]


def test_a_users_reward_reads_the_views_of_relations():
    assert payments("mine.py:things") == payments("mine.py:crowd") != [0] * 150
    assert payments("mine.py:score", 9) == payments("score", 9) != [0] * 150
    assert sum(payments("mine.py:rightward")) > 0 > sum(payments("mine.py:rightward", 12))


@pytest.mark.parametrize(
    ("name", "message"),
    [("broken", r"mine.py:8: ZeroDivision"), ("wordy", "finite number"), ("blind", "no reward")],
)
def test_a_faulty_reward_is_named(name, message):
    with pytest.raises(InputError, match=message):
        payments(f"mine.py:{name}")


def test_an_edited_reward_is_another_run_and_its_policy_plays_without_it():
    Path("mine.py").write_text(REWARDS)
    settings = Settings(game="riverraid", frames=9, reward="mine.py:things")
    train(settings, "run")
    Path("mine.py").write_text(REWARDS.replace("return 1\n", "return 2\n"))
    with pytest.raises(InputError, match="its reward was things-v"):
        train(settings, "run")
    Path("mine.py").unlink()
    assert evaluate("run/policy.npz", episodes=1).scores


LEARNING = """
import json, pathlib, numpy as np
from rq_agent.perception.detectors.fast import FastDetector
class Eyes(FastDetector):
    def __init__(self, game):
        super().__init__(game)
        self.arrays = {"seen": np.zeros(1, np.int64)}
    def learn(self, screen, action): self.arrays["seen"] += 1
    def __call__(self, screen):
        type(self).last = int(self.arrays["seen"][0])
        if self.last > 400: pathlib.Path("last").write_text(json.dumps(self.last))
        return super().__call__(screen)
"""


def test_what_a_perception_learns_is_saved_resumed_and_frozen(monkeypatch):
    Path("eyes.py").write_text(LEARNING)
    settings = Settings(game="riverraid", episodes=2, detector="eyes.py:Eyes")
    train(settings, "whole")
    resumed(settings, monkeypatch)
    whole, again = (Policy.load(f"{run}/policy.npz") for run in ("whole", "resumed"))
    assert whole.digest() == again.digest()
    Path("last").unlink()
    evaluate("whole/policy.npz", episodes=1, detector="eyes.py:Eyes")
    assert json.loads(Path("last").read_text()) == whole.arrays["perception/riverraid/seen"][0]
