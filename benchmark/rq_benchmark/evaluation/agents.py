"""Agents by name, and the policies that they start from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from rq_agent.agent import Agent, Arrays, Setup, declared
from rq_agent.env.rewards import REWARDS
from rq_agent.learners import LEARNERS
from rq_agent.perception.detectors import detector_file
from rq_agent.policy import Policy, copy_into
from rq_agent.relations import RELATION_SETS
from rq_agent.support.errors import InputError, spelled
from rq_agent.support.references import blame, resolve
from rq_baselines.controls import CONTROLS, RandomPlay
from rq_benchmark.evaluation.own_agents import Checked, check_class
from rq_benchmark.records.settings import Settings

AGENTS = LEARNERS | CONTROLS
_SAFE = {*AGENTS, *RELATION_SETS, *REWARDS, RandomPlay.relations, "fast"}


def agent_class(name: str) -> type:
    found = resolve("agent", name, AGENTS)
    if not isinstance(found, type):
        raise InputError(f"{name} is no class. Name a class with the methods act and learn.")
    check_class(found)
    return found


def make_agent(name: str, setup: Setup) -> Agent:
    with blaming(name):
        found = agent_class(name)
        agent: Agent = found(setup) if name in AGENTS else Checked(found, setup)
    return agent


def frozen_agent(name: str, setup: Setup, policy: Arrays, source: str = "The agent") -> Agent:
    """A new agent that holds a copy of `policy`, and acts greedily on it."""
    if name in LEARNERS and setup.parameters.keys() - declared(agent_class(name)).parameters.keys():
        raise InputError(f"{source} is no policy of {name}. Use the agent that made it.")
    frozen = make_agent(name, replace(setup, frozen=True))
    copy_into(frozen.policy, policy, source)
    return frozen


@contextmanager
def blaming(*references: str) -> Iterator[None]:
    """An exception while a user's own code is in play is reported with their file and line."""
    try:
        yield
    except InputError, OSError:
        raise
    except Exception as error:
        theirs = [name for name in references if name not in _SAFE]
        if not theirs:
            raise
        raise blame(error, f"running {' and '.join(theirs)}") from error


def own_code(settings: Settings) -> dict[str, str]:
    """The parts that are a user's own code, and their references."""
    names = {part: getattr(settings, part) for part in ("agent", "relations", "detector", "reward")}
    return {part: name for part, name in names.items() if _is_code(part, name)}


def _is_code(part: str, name: str) -> bool:
    return name not in _SAFE and not (part == "detector" and detector_file(name))


def named_by(policy: Policy, part: str, given: str | None) -> str:
    """The agent, relations or detector to use with a policy.

    A file never decides what code is run: unless the part is built in, the user must name it.
    """
    name: str = getattr(policy.origin, part)
    if given is None and _is_code(part, name):
        raise InputError(
            f"{policy.name} was trained with the {part} {name}, and loading a policy runs no "
            f"code. If you trust that code, pass it as --{part}."
        )
    return spelled(given or name, _SAFE)
