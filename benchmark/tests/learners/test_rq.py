"""Algorithm 1 and its tie-breaking."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from rq_agent.agent import Observation, Setup
from rq_agent.learners.rq import RQ, best_relation
from rq_agent.relations import PAPER

draws = st.floats(0, 1, exclude_max=True)
tables = st.lists(st.lists(st.integers(-2, 2), min_size=3, max_size=3), min_size=1, max_size=8)


def seeing(*atoms, **flags):
    return Observation(np.array(atoms, np.int32), **flags)


def agent(**parameters):
    return RQ(Setup(PAPER, Random(0), parameters))


def test_the_defaults_are_the_papers():
    assert (agent().epsilon, agent().gamma) == (0.1, 0.6)


@given(table=tables, draw=draws)
def test_best_relation_always_has_the_largest_value(table, draw):
    q = np.array([[9, 9, 9], *table], float)  # the best r-state of all is no candidate
    assert q[best_relation(q, np.arange(1, len(q)), draw)].max() == q[1:].max()


@given(table=tables, data=st.data())
def test_each_tied_relation_gets_an_equal_share_in_any_order(table, data):
    q = np.array(table, float)
    tied = np.flatnonzero(q.max(axis=1) == q.max())
    order = np.array(data.draw(st.permutations(range(len(q)))))
    chosen = [best_relation(q, order, (i + 0.5) / len(tied)) for i in range(len(tied))]
    assert sorted(chosen) == tied.tolist()


def test_tied_relations_and_tied_actions_are_drawn_uniformly_and_independently():
    rq = agent(epsilon=0)
    rq.q[[7, 14, 28], 2:6] = 1
    counts = Counter((rq.act(seeing(0, 1, 2, 3)), rq.r_state) for _ in range(12_000))
    assert set(counts) == {(action, state) for action in range(2, 6) for state in (7, 14, 28)}
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_epsilon_is_the_share_of_uniform_actions():
    rq = agent()
    rq.q[0, 4] = 1
    counts = np.bincount([rq.act(seeing()) for _ in range(18_000)])
    assert chisquare(counts, 100 + 16_200 * (np.arange(18) == 4)).pvalue > 0.01


def test_a_hand_worked_trace():
    a, b, b_at_wall = 7, 14, 15  # atom 0 alone, atom 1 alone, atom 1 with the first wall
    rq = agent(alpha=0.5, gamma=0.6, epsilon=0)
    rq.q[a, 3], rq.q[b, 5], rq.q[b_at_wall, 9] = 2, 1, 4

    assert (rq.act(seeing(0, 1)), rq.r_state) == (3, a)
    rq.learn(3, -3.0, seeing(0, 1))
    assert rq.q[a, 3] == pytest.approx(2 + 0.5 * (-3 + 0.6 * 2 - 2))  # 0.1

    # Line 11 carried over a, but line 5 chooses again, and the update has put b ahead.
    assert (rq.act(seeing(0, 1)), rq.r_state) == (5, b)
    rq.learn(5, 1.0, seeing(0, 1, 16, last=True))  # the frame cap is no terminal state
    assert rq.q[b, 5] == pytest.approx(1 + 0.5 * (1 + 0.6 * 4 - 1))  # 2.2

    assert (rq.act(seeing(1, 16)), rq.r_state) == (9, b_at_wall)
    rq.learn(9, 2.0, seeing(1, last=True, terminal=True))
    assert rq.q[b_at_wall, 9] == pytest.approx(4 + 0.5 * (2 - 4))  # 3
    assert np.count_nonzero(rq.q) == rq.visits.sum() == 3


def test_it_converges_on_a_corridor():
    """Action 4 moves on through three cells, and pays 1 at the end. Any other goes to the first."""
    rq, cell = agent(alpha=0.5, epsilon=0.5), 0
    for _ in range(20_000):
        action = rq.act(seeing(cell))
        won = action == 4 and cell == 2
        cell = cell + 1 if action == 4 and not won else 0
        rq.learn(action, float(won), seeing(cell, last=won, terminal=won))
    optimal = np.full((3, 18), 0.6**3)
    optimal[:, 4] = 0.6**2, 0.6, 1
    assert rq.q[[7, 14, 21]] == pytest.approx(optimal, abs=1e-6)
