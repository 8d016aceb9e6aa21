"""A reading of the paper: the numbers that its relations and its reward leave open."""

from collections.abc import Callable
from functools import partial

from rq_agent.agent import Parameter, parameter_values
from rq_agent.env.choices import Choices
from rq_agent.env.own_reward import OwnReward
from rq_agent.env.rewards import REWARDS, Reading, Reward
from rq_agent.relations import RelationSet, load_relations
from rq_agent.relations.paper import TUNED, Distances, paper_relations
from rq_agent.support.errors import InputError
from rq_agent.support.references import resolve

_PAPER_SETS = {  # each one's distances, and whether it splits close from far
    "paper": (Distances(), False),
    "paper-split": (Distances(), True),
    "paper-tuned": (TUNED, False),
}


def complete_reading(choices: Choices) -> dict[str, float]:
    """Every number that these relations and this reward take, given or by default."""
    taken = {}
    if choices.relations in _PAPER_SETS:
        distances, split = _PAPER_SETS[choices.relations]
        names = Distances._fields[not split :]  # only a split set tells close from far
        taken = {name: Parameter(getattr(distances, name), 0, 300) for name in names}
    taken |= REWARDS.get(choices.reward or "score", Reward).reading
    try:
        return parameter_values(taken, choices.reading)
    except InputError as error:
        parts = f"the relations {choices.relations} and the reward {choices.reward or 'score'}"
        raise InputError(f"In the reading of {parts}: {error}") from error


def of_relations(reading: Reading) -> dict[str, float]:
    """The part of a reading that a policy's relations rest on."""
    return {name: value for name, value in reading.items() if name in Distances._fields}


def relations_in(name: str, reading: Reading) -> RelationSet:
    if name not in _PAPER_SETS:
        return load_relations(name)
    distances, split = _PAPER_SETS[name]
    return paper_relations(distances._replace(**of_relations(reading)), split)


def reward_maker(name: str, reading: Reading) -> Callable[[], Reward]:
    if name in REWARDS:
        return partial(REWARDS[name], reading)
    function = resolve("reward", name, dict.fromkeys(REWARDS, ""))
    OwnReward(name, function)  # to refuse a wrong one now
    return partial(OwnReward, name, function)
