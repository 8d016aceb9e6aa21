"""What each relation answers, so that a policy notices a changed definition but not its layout."""

from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from itertools import islice

from rq_agent.relations.outline import outline
from rq_agent.relations.probes import Question, Values, ask, domains, explore, fixed_views
from rq_agent.relations.relation import NO_ATOM, Relation
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import World

_BASES = 8
_SEARCH = 20_000  # views tried for a relation that is true of no fixed one


@cache
def fingerprints(relations: RelationSet) -> dict[str, str]:
    return {relation.name: _fingerprint(relation) for relation in relations.relations}


def _fingerprint(relation: Relation) -> str:
    views = fixed_views(relation.view)
    answers = [relation(view) for view in views]
    true_of = [view for view, answer in zip(views, answers, strict=True) if answer != NO_ATOM]
    edges: list[object] = []
    if relation.view is not World:
        bases = [vars(view) for view in true_of[:_BASES]] or _rare_case(relation)
        edges += (line for base in bases for line in _lines(relation, relation.view, base))
    # Fixed views say too little about a whole scene or an unusual kind. There, the text counts too.
    text = [] if edges else list(outline(relation.function))
    return sha256(repr((answers, edges, text)).encode()).hexdigest()[:16]


def _rare_case(relation: Relation) -> list[Values]:
    starts = (vars(view) for view in fixed_views(relation.view)[:500])
    tried = islice(explore(relation, relation.view, starts, domains(relation.view), 4), _SEARCH)
    return list(islice((values for values, answer in tried if answer != NO_ATOM), 1))


def _lines(question: Question, view: type, base: Values) -> Iterator[object]:
    """The answers as each field varies alone, which cross every threshold round `base`."""
    for field in sorted(ask(question, view, base)[1]):
        line = [ask(question, view, base | {field: value})[0] for value in domains(view)[field]]
        if len(set(line)) > 1:
            yield field, line
