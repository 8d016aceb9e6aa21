"""Frozen play, on an emulator and a seed stream of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from rq_agent.actions import ACTIONS
from rq_agent.agent import Observation, Player, Setup
from rq_agent.environment import Environment
from rq_agent.episode import Episode, Watch, play
from rq_agent.errors import InputError, choose, folded, refuse_idle, unknown
from rq_agent.protocols import PROTOCOLS
from rq_agent.relations import RelationSet
from rq_agent.seeds import derive
from rq_baselines.controls import CONTROLS, NO_RELATIONS, Constant, RandomPlay
from rq_benchmark.agents import blaming, named_by, open_policy
from rq_benchmark.records import (
    MAX_EVALUATION_EPISODES,
    MAX_SEED,
    Evaluation,
    check_range,
    split_games,
)

type Progress = Callable[[float], object]  # told the share that is done


@dataclass(frozen=True)
class FrozenPlay:
    """A player that learns nothing and, unless it is a control, takes a few random actions."""

    player: Player
    rng: Random  # the player's own
    relations: RelationSet
    agent: str
    game: str
    protocol: str
    detector: str
    seed: int
    trained_frames: int = 0

    def environment(self) -> Environment:
        seed = derive(self.seed, "evaluation")
        return Environment(
            self.game, self.relations, seed=seed, protocol=self.protocol, detector=self.detector
        )

    def episode(self, environment: Environment, number: int, watch: Watch | None = None) -> Episode:
        """`environment` is as the episodes before this one left it."""
        self.rng.seed(derive(derive(self.seed, "evaluation"), number))
        with blaming(self.agent, self.detector):
            return play(environment, _Jittery(self.player, self.rng, self.epsilon), watch=watch)

    def episodes(
        self, count: int, watch: Callable[[Environment], Watch] | None = None
    ) -> Iterator[Episode]:
        environment = self.environment()
        watcher = watch(environment) if watch else None
        for number in range(count):
            yield self.episode(environment, number, watcher)

    @property
    def epsilon(self) -> float:
        protocol = choose("protocol", self.protocol, PROTOCOLS)
        return 0.0 if self.agent in CONTROLS else protocol.evaluation_epsilon

    def evaluate(self, count: int, progress: Progress) -> Evaluation:
        check_range("The number of episodes", count, 1, MAX_EVALUATION_EPISODES)
        scores = []
        for episode in self.episodes(count):
            scores.append(episode.score)
            progress(len(scores) / count)
        return self.result(scores)

    def result(self, scores: list[int], trained_episodes: int = 0) -> Evaluation:
        return Evaluation(
            frames=self.trained_frames,
            episodes=trained_episodes,
            epsilon=self.epsilon,
            scores=scores,
        )


class _Jittery:
    def __init__(self, player: Player, rng: Random, epsilon: float) -> None:
        self._act, self._random, self._epsilon = player.act, rng.random, epsilon

    def act(self, observation: Observation) -> int:
        action = self._act(observation)
        return int(self._random() * len(ACTIONS)) if self._random() < self._epsilon else action


def control_named(policy: str | Path) -> str | None:
    name = str(policy).partition(":")[0].lower()
    return name if name in ("random", "constant") else None


def frozen_play(
    policy: str | Path,
    *,
    game: str | None = None,
    seed: int = 0,
    protocol: str | None = None,
    agent: str | None = None,
    relations: str | None = None,
    detector: str | None = None,
) -> FrozenPlay:
    """`policy` is a policy file, "random" or "constant:ACTION". A file supplies what is None."""
    check_range("The seed", seed, 0, MAX_SEED)
    rng = Random()
    protocol = protocol and folded(protocol)
    if control := control_named(policy):
        why = f"on {policy}, which never looks at the screen"
        refuse_idle(why, agent=agent, relations=relations, detector=detector)
        action = str(policy).partition(":")[2]
        if control == "random" and action:
            raise InputError(f"Random play takes no action. Write random, or constant:{action}.")
        if game is None:
            raise InputError(f"{policy} belongs to no game. Give one with --game.")
        if control == "constant" and action.upper() not in ACTIONS:
            raise InputError(f"{unknown('action', action, ACTIONS)} Write constant:FIRE.")
        player: Player = RandomPlay(Setup(NO_RELATIONS, rng))
        if control == "constant":
            player = Constant(ACTIONS.index(action.upper()))
        return FrozenPlay(
            player, rng, NO_RELATIONS, control, game, protocol or "paper", "fast", seed
        )

    saved, relation_set, player = open_policy(str(policy), agent, relations, rng)
    origin = saved.origin
    if game is None and len(split_games(origin.game)) > 1:
        raise InputError(f"{policy} was trained on {origin.game}. Choose a game with --game.")
    return FrozenPlay(
        player,
        rng,
        relation_set,
        folded(agent or origin.agent),
        game or origin.game,
        protocol or origin.protocol,
        named_by(saved, "detector", detector),
        seed,
        origin.frames,
    )


def evaluate(
    policy: str | Path, *, episodes: int = 100, progress: Progress = float, **options: Any
) -> Evaluation:
    """Score a policy. The options are those of `frozen_play`."""
    return frozen_play(policy, **options).evaluate(episodes, progress)
