"""A game as an agent meets it: emulator → screen → detector → scene → relations."""

from rq_agent.actions import ON_SCREEN
from rq_agent.agent import Observation
from rq_agent.env.emulator import Emulator
from rq_agent.env.rewards import CASES, Shaping, shaped
from rq_agent.perception.tracker import Tracker
from rq_agent.relations.grounding import Grounder
from rq_agent.relations.purity import check_pure
from rq_agent.relations.relation_set import RelationSet


class Environment:
    """Its parts are handed in. `Spec.environment` makes the usual ones."""

    def __init__(
        self,
        relations: RelationSet,
        reward: Shaping | None,
        emulator: Emulator,
        perception: Tracker,
    ) -> None:
        check_pure(relations)
        self.emulator, self.perception, self._shaping = emulator, perception, reward
        sets = (relations, CASES) if self._shaping else (relations,)
        self._ground = Grounder(*sets, kinds=self.perception.kinds)
        self._atom_count = len(relations.atoms)
        self._turns = relations.frame == "heading"
        self.score = 0  # the game's own points in this episode, whatever the reward

    def reset(self) -> Observation:
        self.emulator.reset()
        self.perception.reset()
        self.score = 0
        return self._observe(0, 0)[0]

    def step(self, action: int) -> tuple[Observation, float]:
        if self._turns:  # an invalid action passes unchanged, for the emulator to refuse
            action = ON_SCREEN[self.perception.scene.heading].get(action, action)
        points = self.emulator.step(action)
        self.score += points
        return self._observe(int(action), points)

    def _observe(self, action: int, points: int) -> tuple[Observation, float]:
        emulator = self.emulator
        scene = self.perception.see(emulator.screen, emulator.earlier_screen, action)
        present = len(scene.objects) > 0
        atoms, reward = self._ground(scene), float(points)
        if self._shaping:
            cases = [atom - self._atom_count for atom in atoms.tolist() if atom >= self._atom_count]
            atoms = atoms[: len(atoms) - len(cases)]
            reward = shaped(self._shaping, cases) if present else 0.0
        last = emulator.ended()
        return Observation(atoms, present, last, last and emulator.game_over()), reward
