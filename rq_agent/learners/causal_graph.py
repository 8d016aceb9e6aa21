"""A causal model's terms, and its edges by name and as sentences."""

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

if TYPE_CHECKING:  # these load numba, which reports do without
    from rq_agent.learners.causal_model import CausalModel
    from rq_agent.relations import RelationSet

# The two ends of each part of the joystick. A random action sets the parts independently.
PARTS = (("left", "right"), ("up", "down"), ("no fire", "fire"))
HORIZON = 2  # decisions to an outcome: a sticky action starts late, and a shot takes time to land
FALSE_EDGE_RATE = 0.05  # the expected share of a model's edges that are not there
ON_SCREEN, REWARD = "on screen", "reward"
ENDS = [end for part in PARTS for end in part]
METHOD = (
    f"An edge is an effect, {HORIZON} decisions on, of an action drawn at random. At most "
    f"{FALSE_EDGE_RATE:.0%} of a model's edges are expected to be false. If the relations declare "
    "a mirror, an edge and its mirror image share their trials."
)
_OPPOSITE = dict(PARTS) | {second: first for first, second in PARTS}
_DOING = {"fire": "firing", "no fire": "not firing"}


class Edge(Struct, frozen=True):
    """Of a causal model: in `context`, `action` changes `outcome`."""

    context: str  # an atom, or "on screen"
    action: str  # one end of a part of the joystick, against its other end
    outcome: str  # an atom, "on screen" or "reward"
    effect: float  # on the outcome's probability, or on the reward
    trials: int  # in the context
    evidence: float  # log10 of the e-value


def read_edges(model: CausalModel, relations: RelationSet) -> list[Edge]:
    """The best supported first. Each names the end of its part that brings the outcome about, or
    that ends it if it is the context itself."""
    names = [*relations.atoms, ON_SCREEN, REWARD]
    effects, evidence = model.effects(), model.log_e_values() / np.log(10)
    edges = []
    for context, part, outcome in np.argwhere(model.edges()):
        effect = float(effects[context, part, outcome])
        sign = -1 if context == outcome != model.on_screen else 1
        edge = Edge(
            context=names[context],
            action=PARTS[part][sign * effect > 0],
            outcome=names[outcome],
            effect=float(f"{sign * abs(effect):.3g}"),
            trials=model.trials_in(context),
            evidence=round(float(evidence[context, part, outcome]), 1),
        )
        edges.append(edge)
    return sorted(edges, key=lambda edge: -edge.evidence)


def contrast(action: str) -> str:
    if action in _DOING:
        return _DOING[action]
    return f"moving {action} rather than {_OPPOSITE[action]}"


def size(edge: Edge) -> str:
    scale, unit = (1, "") if edge.outcome == REWARD else (100, "%")
    return f"{_rounded(scale * edge.effect, 2):+,g}{unit}"


def _rounded(value: float, digits: int) -> float:
    """To format again, since 120 to two digits would be written 1.2e+02."""
    return float(f"{value:.{digits}g}")


def sentence(edge: Edge) -> str:
    where = "Anywhere" if edge.context == ON_SCREEN else f"When {edge.context}"
    often = f"{_rounded(100 * abs(edge.effect), 2):g} more times in 100"
    if edge.outcome == REWARD:
        result = f"earns {_rounded(edge.effect, 3):,g} more reward"
    elif edge.outcome == ON_SCREEN:
        result = f"keeps the agent on screen {often}"
    else:
        result = f"makes {edge.outcome} {'true' if edge.effect > 0 else 'false'} {often}"
    return f"{where}, {contrast(edge.action)} {result} ({edge.trials:,} trials)."
