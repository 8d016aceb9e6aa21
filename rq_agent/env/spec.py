"""An environment's settings with every name resolved. Nothing past here looks up a name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from rq_agent.env.choices import Choices
from rq_agent.env.emulator import Emulator, Flavour
from rq_agent.env.environment import Environment
from rq_agent.env.protocols import PROTOCOLS, Protocol
from rq_agent.env.readings import complete_reading, relations_in, reward_maker
from rq_agent.env.rewards import Reward
from rq_agent.perception.detectors import Detector, detector_maker
from rq_agent.perception.games import Game, game_id, load_game
from rq_agent.perception.scene import KINDS
from rq_agent.perception.tracker import Tracker
from rq_agent.relations import RelationSet
from rq_agent.support.errors import InputError, choose


@dataclass(frozen=True)
class Spec:
    name: str  # of the game
    choices: Choices  # with every default spelled out
    game: Game
    flavour: Flavour
    protocol: Protocol
    relations: RelationSet
    new_reward: Callable[[], Reward]
    new_detector: Callable[[], Detector]

    @classmethod
    def of(cls, game: str, choices: Choices, relations: RelationSet | None = None) -> Self:
        """`relations` stands in for the set that `choices` names."""
        described = load_game(game)
        flavour = Flavour(choices.mode, choices.difficulty).checked(described.rom)
        protocol = choose("protocol", choices.protocol, PROTOCOLS)
        if choices.evaluation_epsilon is not None:
            protocol = replace(protocol, evaluation_epsilon=choices.evaluation_epsilon)
        reading = complete_reading(choices)
        relations = relations or relations_in(choices.relations or "paper", reading)
        reward = reward_maker(choices.reward or "score", reading)
        detector = detector_maker(choices.detector, described, needed=bool(relations.atoms))
        choices = Choices(**choices.choices(reading=reading, **flavour._asdict()))
        return cls(
            game_id(game), choices, described, flavour, protocol, relations, reward, detector
        )

    @property
    def task(self) -> str:
        """The game's name with its flavour, as in "seaquest (mode 1)"."""
        return self.name + self.choices.flavour

    def unpaid(self) -> Self:
        """For frozen play, which has no use for a shaped reward."""
        return replace(self, new_reward=reward_maker("score", {}))

    def environment(self, seed: int, frozen: bool = False) -> Environment:
        """With `frozen`, a perception that learns stays as it is."""
        parts = self.new_reward(), self.emulator(seed), self.tracker(frozen)
        return Environment(self.relations, *parts)

    def emulator(self, seed: int) -> Emulator:
        return Emulator(self.game.rom, self.protocol, seed, self.flavour)

    def tracker(self, frozen: bool = False) -> Tracker:
        game, detector, name = self.game, self.new_detector(), self.choices.detector
        # A game may simply have no trophies. Then no detector is at fault for lacking them.
        absent = set(KINDS) - {sprite.kind for sprite in game.sprites}
        for kind in set(self.relations.needs) - absent - set(detector.kinds):
            raise InputError(
                f"The relations need the kind {kind!r}, but on {self.name} the detector {name} "
                f"finds only {', '.join(detector.kinds)}. Use another detector, or drop the need."
            )
        tracker = Tracker(game, detector, frozen)
        if self.relations.atoms and game.heading == "sideways" and not tracker.game.sprites:
            raise InputError(
                f"A sideways heading is read from the agent's colours, which neither {self.name} "
                f"nor the detector {name} gives. Describe the agent's sprite: see docs/games.md."
            )
        return tracker
