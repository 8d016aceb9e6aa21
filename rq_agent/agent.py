"""What an agent is given, and what it must offer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from rq_agent.errors import InputError, choose, spelled
from rq_agent.relations.grounding import Atoms
from rq_agent.relations.relation_set import RelationSet

type Arrays = Mapping[str, NDArray[Any]]


class Observation(NamedTuple):
    """All that an agent sees. Nothing in it says which game this is."""

    atoms: Atoms  # the true ones, as ascending indices into the relation set's `atoms`
    present: bool = True  # the agent is on screen; if not, no atom is true
    last: bool = False  # the episode ends here, by game over or by the frame cap
    terminal: bool = False  # by game over: there is no future to bootstrap from


class Parameter(NamedTuple):
    default: float
    lowest: float = 0
    highest: float = 1


def parameter_values(
    declared: Mapping[str, Parameter], given: Mapping[str, float]
) -> dict[str, float]:
    given = {spelled(name, declared): value for name, value in given.items()}
    for name, value in given.items():
        _, lowest, highest = choose("parameter", name, declared)
        if not lowest <= value <= highest:
            raise InputError(f"{name} is {value:g}. Choose from {lowest:g} to {highest:g}.")
    return {name: float(given.get(name, each.default)) for name, each in declared.items()}


@dataclass(frozen=True)
class Setup:
    """The one argument of an agent's class."""

    relations: RelationSet
    rng: Random  # the only randomness that an agent may use; the run reseeds it each episode
    parameters: Mapping[str, float] = field(default_factory=dict)
    decisions: int | None = None  # the budget, if it is given in frames
    frozen: bool = False  # act greedily: `learn` will not be called


class Player(Protocol):
    def act(self, observation: Observation) -> int:
        """An index into ACTIONS, in the relation set's frame."""


class Agent(Player, Protocol):
    """Its arrays are live: saving reads them, and loading writes into them.

    Its class may also declare `relations` and `reward` (its defaults, by name), `parameters`, and
    `by_relation`: the policy's arrays that have a row for each atom or r-state.
    """

    @property
    def policy(self) -> Arrays:
        """What it has learned: all that frozen play and transfer need."""

    @property
    def memory(self) -> Arrays:
        """Whatever else it carries from one episode to the next."""

    def learn(self, action: int, reward: float, after: Observation) -> None:
        """The outcome of the latest `act`."""
