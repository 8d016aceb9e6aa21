import pickle
import runpy
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rq_agent import gym
from rq_agent.env.protocols import PROTOCOLS, Protocol
from rq_agent.support.errors import InputError


def episode(env, seed):
    """Its observations, its rewards' sum, and the rest of its last step."""
    seen, paid, rng = [env.reset(seed=seed)[0].tobytes()], 0, np.random.default_rng(0)
    while True:
        bits, reward, terminated, truncated, info = env.step(rng.integers(18))
        seen.append(bits.tobytes())
        paid += reward
        if terminated or truncated:
            return seen, paid, (terminated, truncated), info


@pytest.mark.filterwarnings("error")
def test_it_passes_the_checker_without_a_warning():
    check_env(gymnasium.make(gym.ID, game="chopper_command", render_mode="rgb_array").unwrapped)


def test_game_over_terminates_and_the_rewards_are_the_points():
    _, paid, ending, info = episode(gymnasium.make(gym.ID, relations="paper"), 1000)
    assert ending == (True, False)
    assert paid == info["score"] > 0


def test_the_frame_cap_truncates_and_a_seed_decides_all_later_episodes(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "short", Protocol("short", 4, 400, 0))
    env = gym.RelationsEnv(protocol="short")
    first, second, again, second_again, other = (episode(env, s) for s in (7, None, 7, None, 8))
    assert (first[2], first[3]["frames"]) == ((False, True), 400)
    assert (first, second) == (again, second_again)
    assert second != first != other


def test_a_bit_is_the_atom_at_its_index_and_bad_input_is_refused():
    env = gym.RelationsEnv("chopper_command")
    env.reset(seed=1000)
    for _ in range(20):
        bits, *_ = env.step(np.array(9))
    true = {env.relations.atoms[index] for index in np.flatnonzero(bits)}
    assert {"fired", "facing(right)"} <= true
    assert "facing(left)" not in true
    with pytest.raises(InputError, match="from 0 to 17"):
        env.step(1.5)
    with pytest.raises(InputError, match="rgb_array"):
        gym.RelationsEnv(render_mode="human")


def test_without_gymnasium_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install '\.\[gymnasium\]'"):
        runpy.run_path(gym.__file__)


def test_a_pickled_copy_plays_the_same():
    env = gymnasium.make(gym.ID, game="ALE/SpaceInvaders-v5", relations="paper", mode=1)
    assert episode(pickle.loads(pickle.dumps(env)), 3) == episode(env, 3)
