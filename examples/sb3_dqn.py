"""Stable-Baselines3's DQN on relations, scored by the same frozen play as `rqbench evaluate`.

pip install '.[gymnasium]' 'stable-baselines3>=2.7'
python examples/sb3_dqn.py runs/sb3
"""

import argparse
import time
from pathlib import Path
from random import Random

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.monitor import Monitor

from rq_agent.agent import Observation
from rq_agent.gym import ID, as_bits
from rq_agent.relations import RelationSet
from rq_benchmark.evaluation import FrozenPlay

GAME, PROTOCOL = "riverraid", "machado"


class Greedy:
    def __init__(self, model: DQN, relations: RelationSet) -> None:
        self.model, self.relations = model, relations

    def act(self, observation: Observation) -> int:
        return int(self.model.predict(as_bits(observation, self.relations), deterministic=True)[0])


def main(out: Path, frames: int, episodes: int, seed: int) -> None:
    torch.set_num_threads(1)
    out.mkdir(parents=True)
    started = time.process_time()
    env = gymnasium.make(ID, game=GAME, relations="rich", protocol=PROTOCOL)
    relations, steps = env.unwrapped.relations, frames // env.unwrapped.frame_skip
    # The monitor logs the game's points; the learner gets their sign.
    env = gymnasium.wrappers.TransformReward(Monitor(env, str(out)), np.sign)
    model = DQN(
        "MlpPolicy",
        env,
        policy_kwargs={"net_arch": [128, 128]},
        learning_rate=5e-4,
        buffer_size=steps,
        learning_starts=1_000,
        batch_size=64,
        gamma=0.98,
        n_steps=5,
        train_freq=4,
        target_update_interval=500,
        exploration_fraction=0.2,
        exploration_final_eps=0.01,
        seed=seed,
        device="cpu",
    ).learn(steps)
    seconds = time.process_time() - started

    player = Greedy(model, relations)
    frozen = FrozenPlay(player, Random(), relations, "sb3-dqn", GAME, PROTOCOL, "fast", seed)
    result = frozen.evaluate(episodes, progress=float)
    print(f"Trained on {frames:,} frames in {seconds:.0f} CPU seconds.")
    print(f"Mean {result.mean:,.1f}, SD {result.sd or 0:,.1f} over {episodes} frozen episodes.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path, help="a new folder, for monitor.csv")
    parser.add_argument("--frames", type=int, default=300_000)
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
