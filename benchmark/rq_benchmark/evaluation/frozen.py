"""Frozen play, on an emulator and a seed stream of its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, Self

import msgspec

from rq_agent.actions import ACTIONS
from rq_agent.agent import Observation, Player, Setup
from rq_agent.env.choices import Choices
from rq_agent.env.episode import Episode, Watch, play
from rq_agent.env.spec import Spec
from rq_agent.perception.games import game_id, split_games
from rq_agent.policy import Policy, copy_into, perceived
from rq_agent.relations import RelationSet
from rq_agent.support.errors import InputError, folded, refuse_idle, unknown
from rq_agent.support.seeds import derive
from rq_baselines.controls import CONTROLS, NO_RELATIONS, Constant, RandomPlay
from rq_benchmark.evaluation.agents import blaming, frozen_agent, named_by
from rq_benchmark.records.folder import Evaluation
from rq_benchmark.records.settings import MAX_EVALUATION_EPISODES, MAX_SEED, check_range

type Progress = Callable[[float], object]  # told the share that is done


@dataclass
class Evaluator:
    """A player that learns nothing and, unless it is a control, takes a few random actions."""

    player: Player
    rng: Random  # the player's own
    agent: str
    spec: Spec
    seed: int
    policy: Policy | None = None

    @classmethod
    def of(cls, policy: Policy, agent: str, spec: Spec, seed: int) -> Self:
        setup = Setup(spec.relations, Random(0), policy.origin.parameters)
        player = frozen_agent(agent, setup, policy.arrays, policy.name)
        return cls(player, setup.rng, agent, spec, seed, policy)

    def seeing(self, detector: str | None, relations: RelationSet | None = None) -> Evaluator:
        """The same player, with another detector or other relations."""
        spec = self.spec
        choices = msgspec.structs.replace(spec.choices, detector=detector or spec.choices.detector)
        return replace(self, spec=Spec.of(spec.name, choices, relations or spec.relations))

    @property
    def epsilon(self) -> float:
        return 0.0 if self.agent in CONTROLS else self.spec.protocol.evaluation_epsilon

    def start(self) -> None:
        """Go to just before the first episode."""
        self.scores: list[int] = []
        with blaming(self.spec.choices.detector):
            self.environment = self.spec.environment(derive(self.seed, "evaluation"), frozen=True)
        if self.policy:
            copy_into(perceived(self.spec, self.environment), self.policy.arrays, self.policy.name)

    def play_next(self, watch: Watch | None = None) -> Episode:
        self.rng.seed(derive(derive(self.seed, "evaluation"), len(self.scores)))
        with blaming(self.agent, self.spec.choices.detector):
            episode = play(self.environment, self, watch=watch)
        self.scores.append(episode.score)
        return episode

    def act(self, observation: Observation) -> int:
        action, random = self.player.act(observation), self.rng.random
        return int(random() * len(ACTIONS)) if random() < self.epsilon else action

    def evaluate(self, count: int, progress: Progress, watch: Watch | None = None) -> Evaluation:
        check_range("The number of episodes", count, 1, MAX_EVALUATION_EPISODES)
        self.start()
        while len(self.scores) < count:
            self.play_next(watch)
            progress(len(self.scores) / count)
        return self.result()

    def result(self, episodes: int = 0) -> Evaluation:
        """After so many episodes of training."""
        frames = self.policy.origin.frames if self.policy else 0
        return Evaluation(
            frames=frames, episodes=episodes, epsilon=self.epsilon, scores=self.scores
        )


class FrozenPlay(Evaluator):
    """For a player that was trained outside rqbench, as in examples/sb3_dqn.py."""

    def __init__(
        self,
        player: Player,
        rng: Random,
        relations: RelationSet,
        agent: str,
        game: str,
        protocol: str,
        detector: str,
        seed: int,
    ) -> None:
        spec = Spec.of(game, Choices(protocol=protocol, detector=detector), relations)
        super().__init__(player, rng, agent, spec, seed)


def control_named(policy: str | Path) -> str | None:
    name = str(policy).partition(":")[0].lower()
    return name if name in ("random", "constant") else None


def frozen_play(
    policy: str | Path,
    *,
    game: str | None = None,
    seed: int = 0,
    agent: str | None = None,
    **choices: Any,
) -> Evaluator:
    """`policy` is a policy file, "random" or "constant:ACTION". A file supplies what is None."""
    check_range("The seed", seed, 0, MAX_SEED)
    given = {name: value for name, value in choices.items() if value is not None}
    of_training = {name: given.get(name) for name in ("reward", "reading")}
    refuse_idle("on frozen play, which learns nothing", **of_training)
    if control := control_named(policy):
        looks = {name: given.get(name) for name in ("relations", "detector", "evaluation_epsilon")}
        refuse_idle(f"on {policy}, which never looks at the screen", agent=agent, **looks)
        rng = Random()
        player = _control(control, str(policy).partition(":")[2], rng)
        if game is None:
            raise InputError(f"{policy} belongs to no game. Give one with --game.")
        return Evaluator(player, rng, control, Spec.of(game, Choices(**given), NO_RELATIONS), seed)

    saved = Policy.load(policy)
    if game is None and len(split_games(saved.origin.game)) > 1:
        raise InputError(f"{policy} was trained on {saved.origin.game}. Choose a game with --game.")
    given |= {part: named_by(saved, part, given.get(part)) for part in ("relations", "detector")}
    game = game or saved.origin.game
    if game_id(game) not in split_games(saved.origin.game):  # its flavour was another game's
        given = {"mode": None, "difficulty": None} | given
    spec = Spec.of(game, saved.origin.for_play(**given))
    saved.check(spec.relations)
    return Evaluator.of(saved, folded(named_by(saved, "agent", agent)), spec, seed)


def _control(name: str, action: str, rng: Random) -> Player:
    if name == "random":
        if action:
            raise InputError(f"Random play takes no action. Write random, or constant:{action}.")
        return RandomPlay(Setup(NO_RELATIONS, rng))
    if action.upper() not in ACTIONS:
        raise InputError(f"{unknown('action', action, ACTIONS)} Write constant:FIRE.")
    return Constant(ACTIONS.index(action.upper()))


def evaluate(
    policy: str | Path, *, episodes: int = 100, progress: Progress = float, **options: Any
) -> Evaluation:
    """Score a policy. The options are those of `frozen_play`."""
    return frozen_play(policy, **options).evaluate(episodes, progress)
