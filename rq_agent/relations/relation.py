"""A relation is a pure function of one view. An atom is one statement that it can make true."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Hashable, Iterable
from itertools import product
from math import prod
from typing import Any

import numpy as np

from rq_agent.relations.views import Status, Thing, View, Walls, World
from rq_agent.support.errors import InputError
from rq_agent.support.references import blame

type Definition = Callable[..., Any]

MAX_ATOMS = 20_000
NO_ATOM = -1
_BOOLS = (bool, np.bool_)
_VIEWS = {view.__name__: view for view in (Thing, Walls, Status, World)}


def one_of[F: Definition](*domains: Iterable[Hashable]) -> Callable[[F], F]:
    """Declare that a function returns one value from each domain, or None, in place of a bool."""
    return _marker("one_of", domains)


def for_each[F: Definition](*domains: Iterable[Hashable]) -> Callable[[F], F]:
    """Declare one relation for each combination of values, which follow the view as arguments."""
    return _marker("for_each", domains)


def _marker[F: Definition](name: str, domains: tuple[Iterable[Hashable], ...]) -> Callable[[F], F]:
    if not all(isinstance(d, Iterable) and not isinstance(d, str) for d in domains):
        raise InputError(f'@{name} takes lists of values, as in @{name}(["left", "right"]).')
    values = tuple(map(tuple, domains))
    if not 0 < prod(map(len, values)) <= MAX_ATOMS:
        raise InputError(f"@{name} needs between 1 and {MAX_ATOMS:,} combinations of values.")

    def mark(function: F) -> F:
        setattr(function, name, values)
        return function

    return mark


class Relation:
    """A definition with its `for_each` arguments filled in."""

    def __init__(self, function: Definition, arguments: tuple[Hashable, ...]) -> None:
        self.function, self.arguments = function, arguments
        self.name = _spell(function.__name__, arguments)
        self.is_built_in = (function.__module__ or "").startswith("rq_agent.")
        self.view = self._annotated_view()
        domains = getattr(function, "one_of", ())
        outcomes = list(product(*domains))
        self.atoms = tuple(_spell(function.__name__, arguments + values) for values in outcomes)
        self.is_boolean = not domains
        # False equals 0, so `test and number` would pass for a value.
        self._takes_bools = not domains or any(value is False for value in domains[0])
        self._atom_of: dict[Hashable, int] = {True: 0, False: NO_ATOM}
        if domains:
            keys = [values[0] if len(domains) == 1 else values for values in outcomes]
            self._atom_of = {None: NO_ATOM} | {key: atom for atom, key in enumerate(keys)}

    @property
    def place(self) -> str:
        code = inspect.unwrap(self.function).__code__
        return f"{code.co_filename}:{code.co_firstlineno}"

    def __call__(self, view: View) -> int:
        """Which of `atoms` holds of `view`, or NO_ATOM."""
        try:
            answer = self.function(view, *self.arguments)
        except Exception as error:
            raise blame(error, f"evaluating {self.name} on {view}") from error
        try:
            if self._takes_bools if isinstance(answer, _BOOLS) else not self.is_boolean:
                return self._atom_of[answer]
        except KeyError, TypeError:
            pass
        expected = "True or False" if self.is_boolean else "None or what its @one_of lists"
        raise InputError(
            f"{self.place}: {self.name} returned {answer!r} for {view}. Return {expected}."
        )

    def _annotated_view(self) -> type:
        signature = inspect.signature(self.function, annotation_format=Format.FORWARDREF)
        first = next(iter(signature.parameters.values()), None)
        view = annotated_view(first) if first else None
        if view is None:
            raise InputError(
                f"{self.place}: {self.name} does not say what it looks at. "
                "Annotate its first parameter as Thing, Walls, Status or World."
            )
        try:
            signature.bind(view, *self.arguments)
        except TypeError:
            raise InputError(
                f"{self.place}: {self.name} must take one view, then a value for each list of "
                "its @for_each. To see things, walls and the agent together, take a World."
            ) from None
        return view


def annotated_view(parameter: inspect.Parameter) -> type | None:
    """A name that is imported only for type checkers comes as a ForwardRef."""
    hint = parameter.annotation
    name = getattr(hint, "__forward_arg__", None) or getattr(hint, "__name__", str(hint))
    return _VIEWS.get(name.rpartition(".")[2])


def relations_of(function: Definition) -> list[Relation]:
    if not inspect.isfunction(inspect.unwrap(function)):
        raise InputError(f"{function!r} is no relation. Give a function, without calling it.")
    return [Relation(function, values) for values in product(*getattr(function, "for_each", ()))]


def _spell(name: str, values: tuple[Hashable, ...]) -> str:
    return f"{name}({', '.join(map(str, values))})" if values else name
