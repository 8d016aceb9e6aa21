"""rq-net: its network against plain numpy, its returns, its replay, and a small known problem."""

from random import Random

import numpy as np
import pytest

from rq_agent.actions import ACTIONS, JOYSTICK
from rq_agent.agent import Observation, Setup
from rq_agent.learners import network
from rq_agent.learners.replay import CUT_OFF, ENDS, GOES_ON, Replay
from rq_agent.learners.rq_net import RQNet, lambda_returns
from rq_agent.relations import PAPER

ATOMS, STARTS = np.array([0, 2, 3, 1, 2, 4], np.int32), np.array([0, 3, 3, 6])
SAMPLES = np.split(ATOMS, STARTS[1:-1])
UNMIRRORED = np.zeros(0, np.int32)


@pytest.fixture
def weights():
    weights = network.zeros(5)
    weights[:] = np.random.default_rng(0).normal(0, 0.1, weights.shape)
    return weights


def oracle(weights, atoms):
    dense, head, (first_bias, second_bias), embeddings = np.split(weights, [128, 146, 148])
    summed = first_bias + embeddings[atoms].sum(axis=0)
    normed = summed / np.sqrt(np.mean(summed**2) + 1e-6)
    terms = head @ np.maximum(np.maximum(normed, 0) @ dense + second_bias, 0)
    return [terms[[0, 2 + x, 5 + y, 7 + fire, 13 + 3 * y + x]].sum() for x, y, fire in JOYSTICK]


def test_the_values_match_plain_numpy(weights):
    expected = np.array([oracle(weights.astype(float), atoms) for atoms in SAMPLES])
    assert network.action_values(weights, ATOMS, STARTS) == pytest.approx(expected, abs=1e-4)
    assert network.best_action(weights, SAMPLES[0])[0] == expected[0].argmax()


def test_the_gradient_matches_finite_differences(weights):
    actions, targets = np.array([3, 0, 16], np.int32), np.array([0.5, -1, 20], np.float32)

    def loss(weights):
        values = [oracle(weights, atoms)[a] for atoms, a in zip(SAMPLES, actions, strict=True)]
        errors, huber = abs(np.array(values) - targets), network.HUBER
        assert errors.min() < huber < errors.max()
        return np.where(errors < huber, errors**2 / 2, huber * (errors - huber / 2)).sum()

    gradient = network.zeros(5)
    network.add_gradient(gradient, weights, ATOMS, STARTS, actions, targets, np.arange(3))
    rng = np.random.default_rng(1)
    for row in range(len(weights)):
        nudge = np.zeros(weights.shape)
        nudge[row] = rng.normal(0, 1e-7, weights.shape[1])
        slope = (loss(weights + nudge) - loss(weights - nudge)) / 2
        assert 1e7 * (gradient * nudge).sum() == pytest.approx(1e7 * slope, rel=1e-3, abs=1e-4)


def test_stiffening_changes_no_value(weights):
    before = network.action_values(weights, ATOMS, STARTS)
    network.scale_first_layer(weights, 4)
    assert network.action_values(weights, ATOMS, STARTS) == pytest.approx(before, abs=1e-3)


def test_lambda_returns_by_hand():
    values = np.array([[9, 0], [0, 4], [7, 7], [1, 10]], np.float32)
    rewards = np.array([1, -2, 1, 5], np.float32)
    outcomes = np.array([GOES_ON, ENDS, GOES_ON, CUT_OFF], np.int32)
    returns = lambda_returns(values, rewards, outcomes, 0.5, 0.25)
    assert returns[:3].tolist() == [1 + 0.5 * (0.75 * 4 + 0.25 * -2), -2, 1 + 0.5 * 10]


@pytest.mark.parametrize("crowd", [3, 900])  # the ring of decisions fills first, or that of atoms
def test_replay_returns_what_was_stored_after_it_wraps(crowd):
    replay = Replay(200, 1_000)
    for step in range(500):
        replay.add(np.arange(crowd, dtype=np.int32) + step % 100, step % 18, float(step), GOES_ON)
    drawn = replay.draw(np.array([0, 0.5, 0.999999]), 32, UNMIRRORED)
    steps = drawn.rewards.astype(int)
    assert (steps[0] == 300) == (crowd == 3)
    assert steps[-1] == 499
    assert np.array_equal(drawn.atoms.reshape(-1, crowd), np.arange(crowd) + steps[:, None] % 100)
    assert np.array_equal(drawn.actions, steps % 18)
    assert np.flatnonzero(drawn.outcomes == CUT_OFF).tolist() == [31, 63, 95]


def seeing(*names, **flags):
    return Observation(np.array([PAPER.atoms.index(name) for name in names], np.int32), **flags)


def test_it_learns_to_flee_a_wall_and_by_the_mirror_one_that_it_never_met():
    agent = RQNet(Setup(PAPER, Random(0), decisions=4_000))
    wall, gone = seeing("close_to_wall(L)"), seeing(present=False)
    for _ in range(4_000):
        action = agent.act(wall)
        agent.learn(action, 0.0, wall if "RIGHT" in ACTIONS[action] else gone)
    agent.frozen = True
    assert "RIGHT" in ACTIONS[agent.act(wall)]
    assert "LEFT" in ACTIONS[agent.act(seeing("close_to_wall(R)"))]


def test_untrained_and_frozen_it_plays_at_random():
    agent = RQNet(Setup(PAPER, Random(0), frozen=True))
    assert {agent.act(seeing()) for _ in range(300)} == set(range(18))


def test_only_an_inherited_policy_is_scaled_and_time_off_screen_is_not_stored():
    sizes = []
    for inherited in (False, True):
        agent = RQNet(Setup(PAPER, Random(0), {"rate": 0}, transfer=inherited))
        for present in [True, False] * 600:
            agent.learn(agent.act(seeing(present=present)), 0.0, seeing())
        assert agent.replay.added == 600
        sizes.append(np.abs(agent.policy["embeddings"]).mean())
    assert sizes[1] == pytest.approx(4 * sizes[0])
