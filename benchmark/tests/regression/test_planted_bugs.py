"""Each bug is planted in the running code. The gate must exit 1 and name its stage, no other."""

from dataclasses import replace

import pytest

from rq_agent.actions import MIRRORED_ACTION
from rq_agent.env.emulator import Emulator
from rq_agent.env.environment import Environment
from rq_agent.env.rewards import REWARDS
from rq_agent.learners import LEARNERS, rq
from rq_agent.learners.causal_model import CausalModel
from rq_agent.perception.detectors.fast import FastDetector
from rq_agent.perception.scene import KIND
from rq_agent.relations import Thing, paper
from rq_benchmark.evaluation.agents import agent_class


@pytest.fixture
def caught(regress):
    def check(stage):
        outcome = regress()
        assert (outcome["exit_code"], outcome["changed"]) == (1, [stage])
        broken = outcome["stages"][stage]
        assert not broken[0].startswith("it raised")
        return broken

    return check


def test_left_and_right_swapped_in_a_relation(monkeypatch, caught):
    direction = paper.direction
    monkeypatch.setattr(
        paper,
        "direction",
        lambda thing, aligned: direction(Thing(dx=-thing.dx, dy=thing.dy), aligned),
    )
    assert "paper on riverraid" in caught("relations")


def test_left_and_right_swapped_on_the_joystick(monkeypatch, caught):
    step = Emulator.step
    monkeypatch.setattr(Emulator, "step", lambda self, action: step(self, MIRRORED_ACTION[action]))
    caught("emulator")


def test_ties_always_go_to_the_first(monkeypatch, caught):
    choose = rq._choose  # its last two arguments are the draws that break ties
    monkeypatch.setattr(rq, "_choose", lambda *given: choose(*given[:-2], 0.0, 0.0))
    assert "rq choices" in caught("learner")


def test_a_detector_blind_to_trophies(monkeypatch, caught):
    detect = FastDetector.__call__

    def blind(self, screen):
        boxes = detect(self, screen)
        return boxes[[self.kinds[kind] != "trophy" for kind in boxes[:, KIND]]]

    monkeypatch.setattr(FastDetector, "__call__", blind)
    assert {"riverraid boxes", "seaquest boxes"} <= set(caught("detector"))


@pytest.mark.parametrize("name", LEARNERS)
def test_gamma_ignored(monkeypatch, caught, name):
    learner = agent_class(name)
    start = learner.__init__

    def undiscounted(self, setup):
        start(self, replace(setup, parameters={"gamma": 1.0}))

    monkeypatch.setattr(learner, "__init__", undiscounted)
    heirs = {other for other in LEARNERS if issubclass(agent_class(other), learner)}
    assert {pin.split()[0] for pin in caught("learner")} == heirs


def test_causal_model_never_consulted(monkeypatch, caught):
    advantages = CausalModel.advantages
    monkeypatch.setattr(CausalModel, "advantages", lambda *given: 0 * advantages(*given))
    assert "rq-causal paid to fire, frozen choices" in caught("learner")


def test_shaped_reward_logged_as_score(monkeypatch, caught):
    step = Environment.step

    def logs_the_reward(self, action):
        before = self.score
        observation, reward = step(self, action)
        self.score = before + int(reward)
        return observation, reward

    monkeypatch.setattr(Environment, "step", logs_the_reward)
    assert caught("records") == [
        f"episodes.csv under {each}" for each in REWARDS if each != "score"
    ]
