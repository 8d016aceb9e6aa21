"""Laws that an author declares about relations, for `rqbench validate` to try to break.

A term is a function, which need not be in the set, or the name of one of the set's atoms.
"""

import sys
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from rq_agent.relations.relation import Definition, Relation, relations_of
from rq_agent.support.errors import InputError, choose

type Term = Definition | str


class Law(NamedTuple):
    kind: Literal["exclusive", "covering", "implies", "translation"]
    terms: tuple[Term, ...]
    place: str  # the file and line that declare it
    premise: Term | None = None

    def __str__(self) -> str:
        names = [getattr(term, "__name__", repr(term)) for term in self.terms]
        premise = getattr(self.premise, "__name__", repr(self.premise))
        if self.kind == "implies":
            names.insert(0, premise)
        elif self.premise:
            names.append(f"within={premise}")
        return f"{self.kind}({', '.join(names)})"


def exclusive(*terms: Term) -> Law:
    """At most one of them holds."""
    return Law("exclusive", terms, _caller())


def covering(*terms: Term, within: Term | None = None) -> Law:
    """At least one of them holds: everywhere, or wherever `within` does."""
    return Law("covering", terms, _caller(), within)


def implies(premise: Term, conclusion: Term) -> Law:
    """Wherever the first holds, so does the second."""
    return Law("implies", (conclusion,), _caller(), premise)


def translation(*terms: Term) -> Law:
    """Moving the whole scene across the screen changes none of their answers."""
    return Law("translation", terms, _caller())


def _caller() -> str:
    frame = sys._getframe(2)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


class Claim(NamedTuple):
    """That a relation makes one of these atoms true."""

    name: str
    relation: Relation
    atoms: range


def claims(terms: Iterable[Term], relations: Sequence[Relation]) -> list[Claim]:
    """What terms say, in a set of these relations. `for_each` makes a claim for each value."""
    found = []
    for term in terms:
        if isinstance(term, str):
            named = {
                atom: Claim(atom, relation, range(i, i + 1))
                for relation in relations
                for i, atom in enumerate(relation.atoms)
            }
            found.append(choose("atom", term, named | {r.name: _whole(r) for r in relations}))
        elif getattr(term, "__name__", "") == "<lambda>":
            raise InputError("A law cannot name a lambda. Write it as a def, like a relation.")
        else:
            in_set = [relation for relation in relations if relation.function is term]
            found += map(_whole, in_set or relations_of(term))
    return found


def _whole(relation: Relation) -> Claim:
    return Claim(relation.name, relation, range(len(relation.atoms)))


class Bound(NamedTuple):
    """A law with its terms looked up."""

    law: Law
    claims: list[Claim]
    premises: list[Claim]


def bind(law: Law, relations: Sequence[Relation]) -> Bound:
    if not isinstance(law, Law):
        raise InputError("laws takes a list of laws, as in laws=[exclusive(near, far)].")
    found = claims(law.terms, relations)
    if len(found) < (2 if law.kind == "exclusive" else 1):
        raise InputError(f"The law {law} says nothing. Name the relations that it is about.")
    return Bound(law, found, claims([law.premise] if law.premise else [], relations))
