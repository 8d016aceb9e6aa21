"""The paper's relations (Eq. 8 to 10). docs/paper.md lists where they fill its gaps."""

from functools import cache
from typing import NamedTuple

from rq_agent.relations.laws import covering, exclusive, implies, translation
from rq_agent.relations.relation import for_each, one_of
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import Thing, Walls

# The paper knows two kinds. An enemy's shot kills as an obstacle does; the agent's own is ignored.
ROLES = {"obstacle": "obstacle", "enemy_shot": "obstacle", "trophy": "trophy"}
OBJECTS = ("obstacle", "trophy")
DIRECTIONS = ("up", "down", "left", "right", "up_left", "up_right", "down_left", "down_right")
WALLS = {"R": "right", "L": "left", "UR": "up_right", "UL": "up_left", "F": "up", "B": "down"}

_MIRROR = [("left", "right"), ("L", "R"), ("UL", "UR")]


class Distances(NamedTuple):
    """In pixels. The paper gives none. Stored policies rest on these defaults."""

    close: float = 30  # m of Eq. 8
    far: float = 100  # n of Eq. 9
    wall: float = 10
    aligned: float = 5  # an offset up to this is neither left nor right, or neither up nor down


def direction(thing: Thing, aligned: float) -> str:
    """x and y of Eq. 10. Inside both tolerances the larger offset decides; a tie is vertical."""
    x = "left" if thing.dx < 0 else "right"
    y = "down" if thing.dy > 0 else "up"
    if abs(thing.dx) > aligned and abs(thing.dy) > aligned:
        return f"{y}_{x}"
    return x if abs(thing.dx) > abs(thing.dy) else y


@cache
def paper_relations(distances: Distances, split: bool) -> RelationSet:
    """Without `split`: (no object, or 2 kinds × 8 directions) × (no wall, or 6) = 119 r-states."""
    m, n = min(distances.close, distances.far), distances.far

    def close_to_object(thing: Thing) -> bool:
        """CloseToObject, Eq. 8."""
        return thing.distance < m

    def far_from_object(thing: Thing) -> bool:
        """FarFromObject, Eq. 9. It takes d = m, which the paper leaves to neither."""
        return m <= thing.distance < n

    def in_range(thing: Thing) -> bool:
        """Beyond n, the paper ignores an object."""
        return thing.distance < n

    @for_each(WALLS)
    def close_to_wall(walls: Walls, wall: str) -> bool:
        """CloseToWall, for w of Eq. 10."""
        free_space: int = getattr(walls, WALLS[wall])
        return free_space < distances.wall

    @one_of(OBJECTS, DIRECTIONS)
    def object_at(thing: Thing) -> tuple[str, str] | None:
        """The object's part of Eq. 10, which has no place for close against far."""
        if thing.kind in ROLES and (close_to_object(thing) or far_from_object(thing)):
            return ROLES[thing.kind], direction(thing, distances.aligned)
        return None

    @one_of(OBJECTS, DIRECTIONS)
    def close_object_at(thing: Thing) -> tuple[str, str] | None:
        return object_at(thing) if thing.kind in ROLES and close_to_object(thing) else None

    @one_of(OBJECTS, DIRECTIONS)
    def far_object_at(thing: Thing) -> tuple[str, str] | None:
        return object_at(thing) if thing.kind in ROLES and far_from_object(thing) else None

    objects = (close_object_at, far_object_at) if split else (object_at,)
    laws = [translation(*objects, close_to_wall)]
    if split:
        laws[:0] = exclusive(*objects), covering(*objects, within=object_at)
    else:
        bands = close_to_object, far_from_object
        laws[:0] = (
            exclusive(*bands),
            covering(*bands, within=in_range),
            implies(object_at, in_range),
        )
    return RelationSet(*objects, close_to_wall, mirror=_MIRROR, needs=["obstacle"], laws=laws)


TUNED = Distances(far=50, wall=14)  # those of the best reading: see docs/readings.md

PAPER = paper_relations(Distances(), False)
PAPER_SPLIT = paper_relations(Distances(), True)
PAPER_TUNED = paper_relations(TUNED, False)
