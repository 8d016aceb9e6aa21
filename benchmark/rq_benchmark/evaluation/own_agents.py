"""Checks on a user's agent class. Each names the line to mend."""

import inspect
from annotationlib import Format
from collections.abc import Mapping
from typing import Any

import numpy as np

from rq_agent.actions import ACTIONS
from rq_agent.agent import Arrays, Observation, Parameter, Setup, declared
from rq_agent.support.errors import InputError

_ARGUMENTS = {"act": ["observation"], "learn": ["action", "reward", "after"]}
_PARTS = ("policy", "memory")


def check_class(agent: type) -> None:
    for method, arguments in _ARGUMENTS.items():
        if not callable(getattr(agent, method, None)):
            signature = ", ".join(["self", *arguments])
            raise _mistake(agent, None, f"has no {method}. Add def {method}({signature}).")
    given = declared(agent).parameters
    if not isinstance(given, Mapping) or not all(isinstance(p, Parameter) for p in given.values()):
        raise _mistake(agent, None, 'must declare parameters like {"alpha": Parameter(0.1)}.')
    for default in ("relations", "reward"):
        if not isinstance(getattr(agent, default, ""), str):
            raise _mistake(agent, None, f"must give its {default} by name, as --{default} does.")
    _check_call(agent, "__init__", agent, ["setup"])


class Checked:
    """A user's agent, watched for the mistakes that would raise far away, or not at all."""

    def __init__(self, agent_class: type, setup: Setup) -> None:
        self._class, self._agent = agent_class, agent_class(setup)
        self.by_relation = getattr(self._agent, "by_relation", ())
        for method, arguments in _ARGUMENTS.items():
            _check_call(agent_class, method, getattr(self._agent, method), arguments)
        for part in _PARTS:
            self._check_arrays(part)
        if not all(name in self.policy for name in self.by_relation):
            advice = f"must list keys of its policy in by_relation, like {tuple(self.policy)[:1]}."
            raise _mistake(agent_class, None, advice)
        rows = len(setup.relations.atoms)
        for name in self.by_relation:
            if self.policy[name].shape[:1] != (rows,):
                advice = f"lists {name!r} in by_relation, so it needs {rows} rows: one an atom."
                raise _mistake(agent_class, "__init__", advice)
        self._aliases = [
            (attribute, part, key)
            for attribute, value in getattr(self._agent, "__dict__", {}).items()
            for part in _PARTS
            for key, array in getattr(self, part).items()
            if value is array
        ]

    @property
    def policy(self) -> Arrays:
        policy: Arrays = self._agent.policy
        return policy

    @property
    def memory(self) -> Arrays:
        memory: Arrays = self._agent.memory
        return memory

    def act(self, observation: Observation) -> int:
        action = self._agent.act(observation)
        if not isinstance(action, int | np.integer) or not 0 <= action < len(ACTIONS):
            raise _mistake(self._class, "act", f"chose {action!r}. Return an int from 0 to 17.")
        return int(action)

    def learn(self, action: int, reward: float, after: Observation) -> None:
        self._agent.learn(action, reward, after)
        for attribute, part, key in self._aliases:
            if getattr(self._agent, attribute) is not getattr(self._agent, part)[key]:
                raise _mistake(
                    self._class,
                    "learn",
                    f"replaced self.{attribute}, so {part}[{key!r}] would be saved stale. "
                    f"Write into it: self.{attribute}[...] = new.",
                )

    def _check_arrays(self, part: str) -> None:
        if not hasattr(self._class, part) and not hasattr(self._agent, part):
            advice = f"has no {part}. Set self.{part} to a dict of numpy arrays, or to {{}}."
            raise _mistake(self._class, "__init__", advice)
        arrays = getattr(self._agent, part)
        if not isinstance(arrays, Mapping) or not all(
            isinstance(array, np.ndarray) and array.dtype.kind in "biuf"
            for array in arrays.values()
        ):
            advice = f"needs its {part} to be a dict of numpy arrays of numbers."
            raise _mistake(self._class, "__init__", advice)
        for key, again in getattr(self._agent, part).items():
            if again.size and not np.may_share_memory(again, arrays[key]):
                advice = f"gives a copy as {part}[{key!r}]. Give the array that it uses."
                raise _mistake(self._class, part, advice)


def _check_call(agent: type, method: str, function: Any, arguments: list[str]) -> None:
    try:
        inspect.signature(function, annotation_format=Format.STRING).bind(*arguments)
    except TypeError:
        advice = f"has the wrong arguments. Write def {method}(self, {', '.join(arguments)})."
        raise _mistake(agent, method, advice) from None


def _mistake(agent: type, method: str | None, message: str) -> InputError:
    member = getattr(agent, method or "", None)
    function = getattr(member, "fget", member)
    source = function if inspect.isfunction(function) else agent
    try:
        place = f"{inspect.getfile(source)}:{inspect.getsourcelines(source)[1]}: "
    except OSError, TypeError:  # a class from a notebook, or a generated method
        place = ""
    return InputError(f"{place}{agent.__name__} {message}")
