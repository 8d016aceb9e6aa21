"""Each check judges one view: it says what is wrong there, if anything."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rq_agent.relations import RelationSet, Status, Thing, World
from rq_agent.relations.laws import Bound, Claim
from rq_agent.relations.mirror import CURE, mirror_faults
from rq_agent.relations.probes import lazy_view
from rq_agent.relations.relation import NO_ATOM, Relation
from rq_agent.relations.views import views_in
from rq_agent.support.errors import InputError

# The fault, and the answers behind it, which tell the search where something changes.
type Judgement = tuple[str | None, Hashable]

# The most views that a check tries one by one: every offset of one kind of thing, or of three.
ONE_KIND, THREE_KINDS = 110_000, 320_000


@dataclass(frozen=True)
class Check:
    name: str
    subject: str
    place: str
    view: type
    judge: Callable[[Any], Judgement]
    cure: str = ""
    limit: int = ONE_KIND

    def __call__(self, view: Any) -> Judgement:
        try:
            return self.judge(view)
        except InputError as error:
            return str(error), None


def relations_in(relations: RelationSet) -> list[Relation]:
    """The set's own, and those that only its laws name."""
    named = (claim.relation for law in relations.laws for claim in law.claims + law.premises)
    return list({(r.function, r.arguments): r for r in (*relations.relations, *named)}.values())


def form_check(relation: Relation) -> Check:
    def judge(view: Any) -> Judgement:
        answer = relation(view)
        if relation.view is World and len(things := view.things) > 1:
            for order in things[::-1], things[1:] + things[:1]:
                if relation(replace(view, things=order)) != answer:
                    return _ORDER, answer
        return None, answer

    return Check("form", relation.name, relation.place, relation.view, judge)


_ORDER = (
    "its answer depends on the order of world.things, which has none. "
    "Use any or all, or sort by a key that leaves no ties"
)


def law_checks(relations: RelationSet) -> Iterator[Check]:
    for relation, fault in mirror_faults(relations).items():
        judge = partial(_mirror, relation, fault)
        yield Check("mirror", relation.name, relation.place, relation.view, judge, CURE)
    for bound in relations.laws:
        kind, subject = bound.law.kind, str(bound.law)
        if kind == "translation":
            for name, relation, _ in bound.claims:
                cure = "Use dx and dy, not x and y."
                judge = partial(_translation, relation)
                yield Check(kind, name, relation.place, relation.view, judge, cure, limit=40_000)
            continue
        views = {claim.relation.view for claim in bound.claims + bound.premises}
        view = views.pop() if len(views) == 1 else World
        judge = partial(_exclusive if kind == "exclusive" else _covering, bound, view)
        yield Check(kind, subject, bound.law.place, view, judge, limit=THREE_KINDS)


def _mirror(relation: Relation, fault: Callable[[Any, int], str | None], view: Any) -> Judgement:
    answer = relation(view)
    return fault(view, answer), answer


def _translation(relation: Relation, view: Any) -> Judgement:
    answer = relation(view)
    for axis, way in ("x", "right"), ("y", "down"):
        if relation(_moved(relation.view, view, axis)) != answer:
            return f"its answer changes when the whole scene moves one pixel {way}", answer
    return None, answer


def _moved(view: type, original: Any, axis: str) -> Any:
    if view is World:
        things = tuple(_moved(Thing, thing, axis) for thing in original.things)
        return replace(original, status=_moved(Status, original.status, axis), things=things)
    return lazy_view(
        view, lambda f: getattr(original, f) + 1 if f == axis else getattr(original, f)
    )


def _exclusive(bound: Bound, view: type, seen: Any) -> Judgement:
    true = _true(bound.claims, view, seen)
    return f"{' and '.join(true)} hold together" if len(true) > 1 else None, true


def _covering(bound: Bound, view: type, seen: Any) -> Judgement:
    premises = _true(bound.premises, view, seen)
    if bound.premises and not premises:
        return None, None
    if true := _true(bound.claims, view, seen):
        return None, true
    names = ", ".join(claim.name for claim in bound.claims)
    lack = f"none of {names} holds" if len(bound.claims) > 1 else f"{names} does not hold"
    return f"{premises[0]} holds, but {lack}" if premises else lack, NO_ATOM


def _true(claims: list[Claim], view: type, seen: Any) -> tuple[str, ...]:
    """In a law that mixes views, a relation about a thing holds if it does of any thing."""
    if view is not World:
        return tuple([name for name, relation, atoms in claims if relation(seen) in atoms])
    return tuple(
        name
        for name, relation, atoms in claims
        if any(relation(part) in atoms for part in views_in(seen, relation.view))
    )
