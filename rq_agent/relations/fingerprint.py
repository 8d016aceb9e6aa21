"""What each relation answers, so that a policy notices a changed definition but not its layout."""

from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from itertools import islice

from rq_agent.relations.outline import outline
from rq_agent.relations.probes import Values, ask, domains, explore, far_views, fixed_views
from rq_agent.relations.purity import check_pure
from rq_agent.relations.relation import NO_ATOM, Relation
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import World

_BASES = 8
_FEW = 500
_SEARCH = 20_000  # views tried for a relation that is true of no fixed one


@cache
def fingerprints(relations: RelationSet) -> dict[str, str]:
    check_pure(relations)
    return {
        each.name: _usual_fingerprint(each) + ("" if each.is_built_in else _far_fingerprint(each))
        for each in relations.relations
    }


def alike(one: str, other: str) -> bool:
    """Built-in relations, and all in policies of rqbench 0.1.0, have only the usual half."""
    return one.startswith(other) or other.startswith(one)


def _usual_fingerprint(relation: Relation) -> str:
    views = fixed_views(relation.view)
    answers = [relation(view) for view in views]
    true_of = [view for view, answer in zip(views, answers, strict=True) if answer != NO_ATOM]
    edges: list[object] = []
    if relation.view is not World:
        bases = [vars(view) for view in true_of[:_BASES]] or _rare_case(relation, usual=True)
        edges += (line for base in bases for line in _lines(relation, base, usual=True))
    # Fixed views say too little about a whole scene or an unusual kind. There, the text counts too.
    text = [] if edges else list(outline(relation.function))
    return _digest(answers, edges, text)


def _far_fingerprint(relation: Relation) -> str:
    """Beyond the usual ranges, with lines for each kind of thing that it is true of."""
    views = far_views(relation.view)
    answers = [relation(view) for view in views]
    if relation.view is World:
        return _digest(answers)
    # A far view that it tells from its fixed twin lies beyond some threshold.
    twins = zip(views, answers, fixed_views(relation.view), strict=False)
    told = (view for view, answer, twin in twins if answer not in (NO_ATOM, relation(twin)))
    true_of = (view for view in fixed_views(relation.view)[:_FEW] if relation(view) != NO_ATOM)
    by_kind = {getattr(view, "kind", None): view for view in true_of}
    bases = [vars(view) for view in (*islice(told, 2), *by_kind.values())]
    bases = bases or _rare_case(relation, usual=False)
    return _digest(answers, [list(_lines(relation, base, usual=False)) for base in bases])


def _rare_case(relation: Relation, usual: bool) -> list[Values]:
    view = relation.view
    starts = (vars(each) for each in fixed_views(view)[:_FEW])
    tried = islice(explore(relation, view, starts, domains(view, usual), 4), _SEARCH)
    return list(islice((values for values, answer in tried if answer != NO_ATOM), 1))


def _lines(relation: Relation, base: Values, usual: bool) -> Iterator[object]:
    """The answers as each field varies alone, which cross every threshold round `base`."""
    view = relation.view
    for field in sorted(ask(relation, view, base)[1]):
        values = domains(view, usual)[field]
        line = [ask(relation, view, base | {field: value})[0] for value in values]
        if len(set(line)) > 1:
            yield field, line


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
