from random import Random

import numpy as np
from scipy.stats import chisquare

from rq_agent.agent import Observation, Setup
from rq_baselines.controls import NO_RELATIONS, BestConstant, RandomPlay, StateBlind

NOTHING = Observation(np.zeros(0, np.int32))


def make(control):
    return control(Setup(NO_RELATIONS, Random(0)))


def test_random_play_is_uniform():
    player = make(RandomPlay)
    assert (
        chisquare(np.bincount([player.act(NOTHING) for _ in range(9_000)], minlength=18))[1] > 0.01
    )


def test_the_blind_control_keeps_the_sources_preferences():
    player = make(StateBlind)
    player.policy["action_shares"][:] = np.bincount([0, 9, 9, 17]) / 4
    counts = np.bincount([player.act(NOTHING) for _ in range(4_000)])
    assert chisquare(counts[[0, 9, 17]], [1_000, 2_000, 1_000]).pvalue > 0.01


def test_the_best_constant_tries_each_action_for_an_episode_and_keeps_the_best():
    player, tried = make(BestConstant), []
    for _ in range(20):
        for last in (False, True):
            tried.append(player.act(NOTHING))
            player.learn(tried[-1], -abs(tried[-1] - 7), NOTHING._replace(last=last))
    assert tried[::2] == tried[1::2] == [*range(18), 7, 7]
