"""The rich set, with one family of relations left out."""

from rq_agent.relations import RelationSet, rich


def without(*dropped):
    kept = (each for each in rich.RICH.definitions if each not in dropped)
    return RelationSet(*kept, frame="heading", mirror=rich.RICH.mirror, needs=rich.RICH.needs)


_MOTION = rich.drifting, rich.will_pass, rich.aim_off
_SELF = rich.sliding, rich.advancing, rich.steered, rich.fired, rich.shot_flown

CHANNEL = without(rich.channel)
DETAIL = without(rich.beside, rich.in_lane)
MOTION = without(*_MOTION)
SELF = without(*_SELF)
ALL_FOUR = without(rich.channel, rich.beside, rich.in_lane, *_MOTION, *_SELF)
