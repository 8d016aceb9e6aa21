"""Relation sets as people really get them wrong, and some that are right.

BROKEN gives each set with the check that must report it.
"""

import random
from functools import lru_cache
from math import atan2, degrees

from rq_agent.relations import (
    Bands,
    RelationSet,
    Status,
    Thing,
    Walls,
    World,
    covering,
    exclusive,
    for_each,
    implies,
    one_of,
    translation,
)

SIDES = [("left", "right")]
MEMORY = {"dx": 0}


def near(thing: Thing):
    return thing.distance < 30


def beyond(thing: Thing):
    return thing.distance >= 30


def in_the_box(thing: Thing):
    return abs(thing.dx) < 30 and abs(thing.dy) < 30


def above(thing: Thing):
    return thing.dy < 0


def to_left(thing: Thing):
    return thing.dx < -5


def to_right(thing: Thing):
    return thing.dx > 5


def near_without_y(thing: Thing):
    return abs(thing.dx) < 30


def overhead_with_y_upward(thing: Thing):
    return thing.dy > 0 and abs(thing.dx) < 5


def middling(thing: Thing):
    return 25 <= thing.distance < 60


def strictly_beyond(thing: Thing):
    return thing.distance > 30


def centred(thing: Thing):
    return abs(thing.dx) < 5


def corner_left(thing: Thing):
    return thing.dx - thing.width // 2 < 0


def corner_right(thing: Thing):
    return thing.dx - thing.width // 2 > 0


def prize(thing: Thing):
    return thing.kind == "trophy" and thing.dx > 0 > thing.dy


def prize_near(thing: Thing):
    return prize(thing) and thing.distance < 65


def prize_far(thing: Thing):
    return prize(thing) and thing.distance > 65


def incoming(thing: Thing):
    return thing.kind == "enemy_shot" and abs(thing.dx) < 6 and thing.dy < 0 and thing.vy > 0


def lands_soon(thing: Thing):
    return incoming(thing) and -thing.dy / thing.vy < 7


def lands_late(thing: Thing):
    return incoming(thing) and -thing.dy / thing.vy > 7


def diving(thing: Thing):
    return thing.rank == 0 and thing.dx > 0 > thing.dy and thing.width < 12 and thing.vy > 2


def diving_near(thing: Thing):
    return diving(thing) and near(thing)


def diving_far(thing: Thing):
    return diving(thing) and strictly_beyond(thing)


def lined_up_on_screen(thing: Thing):
    return abs(thing.x - 80) < 5


def floor_bucket(thing: Thing):
    return thing.dx // 10 == 0


def on_port(thing: Thing):
    return thing.kind == "obstacle" and -20 < thing.dx < 0


def drifts_left(thing: Thing):
    return thing.dx < 0 and thing.own_vx < 0


def drifts_right(thing: Thing):
    return thing.dx > 0 and thing.own_vx < 0


def bank_left(walls: Walls):
    return walls.left_24 < 8


def bank_right(walls: Walls):
    return walls.right_24 <= 8


def hits_soon(thing: Thing):
    return 0 < -thing.dy / thing.vy < 10


def moving(thing: Thing):
    return thing.vx or thing.vy


def forgets_false(thing: Thing):  # noqa: RET503
    if thing.distance < 30:
        return True


