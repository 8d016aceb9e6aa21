"""A game as an agent meets it: emulator → screen → detector → scene → relations."""

from rq_agent.actions import ON_SCREEN
from rq_agent.agent import Observation
from rq_agent.detectors import load_detector
from rq_agent.emulator import Emulator
from rq_agent.errors import InputError, choose
from rq_agent.games import load_game
from rq_agent.protocols import PROTOCOLS
from rq_agent.relations.grounding import Grounder
from rq_agent.relations.purity import check_pure
from rq_agent.relations.relation_set import RelationSet
from rq_agent.rewards import CASES, REWARDS, shaped
from rq_agent.scene import KINDS
from rq_agent.tracker import Tracker


class Environment:
    def __init__(
        self,
        game: str,
        relations: RelationSet,
        *,
        seed: int = 0,
        protocol: str = "paper",
        reward: str = "score",
        detector: str = "fast",
    ) -> None:
        self.game = load_game(game)
        self.protocol = choose("protocol", protocol.lower(), PROTOCOLS)
        self.relations = relations
        check_pure(relations)
        self._shaping = choose("reward", reward.lower(), REWARDS)
        boxes = load_detector(detector, self.game, needed=bool(relations.atoms))
        # A game may simply have no trophies. Then no detector is at fault for lacking them.
        absent = set(KINDS) - {sprite.kind for sprite in self.game.sprites}
        for kind in set(relations.needs) - absent - set(boxes.kinds):
            raise InputError(
                f"The relations need the kind {kind!r}, but on {game} the detector {detector} "
                f"finds only {', '.join(boxes.kinds)}. Use another detector, or drop the need."
            )
        self.tracker = Tracker(self.game, boxes)
        if relations.atoms and self.game.heading == "sideways" and not self.tracker.game.sprites:
            raise InputError(
                f"A sideways heading is read from the agent's colours, which neither {game} nor "
                f"the detector {detector} gives. Describe the agent's sprite: see docs/games.md."
            )
        self.emulator = Emulator(self.game.rom, self.protocol, seed)
        sets = (relations, CASES) if self._shaping else (relations,)
        self._ground = Grounder(*sets, kinds=self.tracker.kinds)
        self._atom_count = len(relations.atoms)
        self._turns = relations.frame == "heading"
        self.score = 0  # the game's own points in this episode, whatever the reward

    def reset(self) -> Observation:
        self.emulator.reset()
        self.tracker.reset()
        self.score = 0
        return self._observe(0, 0)[0]

    def step(self, action: int) -> tuple[Observation, float]:
        if self._turns:  # an invalid action passes unchanged, for the emulator to refuse
            action = ON_SCREEN[self.tracker.scene.heading].get(action, action)
        points = self.emulator.step(action)
        self.score += points
        return self._observe(int(action), points)

    def _observe(self, action: int, points: int) -> tuple[Observation, float]:
        emulator = self.emulator
        scene = self.tracker.see(emulator.screen, emulator.earlier_screen, action)
        present = len(scene.objects) > 0
        atoms, reward = self._ground(scene), float(points)
        if self._shaping:
            cases = [atom - self._atom_count for atom in atoms.tolist() if atom >= self._atom_count]
            atoms = atoms[: len(atoms) - len(cases)]
            reward = shaped(self._shaping, cases) if present else 0.0
        last = emulator.ended()
        return Observation(atoms, present, last, last and emulator.game_over()), reward
