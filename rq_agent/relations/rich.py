"""The rich set: one vocabulary for every game, in the agent's own frame, where -dy is ahead."""

from rq_agent.relations.bands import Bands, Levels
from rq_agent.relations.relation import for_each, one_of
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import LOOKAHEAD, Status, Thing, Walls

type Answer = tuple[str, ...] | None

MAIN = ("obstacle", "trophy", "enemy_shot")
EVERY = (*MAIN, "own_shot", "shield")
CROWD = 8  # of each kind, only the nearest few are described in detail
SHOT_SPEED = 16  # pixels a decision, roughly, in any game

ACROSS = Bands("left", "right", 5, 14, 30, 60)
AHEAD = Levels(-60, -25, -6, 8, 24, 48, 80, 120)
ACROSS_ROUGHLY = Bands("left", "right", 6, 16, 40)
AHEAD_ROUGHLY = Levels(-30, -6, 14, 40, 80)
BEYOND = Levels(-260, -140, -80, 0, 150, 200, 300)
FLIGHT = Levels(16, 28, 40, 54, 70, 88, 108, 130)
ACROSS_FINELY = Bands("left", "right", 2, 5, 8, 12, 17, 24)
AHEAD_FINELY = Levels(-16, -8, 0, 8, 14, 20, 28, 36)
LANE = Bands("left", "right", 2, 4, 6, 9, 12, 16, 21, 28, 38)
RANGE = Levels(30, 70)
DRIFT = Bands("left", "right", 1, 4)
SOON = Levels(2, 4, 7, 12)
SPACE = Levels(-20, -8, -2, 2, 5, 9, 14, 22, 34, 54, 80)
OFF_CENTRE = Bands("left", "right", 2, 5, 10, 18, 30, 46)
BREADTH = Levels(10, 24, 50)
SPEED_ACROSS = Bands("left", "right", 1, 2, 4, 6)
SPEED_AHEAD = Bands("back", "forward", 1, 2, 4, 6)
PERCENT = Levels(5, 12, 20, 30, 42, 56, 72, 90)


@one_of(EVERY, ACROSS, AHEAD)
def at(thing: Thing) -> Answer:
    return (thing.kind, ACROSS(thing.dx), AHEAD(-thing.dy)) if thing.kind in EVERY else None


@one_of(ACROSS_ROUGHLY, BEYOND)
def on_radar(thing: Thing) -> Answer:
    return (ACROSS_ROUGHLY(thing.dx), BEYOND(-thing.dy)) if thing.kind == "blip" else None


@one_of(FLIGHT)
def shot_flown(thing: Thing) -> str | None:
    """Most games allow one shot at a time, so this says how soon the agent can fire again."""
    return FLIGHT(-thing.dy) if thing.kind == "own_shot" else None


@one_of(MAIN, ACROSS_FINELY, AHEAD_FINELY)
def beside(thing: Thing) -> Answer:
    if thing.kind in MAIN and abs(thing.dx) < 32 and -26 < -thing.dy < 48:
        return thing.kind, ACROSS_FINELY(thing.dx), AHEAD_FINELY(-thing.dy)
    return None


@one_of(MAIN, LANE, RANGE)
def in_lane(thing: Thing) -> Answer:
    if thing.kind in MAIN and thing.dy < 0 and abs(thing.dx) < 50 and thing.rank < CROWD:
        return thing.kind, LANE(thing.dx), RANGE(-thing.dy)
    return None


@one_of(MAIN, ACROSS_ROUGHLY, AHEAD_ROUGHLY, DRIFT)
def drifting(thing: Thing) -> Answer:
    if thing.kind in MAIN and thing.rank < CROWD and thing.own_vx:
        return thing.kind, ACROSS_ROUGHLY(thing.dx), AHEAD_ROUGHLY(-thing.dy), DRIFT(thing.own_vx)
    return None


@one_of(MAIN, ACROSS_FINELY, SOON)
def will_pass(thing: Thing) -> Answer:
    """Where and how soon it draws level with an agent that stays put."""
    if thing.kind in MAIN and thing.dy * thing.own_vy < 0:
        decisions = -thing.dy / thing.own_vy
        if decisions < 20 and abs(miss := thing.dx + thing.own_vx * decisions) < 32:
            return thing.kind, ACROSS_FINELY(miss), SOON(decisions)
    return None


@one_of(LANE, RANGE)
def aim_off(thing: Thing) -> Answer:
    """Where an obstacle will be when a shot fired now gets there."""
    if thing.kind == "obstacle" and thing.dy < 0 and thing.rank < CROWD:
        miss = thing.dx + thing.own_vx * (1 - thing.dy / SHOT_SPEED)
        return (LANE(miss), RANGE(-thing.dy)) if abs(miss) < 50 else None
    return None


@for_each(
    ["left", "right", "up", "down", "up_left", "up_right"]
    + [f"{side}_{distance}" for distance in LOOKAHEAD for side in ("left", "right")]
)
@one_of(SPACE)
def space(walls: Walls, direction: str) -> str:
    return SPACE(getattr(walls, direction))


@for_each(LOOKAHEAD)
@one_of(OFF_CENTRE, BREADTH)
def channel(walls: Walls, ahead: int) -> Answer:
    """Where the middle of the nearest channel is, that far ahead, and the room to spare in it."""
    left, right = getattr(walls, f"left_{ahead}"), getattr(walls, f"right_{ahead}")
    return OFF_CENTRE((right - left) / 2), BREADTH(left + right)


@one_of(SPEED_ACROSS)
def sliding(status: Status) -> str:
    return SPEED_ACROSS(status.vx)


@one_of(SPEED_AHEAD)
def advancing(status: Status) -> str:
    return SPEED_AHEAD(-status.vy)


@one_of(["left", "straight", "right"], ["forward", "level", "back"])
def steered(status: Status) -> Answer:
    across = ("left", "straight", "right")[status.last_dx + 1]
    return across, ("forward", "level", "back")[status.last_dy + 1]


def fired(status: Status) -> bool:
    return status.last_fire == 1


@one_of(["up", "left", "right"])
def facing(status: Status) -> str:
    return status.heading


@one_of(PERCENT)
def fuel(status: Status) -> str:
    return PERCENT(status.fuel)


@one_of(PERCENT)
def cargo(status: Status) -> str | None:
    return PERCENT(status.cargo) if status.cargo else None


RICH = RelationSet(
    *(at, on_radar, shot_flown, beside, in_lane, drifting, will_pass, aim_off),
    *(space, channel, sliding, advancing, steered, fired, facing, fuel, cargo),
    frame="heading",
    mirror=[("left", "right")],
    needs=["obstacle"],
)
