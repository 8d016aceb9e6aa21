"""What the agent is paid: two readings of Eq. 5, and the game's own points."""

from collections.abc import Callable

from rq_agent.relations.paper import OBJECTS, ROLES, close_to_object, close_to_wall
from rq_agent.relations.relation import one_of
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import Thing

# m < k < n of Eq. 5, whose values the paper does not give.
OBSTACLE_REWARD = 0.5
TROPHY_REWARD = 1.0
WALL_REWARD = 2.0


def near(obstacle: bool, trophy: bool, wall: bool) -> float:
    """Eq. 5 as printed: paid for being near each."""
    return OBSTACLE_REWARD * obstacle + TROPHY_REWARD * trophy + WALL_REWARD * wall


def away(obstacle: bool, trophy: bool, wall: bool) -> float:
    """Eq. 5 as its prose reads: paid for being at a trophy, and clear of obstacles and walls."""
    return near(not obstacle, trophy, not wall)


type Shaping = Callable[[bool, bool, bool], float]
REWARDS: dict[str, Shaping | None] = {"near": near, "away": away, "score": None}


@one_of(OBJECTS)
def close_to(thing: Thing) -> str | None:
    return ROLES[thing.kind] if thing.kind in ROLES and close_to_object(thing) else None


# The cases of Eq. 5 as atoms: an obstacle, a trophy, then each wall.
CASES = RelationSet(close_to, close_to_wall)


def shaped(reading: Shaping, cases: list[int]) -> float:
    """The reward for a scene, given the atoms of CASES that hold in it, in order."""
    return reading(0 in cases, 1 in cases, bool(cases) and cases[-1] > 1)
