"""What the agent is paid: readings of the paper's Eq. 5, and the game's own points.

Eq. 5 pays m for an obstacle, k for a trophy and n for a wall, with m < k < n. It leaves open
whether it pays for a state or for a move, and gives no sizes. docs/readings.md compares them.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rq_agent.actions import JOYSTICK
from rq_agent.agent import Parameter
from rq_agent.perception.scene import ENEMY_SHOT, OBSTACLE
from rq_agent.relations.geometry import FIRST_THING_ROW, STATUS_ROW, Geometry, Rows
from rq_agent.relations.paper import DIRECTIONS, WALLS, Distances, paper_relations
from rq_agent.relations.relation_set import RelationSet
from rq_agent.support.compiled import kernel

type Reading = Mapping[str, float]

# The atoms of a reward's cases are an obstacle in each direction, a trophy in each, then the walls.
_TROPHIES = len(DIRECTIONS)
_NOWHERE = 1e9


def _open(near_object: float, near_wall: float, *sizes: float) -> dict[str, Parameter]:
    names = "obstacle_reward", "trophy_reward", "wall_reward"  # m, k and n
    return {
        "near_object": Parameter(near_object, 1, 300),  # pixels
        "near_wall": Parameter(near_wall, 1, 200),
        **{name: Parameter(size, -100, 100) for name, size in zip(names, sizes, strict=True)},
    }


class Reward:
    """The game's own points. Each environment has an instance of its own."""

    reading: ClassVar[dict[str, Parameter]] = {}
    cases = RelationSet()  # grounded beside the agent's relations, and in their frame

    def __init__(self, reading: Reading) -> None:
        pass

    def reset(self) -> None:
        """Forget the last episode."""

    def __call__(self, action: int, points: int, cases: list[int], seen: Geometry) -> float:
        """For the step that led to this scene. It also sees an episode's first, and pays nobody."""
        return float(points)


class Near(Reward):
    """Eq. 5 as printed: paid for being near each kind."""

    reading = _open(30, 10, 0.5, 1, 2)

    def __init__(self, reading: Reading) -> None:
        distances = Distances(far=reading["near_object"], wall=reading["near_wall"])
        self.cases = paper_relations(distances, False)
        self.m, self.k, self.n = (reading[f"{x}_reward"] for x in ("obstacle", "trophy", "wall"))

    def __call__(self, action: int, points: int, cases: list[int], seen: Geometry) -> float:
        kinds = {min(case // len(DIRECTIONS), 2) for case in cases}
        return self.pay(0 in kinds, 1 in kinds, 2 in kinds) if seen.count else 0.0

    def pay(self, obstacle: bool, trophy: bool, wall: bool) -> float:
        return self.m * obstacle + self.k * trophy + self.n * wall


class Away(Near):
    """Its prose, read as states: paid for being at a trophy, and clear of obstacles and walls."""

    def pay(self, obstacle: bool, trophy: bool, wall: bool) -> float:
        return super().pay(not obstacle, trophy, not wall)


class Move(Near):
    """Its prose, read as R(r-state, action): paid for steering toward each near trophy, and away
    from each near obstacle and wall. The opposite move costs `opposite` times as much."""

    reading = _open(50, 14, 0.9, 1, 2) | {
        "opposite": Parameter(1, 0, 100),
        "points": Parameter(0, 0, 100),  # the weight of the game's own, which goes beyond the paper
    }

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.opposite, self.points = reading["opposite"], reading["points"]
        self.before: list[int] = []
        aims = [
            *((self.m, -1, way) for way in DIRECTIONS),
            *((self.k, 1, way) for way in DIRECTIONS),
            *((self.n, -1, way) for way in WALLS.values()),
        ]
        self.pays = {  # for each move, what each case pays
            (dx, dy): [self.signed(size, aim * _along(way, dx, dy)) for size, aim, way in aims]
            for dx, dy, _ in JOYSTICK
        }

    def signed(self, size: float, progress: float) -> float:
        return size if progress > 0 else -self.opposite * size if progress < 0 else 0.0

    def __call__(self, action: int, points: int, cases: list[int], seen: Geometry) -> float:
        pays, before, self.before = self.pays[self.move(action, seen)], self.before, cases
        return sum([pays[case] for case in before], self.points * points)

    def move(self, action: int, seen: Geometry) -> tuple[int, int]:
        return JOYSTICK[action][:2]


class Travel(Move):
    """The same, counting only the moves that change the agent's place on the screen."""

    def move(self, action: int, seen: Geometry) -> tuple[int, int]:
        vx, vy = (seen.rows.item(STATUS_ROW, column) if seen.count else 0 for column in (1, 2))
        return (vx > 0) - (vx < 0), (vy > 0) - (vy < 0)


class Distance(Travel):
    """The same, but the agent has moved away from obstacles when the nearest is further off."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.near, self.gap = reading["near_object"], _NOWHERE
        for pays in self.pays.values():
            pays[:_TROPHIES] = [0.0] * _TROPHIES

    def __call__(self, action: int, points: int, cases: list[int], seen: Geometry) -> float:
        before, self.gap = self.gap, _nearest_obstacle(seen.rows, seen.count)
        counts = before < self.near and seen.count
        paid = self.signed(self.m, self.gap - before) if counts else 0.0
        return paid + super().__call__(action, points, cases, seen)


def _along(way: str, dx: int, dy: int) -> int:
    """How far a move goes in a direction such as up_left."""
    return dx * (("right" in way) - ("left" in way)) + dy * (("down" in way) - ("up" in way))


@kernel
def _nearest_obstacle(rows: Rows, count: int) -> float:
    nearest = _NOWHERE
    for row in range(FIRST_THING_ROW, count):
        if rows[row, 0] in (OBSTACLE, ENEMY_SHOT):
            nearest = min(nearest, np.sqrt(rows[row, 1] ** 2 + rows[row, 2] ** 2))
    return nearest


REWARDS: dict[str, type[Reward]] = {
    "near": Near,
    "away": Away,
    "move": Move,
    "travel": Travel,
    "distance": Distance,
    "score": Reward,
}
