"""Mistakes that no single answer shows: keeping state, and misspelling a kind."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rq_agent.perception.scene import HEADINGS
from rq_agent.relations import Status, Thing, World
from rq_agent.relations.purity import CURE, answered_twice, two_answers
from rq_agent.relations.relation import Relation
from rq_agent.support.errors import unknown
from rq_benchmark.validation.findings import Finding, about
from rq_benchmark.validation.search import NOT_THINGS


def state(relation: Relation, views: list[Any]) -> Iterator[Finding]:
    before = {name: repr(value) for name, value in _surroundings(relation).items()}
    if view := answered_twice(relation, views):
        yield about(relation, "error", "state", f"it {two_answers(view)}")
        return
    for name, value in _surroundings(relation).items():
        if before.get(name) != repr(value):
            message = f"it changes {name}, though its answers held steady here. {CURE}"
            yield about(relation, "warning", "state", message)


def spelling(relation: Relation, views: list[Any], kinds: Sequence[str]) -> Iterator[Finding]:
    compared: dict[str, list[object]] = {"kind": [], "heading": []}
    for view in views[:500]:
        relation(_spying(view, compared))
    constants = inspect.unwrap(relation.function).__code__.co_consts
    for value in (*_surroundings(relation).values(), *constants):
        # A set or a dict hashes a kind, and so never compares it with a misspelt one.
        if isinstance(value, set | frozenset | dict) and any(kind in value for kind in kinds):
            compared["kind"] += (word for word in value if isinstance(word, str))
    for field, known in ("kind", kinds), ("heading", HEADINGS):
        for word in sorted({str(word) for word in compared[field]} - set(known)):
            if field == "kind" and word in NOT_THINGS:
                message = f"no Thing has the kind {word!r}. Its kinds are {', '.join(kinds)}."
                yield about(relation, "warning", "spelling", message)
            else:
                own = " List a kind of your own detector in needs." * (field == "kind")
                yield about(relation, "error", "spelling", f"{unknown(field, word, known)}{own}")


def _surroundings(relation: Relation) -> dict[str, object]:
    function = inspect.unwrap(relation.function)
    used = inspect.getclosurevars(function)
    defaults = {"a default argument": function.__defaults__, "its attributes": vars(function)}
    return {**used.globals, **used.nonlocals, **defaults}


class _Spy(str):
    """Notes what it is compared with."""

    compared: list[object]

    def __eq__(self, other: object) -> bool:
        self.compared.append(other)
        return str(self) == str(other) if isinstance(other, str) else False

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def _spying(view: Any, compared: dict[str, list[object]]) -> Any:
    if isinstance(view, World):
        things = tuple(_spying(thing, compared) for thing in view.things)
        return World(_spying(view.status, compared), view.walls, things)
    if not (field := {Thing: "kind", Status: "heading"}.get(type(view))):
        return view
    spy = _Spy(getattr(view, field))
    spy.compared = compared[field]
    return replace(view, **{field: spy})
