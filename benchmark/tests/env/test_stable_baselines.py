"""The environment in Stable-Baselines3, which needs PyTorch. `tox -e detecto` runs these."""

import gymnasium
import numpy as np
import pytest

pytestmark = pytest.mark.detecto

ID = "rq_agent.gym:rqbench/Relations-v0"
OPTIONS = {"game": "Space Invaders", "relations": "paper", "mode": 1}


@pytest.mark.parametrize("kind", ["DummyVecEnv", "SubprocVecEnv"])
def test_each_of_a_vector_plays_as_it_does_alone(kind):
    from stable_baselines3.common import env_util, vec_env

    vector = env_util.make_vec_env(
        ID, 2, seed=5, env_kwargs=OPTIONS, vec_env_cls=getattr(vec_env, kind)
    )
    alone = gymnasium.make(ID, **OPTIONS)
    assert np.array_equal(vector.reset()[1], alone.reset(seed=6)[0])
    over, rng = False, np.random.default_rng(0)
    while not over:
        actions = rng.integers(18, size=2)
        bits, rewards, ended, infos = vector.step(actions)
        seen, reward, over, _, info = alone.step(actions[1])
        assert (rewards[1], ended[1]) == (reward, over)
        assert np.array_equal(infos[1].get("terminal_observation", bits[1]), seen)
    assert infos[1]["episode"]["r"] == info["score"] > 0
    vector.close()
