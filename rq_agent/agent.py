"""What an agent is given, and what it must offer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from rq_agent.relations.grounding import Atoms
from rq_agent.relations.relation_set import RelationSet
from rq_agent.support.errors import InputError, choose, spelled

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
    transfer: bool = False  # a source's policy will be written into its arrays before it acts


class Player(Protocol):
    def act(self, observation: Observation) -> int:
        """An index into ACTIONS, in the relation set's frame."""


class Agent(Player, Protocol):
    """Its arrays are live: saving reads them, and loading writes into them.

    Its class may also set any field of `Declared`. A built-in one may have `statistics()`, which
    gives fields of the run's record.
    """

    @property
    def policy(self) -> Arrays:
        """What it has learned: all that frozen play and transfer need."""

    @property
    def memory(self) -> Arrays:
        """Whatever else it carries from one episode to the next."""

    def learn(self, action: int, reward: float, after: Observation) -> None:
        """The outcome of the latest `act`."""


class Declared(NamedTuple):
    """What an agent's class says that it needs."""

    relations: str = "paper"  # its defaults, by name
    reward: str = "score"
    parameters: Mapping[str, Parameter] = {}
    by_relation: tuple[str, ...] = ()  # the policy's arrays that have a row an atom or r-state
    parts: Mapping[str, tuple[str, ...]] = {}  # groups of those arrays that can transfer alone
    portable: bool = False  # it learns the very same on any kind of processor

    def arrays_in(self, part: str) -> tuple[str, ...]:
        if not self.parts:
            raise InputError(
                f"This agent's policy has no parts, so no {part!r}. "
                "Transfer it whole, or use the agent rq-causal."
            )
        return choose("part", spelled(part, self.parts), self.parts)


def declared(agent: type) -> Declared:
    return Declared(**{key: getattr(agent, key) for key in Declared._fields if hasattr(agent, key)})