@one_of(range(8))
def sector(thing: Thing):
    return int((degrees(atan2(thing.dy, thing.dx)) + 180) // 45)


def steps_away(thing: Thing):
    x, steps = thing.dx, 0
    while x > 0:
        x, steps = x - abs(thing.vx), steps + 1
    return steps > 3


def nearer_than_before(thing: Thing):
    before, MEMORY["dx"] = MEMORY["dx"], abs(thing.dx)
    return abs(thing.dx) < before


def sometimes(thing: Thing):
    return near(thing) and random.random() < 0.9


def first_is_near(world: World):
    return bool(world.things) and near(world.things[0])


def nearest_is_trophy(world: World):
    return bool(world.things) and min(world.things, key=lambda t: t.distance).kind == "trophy"


def all_far(world: World):
    return min(thing.distance for thing in world.things) > 50


def misspelt(thing: Thing):
    return thing.kind == "obstacel" and near(thing)


def half_misspelt(thing: Thing):
    return thing.kind in ("obstacle", "enemy_shots")


def misspelt_in_a_set(thing: Thing):
    return thing.kind in {"obstacle", "Trophy"}


def facing_down(status: Status):
    return status.heading == "down"


def bounds_swapped(thing: Thing):
    return -10 < thing.dy < -40


def fuel_as_a_share(status: Status):
    return status.fuel < 0.25


def fuel_fine(status: Status):
    return status.fuel >= 25


def crowded(world: World):
    return sum(map(near_without_y, world.things)) >= 2


def lawful(*laws):
    return RelationSet(near, laws=laws)


BROKEN = {
    "a distance that forgets y": ("implies", lawful(implies(near_without_y, in_the_box))),
    "a flipped y axis": ("implies", lawful(implies(overhead_with_y_upward, above))),
    "overlapping bands": ("exclusive", lawful(exclusive(near, middling))),
    "a hole at the boundary": ("covering", lawful(covering(near, strictly_beyond))),
    "a hole between lanes": ("covering", lawful(covering(to_left, centred, to_right))),
    "a hole off the axes": ("covering", lawful(covering(prize_near, prize_far, within=prize))),
    "a hole in four fields": (
        "covering",
        lawful(covering(lands_soon, lands_late, within=incoming)),
    ),
    "a hole of two pixels": ("covering", lawful(covering(diving_near, diving_far, within=diving))),
    "a share for a percentage": ("covering", lawful(covering(fuel_as_a_share, fuel_fine))),
    "a law across views": ("implies", lawful(implies(crowded, near))),
    "screen for offset": ("translation", lawful(translation(lined_up_on_screen))),
    "corners for centroids": ("mirror", RelationSet(corner_left, corner_right, mirror=SIDES)),
    "floor division": ("mirror", RelationSet(floor_bucket, mirror=SIDES)),
    "one side without a twin": ("mirror", RelationSet(near, mirror=SIDES).extend(on_port)),
    "a sign left unflipped": ("mirror", RelationSet(drifts_left, drifts_right, mirror=SIDES)),
    "walls off by one": ("mirror", RelationSet(bank_left, bank_right, mirror=SIDES)),
    "division by zero": ("form", RelationSet(hits_soon)),
    "a number for a bool": ("form", RelationSet(moving)),
    "a missing return": ("form", RelationSet(forgets_false)),
    "a ninth sector": ("form", RelationSet(sector)),
    "an endless loop": ("form", RelationSet(steps_away)),
    "the first object": ("form", RelationSet(first_is_near)),
    "an unbroken tie": ("form", RelationSet(nearest_is_trophy)),
    "an empty scene": ("form", RelationSet(all_far)),
    "remembered positions": ("state", RelationSet(nearer_than_before)),
    "chance": ("state", RelationSet(sometimes)),
    "a misspelt kind": ("spelling", RelationSet(misspelt)),
    "one misspelt kind of two": ("spelling", RelationSet(half_misspelt)),
    "a capital in a set": ("spelling", RelationSet(misspelt_in_a_set)),
    "no such heading": ("spelling", RelationSet(facing_down)),
    "swapped bounds": ("never", RelationSet(bounds_swapped)),
}

ACROSS = Bands("left", "right", 3, 10)


@one_of(ACROSS)
def lane(thing: Thing):
    return ACROSS(thing.dx)


@for_each([0, 25, 50, 75, 100])
def fuel_quarter(status: Status, low):
    return low <= status.fuel < low + 25


@lru_cache(1000)
def _squared(value):
    return value * value


def near_by_memo(thing: Thing):
    return _squared(thing.dx) < 100


def nearest_is_near(world: World):
    return any(thing.rank == 0 and near(thing) for thing in world.things)


def one_exact_spot(thing: Thing):
    return (thing.dx, thing.dy, thing.vx, thing.width) == (17, -43, 3, 11)


def bridge(thing: Thing):
    return thing.kind == "bridge"


def overtaken(thing: Thing):
    return thing.rank > 0


def apart(thing: Thing):
    return thing.dx != 0 or thing.dy != 0


CORRECT = {
    "bands that meet": lawful(exclusive(near, beyond), covering(near, beyond)),
    "a circle in its box": lawful(implies(near, in_the_box), translation(near)),
    "mirrored bands": RelationSet(lane, to_left, to_right, mirror=SIDES, frame="heading"),
    "a law about atoms": RelationSet(lane, laws=[implies("lane(left 10+)", to_left)]),
    "a family": RelationSet(fuel_quarter, laws=[exclusive(fuel_quarter), covering(fuel_quarter)]),
    "a memo": RelationSet(near_by_memo),
    "the whole scene": RelationSet(
        nearest_is_near, mirror=SIDES, laws=[implies(near, nearest_is_near)]
    ),
    "a very rare case": RelationSet(one_exact_spot),
    "a kind of one's own": RelationSet(bridge, needs=["bridge"]),
    "a law that only geometry makes true": lawful(implies(overtaken, apart)),
    "one side, unmirrored": RelationSet(near, mirror=SIDES).extend(on_port, mirror=None),
}
