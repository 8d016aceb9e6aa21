"""The tutorial's relations: the paper's set, and where to aim."""

from rq_agent.relations import PAPER, Thing, covering, exclusive


def ahead(thing: Thing) -> bool:
    return thing.kind == "obstacle" and -90 < thing.dy < 0 and abs(thing.dx) < 40


def in_sights(thing: Thing) -> bool:
    return ahead(thing) and abs(thing.dx) <= 4


def aim_left(thing: Thing) -> bool:
    return ahead(thing) and thing.dx < -4


def aim_right(thing: Thing) -> bool:
    return ahead(thing) and thing.dx > 4


AIM = (in_sights, aim_left, aim_right)
MINE = PAPER.extend(*AIM, laws=[exclusive(*AIM), covering(*AIM, within=ahead)])
