"""A typical set: ten boolean relations about boxes, motion and walls."""

from rq_agent.relations import RelationSet, Thing, Walls

DANGERS = ("obstacle", "enemy_shot")


def in_sights(thing: Thing) -> bool:
    return thing.kind == "obstacle" and thing.dy < 0 and 2 * abs(thing.dx) <= thing.width


def danger_near(thing: Thing) -> bool:
    return thing.kind in DANGERS and thing.distance < 25


def approaching(thing: Thing) -> bool:
    closing = thing.kind in DANGERS and thing.distance < 60
    return closing and thing.dx * thing.vx + thing.dy * thing.vy < 0


def crossing_from_left(thing: Thing) -> bool:
    return thing.kind in DANGERS and -40 < thing.dx < 0 and thing.dy < 0 and thing.own_vx > 0


def crossing_from_right(thing: Thing) -> bool:
    return thing.kind in DANGERS and 0 < thing.dx < 40 and thing.dy < 0 and thing.own_vx < 0


def about_to_hit(thing: Thing) -> bool:
    """Where it will be four decisions from now, if nothing changes course."""
    if thing.kind not in DANGERS:
        return False
    return abs(thing.dx + 4 * thing.vx) < 10 and abs(thing.dy + 4 * thing.vy) < 12


def trophy_left(thing: Thing) -> bool:
    return thing.kind == "trophy" and thing.rank == 0 and thing.dx < -3


def trophy_right(thing: Thing) -> bool:
    return thing.kind == "trophy" and thing.rank == 0 and thing.dx > 3


def wall_left(walls: Walls) -> bool:
    return walls.left < 10


def wall_right(walls: Walls) -> bool:
    return walls.right < 10


TEN = RelationSet(
    *(in_sights, danger_near, approaching, crossing_from_left, crossing_from_right, about_to_hit),
    *(trophy_left, trophy_right, wall_left, wall_right),
    frame="heading",
    mirror=[("left", "right")],
    needs=["obstacle"],
)
