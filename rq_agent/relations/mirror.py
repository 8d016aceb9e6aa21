"""The screen flipped left to right, and whether a set's mirror words tell the truth about it."""

from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate, islice
from typing import Any

from rq_agent.perception.scene import WIDTH
from rq_agent.relations.probes import domains, explore, far_views, fixed_views, lazy_view
from rq_agent.relations.relation import NO_ATOM, Relation
from rq_agent.relations.relation_set import NO_MIRROR, RelationSet
from rq_agent.relations.views import FIELDS, Status, Thing, Walls, World, spell
from rq_agent.support.errors import InputError

CURE = (
    "Make the two sides alike, or give a one-sided relation a twin whose name differs by a pair "
    f"of mirror words, or {NO_MIRROR}."
)

_SIDES = {"left": "right", "right": "left"}
_OPPOSITE = {
    field: "_".join(_SIDES.get(word, word) for word in field.split("_")) for field in FIELDS[Walls]
}
_FIXED, _EXPLORED = 3_000, 20_000  # views tried
_RARE = 100


def mirrored(view: type, original: Any) -> Any:
    """What is seen once the screen is flipped. It is the same in either frame."""
    if view is World:
        things = tuple(mirrored(Thing, thing) for thing in original.things)
        return World(mirrored(Status, original.status), mirrored(Walls, original.walls), things)
    return lazy_view(view, partial(_flipped, original))


def _flipped(original: Any, field: str) -> Any:
    value = getattr(original, _OPPOSITE.get(field, field))
    if field.endswith(("dx", "vx")):
        return -value
    if field == "heading":
        return _SIDES.get(value, value)
    return WIDTH - value if field == "x" else value


def mirror_faults(relations: RelationSet) -> dict[Relation, Callable[[Any, int], str | None]]:
    """For each relation, what is wrong with its image, given a view and its own answer there."""
    if not (images := relations.mirrored):
        return {}
    owners = [(each, atom) for each in relations.relations for atom in range(len(each.atoms))]
    firsts = accumulate((len(each.atoms) for each in relations.relations), initial=0)

    def fault(relation: Relation, first: int, view: Any, answer: int) -> str | None:
        if answer == NO_ATOM:  # the twin's own check covers this direction
            return None
        twin, image = owners[images[first + answer]]
        if twin.view is relation.view and twin(mirrored(twin.view, view)) == image:
            return None
        return f"{relation.atoms[answer]} holds, but in the mirror {twin.atoms[image]} does not"

    pairs = zip(relations.relations, firsts, strict=False)
    return {relation: partial(fault, relation, first) for relation, first in pairs}


@cache
def check_mirror(relations: RelationSet) -> None:
    """Refuse a set whose mirrored replay would be false. `rqbench validate` searches harder."""
    for relation, fault in mirror_faults(relations).items():
        for view in _true_of(relation):
            if problem := fault(view, relation(view)):
                raise InputError(
                    f"{relation.place}: the declared mirror is false for {relation.name}: "
                    f"for {spell(view)}, {problem}. {CURE}"
                )


def _true_of(relation: Relation) -> list[Any]:
    """Fixed views of which it is true and, if they are few, more that lie round them."""
    view, fixed = relation.view, fixed_views(relation.view)[:_FIXED]
    found = [each for each in (*fixed, *far_views(view)[:_FIXED]) if relation(each) != NO_ATOM]
    if len(found) >= _RARE or view is World:
        return found
    for usual in True, False:  # the shorter lines reach deeper into a narrow conjunction
        tried = explore(relation, view, map(vars, fixed), domains(view, usual), 4)
        found += (view(**each) for each, answer in islice(tried, _EXPLORED) if answer != NO_ATOM)
    return found
