"""A short, open-loop piece of learning: what the agent chooses never changes what it meets."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rq_agent.actions import ACTIONS, JOYSTICK
from rq_agent.agent import Observation, Setup, declared
from rq_agent.learners.rq_causal import RQCausal
from rq_agent.relations import RelationSet, Thing, Walls, for_each
from rq_agent.support.seeds import draws
from rq_benchmark.evaluation.agents import agent_class, frozen_agent, make_agent
from rq_benchmark.regression.pins import Close, Pin, Pins, digest, sketch

type Pay = Callable[[Observation, int], float]

_DECISIONS = 640
_EPISODE = 50
# Another processor adds float32 in another order, and a near tie may then fall the other way.
_FLOAT32_SHARE = 0.01
_CHOICES_THAT_MAY_FLIP = 4
# As when the pins were made. A record holds its parameters, so a new default is no new version.
_FIRST_DEFAULTS = {"rq": {"alpha": 0.1}}
_SIDES = ("left", "right", "up", "down")


# These only give the atoms names, so that no change to a real relation reaches this stage.
@for_each(_SIDES)
def thing(view: Thing, side: str) -> bool:
    return False


@for_each(_SIDES)
def wall(view: Walls, side: str) -> bool:
    return False


_RELATIONS = RelationSet(thing, wall, mirror=[("left", "right")])


def matching(seen: Observation, action: int) -> float:
    return 10.0 * int(np.sum(seen.atoms % 6 == action % 6))


def firing(seen: Observation, action: int) -> float:
    """Plain enough for a causal model to find edges within the lesson."""
    return 10.0 * JOYSTICK[action][2] + (0 in seen.atoms)


def teach(name: str, pay: Pay = matching) -> Pins:
    """How a learner's policy moves in the lesson, and what it chooses in it and after it."""
    rng = Random(0)
    agent = make_agent(name, Setup(_RELATIONS, rng, _FIRST_DEFAULTS.get(name, {}), _DECISIONS))
    before = {part: array.copy() for part, array in agent.policy.items()}
    chosen = []
    for number, (seen, action, reward, after) in enumerate(_transitions(pay)):
        rng.seed(number)  # so that one flipped choice shifts no later draw
        chosen.append(agent.act(seen))
        agent.learn(action, reward, after)
    if all(np.array_equal(array, before[part]) for part, array in agent.policy.items()):
        raise RuntimeError(f"{name} learned nothing in {_DECISIONS} decisions: lengthen the lesson")

    frozen = frozen_agent(name, Setup(_RELATIONS, rng), agent.policy)
    needs = declared(agent_class(name))
    pins: Pins = {
        "defaults": digest([needs.parameters, needs.relations, needs.reward]),
        "choices": _counts(chosen),
        "frozen choices": _counts([frozen.act(seen) for seen, *_ in _transitions(pay)]),
        **{part: _movement(array - before[part]) for part, array in agent.policy.items()},
    }
    if isinstance(agent, RQCausal):
        pins["evidence"] = sketch(agent.model.log_e_values())
        pins["advantages"] = sketch(agent.model.advantages(agent.foresight))
    return pins


def _transitions(pay: Pay) -> Iterator[tuple[Observation, int, float, Observation]]:
    """Episodes that end by game over and by the frame cap in turn, with deaths in them."""
    true = draws("atoms", (_DECISIONS + 1) * len(_RELATIONS.atoms), 3).reshape(_DECISIONS + 1, -1)
    present = draws("present", _DECISIONS + 1, 30) > 0
    states = [
        Observation(np.flatnonzero((row == 0) & there).astype(np.int32), bool(there))
        for row, there in zip(true, present, strict=True)
    ]
    for number, action in enumerate(draws("actions", _DECISIONS, len(ACTIONS)).tolist()):
        seen, end = states[number], number + 1
        after = states[end]._replace(last=end % _EPISODE == 0, terminal=end % (2 * _EPISODE) == 0)
        yield seen, action, pay(seen, action), after


def _movement(change: NDArray[Any]) -> Pin:
    if change.dtype.kind != "f":
        return digest(change)
    return sketch(change, _FLOAT32_SHARE) if change.dtype == np.float32 else sketch(change)


def _counts(actions: list[int]) -> Close:
    counts = np.bincount(actions, minlength=len(ACTIONS))
    return Close([float(count) for count in counts], _CHOICES_THAT_MAY_FLIP)
