"""The paper's relations (Eq. 8 to 10). docs/paper.md lists where they fill its gaps."""

from rq_agent.relations.laws import covering, exclusive, implies, translation
from rq_agent.relations.relation import for_each, one_of
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import Thing, Walls

CLOSE_RADIUS = 30  # m of Eq. 8
FAR_RADIUS = 100  # n of Eq. 9
WALL_DISTANCE = 10
ALIGNED = 5  # an offset up to this is neither left nor right, or neither up nor down

# The paper knows two kinds. An enemy's shot kills as an obstacle does; the agent's own is ignored.
ROLES = {"obstacle": "obstacle", "enemy_shot": "obstacle", "trophy": "trophy"}
OBJECTS = ("obstacle", "trophy")
DIRECTIONS = ("up", "down", "left", "right", "up_left", "up_right", "down_left", "down_right")
WALLS = {"R": "right", "L": "left", "UR": "up_right", "UL": "up_left", "F": "up", "B": "down"}


def close_to_object(thing: Thing) -> bool:
    """CloseToObject, Eq. 8."""
    return thing.distance < CLOSE_RADIUS


def far_from_object(thing: Thing) -> bool:
    """FarFromObject, Eq. 9. It takes d = m, which the paper leaves to neither."""
    return CLOSE_RADIUS <= thing.distance < FAR_RADIUS


@for_each(WALLS)
def close_to_wall(walls: Walls, wall: str) -> bool:
    """CloseToWall, for w of Eq. 10."""
    free_space: int = getattr(walls, WALLS[wall])
    return free_space < WALL_DISTANCE


def direction(thing: Thing) -> str:
    """x and y of Eq. 10. Inside both tolerances the larger offset decides; a tie is vertical."""
    x = "left" if thing.dx < 0 else "right"
    y = "down" if thing.dy > 0 else "up"
    if abs(thing.dx) > ALIGNED and abs(thing.dy) > ALIGNED:
        return f"{y}_{x}"
    return x if abs(thing.dx) > abs(thing.dy) else y


@one_of(OBJECTS, DIRECTIONS)
def object_at(thing: Thing) -> tuple[str, str] | None:
    """The object's part of Eq. 10, which has no place for close against far."""
    if thing.kind in ROLES and (close_to_object(thing) or far_from_object(thing)):
        return ROLES[thing.kind], direction(thing)
    return None


@one_of(OBJECTS, DIRECTIONS)
def close_object_at(thing: Thing) -> tuple[str, str] | None:
    return object_at(thing) if thing.kind in ROLES and close_to_object(thing) else None


@one_of(OBJECTS, DIRECTIONS)
def far_object_at(thing: Thing) -> tuple[str, str] | None:
    return object_at(thing) if thing.kind in ROLES and far_from_object(thing) else None


def in_range(thing: Thing) -> bool:
    """Within n, beyond which the paper ignores an object."""
    return thing.distance < FAR_RADIUS


_MIRROR = [("left", "right"), ("L", "R"), ("UL", "UR")]
_LAWS = [
    exclusive(close_to_object, far_from_object),
    covering(close_to_object, far_from_object, within=in_range),
    implies(object_at, in_range),
    translation(object_at, close_to_wall),
]
_SPLIT_LAWS = [
    exclusive(close_object_at, far_object_at),
    covering(close_object_at, far_object_at, within=object_at),
    translation(close_object_at, far_object_at, close_to_wall),
]

# (no object, or 2 kinds × 8 directions) × (no wall, or 6 walls) = 119 r-states
PAPER = RelationSet(object_at, close_to_wall, mirror=_MIRROR, needs=["obstacle"], laws=_LAWS)
PAPER_SPLIT = RelationSet(
    close_object_at,
    far_object_at,
    close_to_wall,
    mirror=_MIRROR,
    needs=["obstacle"],
    laws=_SPLIT_LAWS,
)
