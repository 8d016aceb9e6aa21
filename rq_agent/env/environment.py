"""A game as an agent meets it: emulator → screen → detector → scene → relations."""

from rq_agent.actions import ON_SCREEN
from rq_agent.agent import Observation
from rq_agent.env.emulator import Emulator
from rq_agent.env.rewards import Reward
from rq_agent.perception.tracker import Tracker
from rq_agent.relations.grounding import Grounder
from rq_agent.relations.purity import check_pure
from rq_agent.relations.relation_set import RelationSet


class Environment:
    """Its parts are handed in. `Spec.environment` makes the usual ones."""

    def __init__(
        self, relations: RelationSet, reward: Reward, emulator: Emulator, perception: Tracker
    ) -> None:
        check_pure(relations)
        self.emulator, self.perception, self._reward = emulator, perception, reward
        self._ground = Grounder(relations, reward.cases, kinds=perception.kinds)
        self._atom_count, self._has_cases = len(relations.atoms), bool(reward.cases.atoms)
        self._turns = relations.frame == "heading"
        self.score = 0  # the game's own points in this episode, whatever the reward

    def reset(self) -> Observation:
        self.emulator.reset()
        self.perception.reset()
        self._reward.reset()
        self.score = 0
        return self._observe(0, 0, 0)[0]

    def step(self, action: int) -> tuple[Observation, float]:
        joystick = action
        if self._turns:  # an invalid action passes unchanged, for the emulator to refuse
            joystick = ON_SCREEN[self.perception.scene.heading].get(action, action)
        points = self.emulator.step(joystick)
        self.score += points
        return self._observe(int(action), int(joystick), points)

    def _observe(self, action: int, joystick: int, points: int) -> tuple[Observation, float]:
        emulator = self.emulator
        scene = self.perception.see(emulator.screen, emulator.earlier_screen, joystick)
        atoms, cases = self._ground(scene), []
        if self._has_cases:
            cases = [atom - self._atom_count for atom in atoms.tolist() if atom >= self._atom_count]
            atoms = atoms[: len(atoms) - len(cases)]
        reward = self._reward(action, points, cases, self._ground.geometry)
        last = emulator.ended()
        return Observation(
            atoms, len(scene.objects) > 0, last, last and emulator.game_over()
        ), reward
