"""A relation's answers are cached, so one that keeps state would be learned from wrongly."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from rq_agent.relations.probes import fixed_views
from rq_agent.relations.relation import Relation
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import View, spell
from rq_agent.relations.watchdog import patience
from rq_agent.support.errors import InputError

CURE = "Answers are cached, so compute them from the view alone: vx and vy give motion."

_VIEWS = 3_001  # odd, so that a counter with an even period is out of step on the way back


@cache
def check_pure(relations: RelationSet) -> None:
    """Before play. During it, the grounder keeps checking a sample of its cached answers."""
    for relation in relations.relations:
        view = None
        if not relation.is_built_in:
            with suppress(InputError), patience():  # raising is another fault, with its own message
                view = answered_twice(relation, fixed_views(relation.view)[:_VIEWS])
        if view:
            raise impure(relation, view)


def answered_twice(relation: Relation, views: Sequence[View]) -> View | None:
    """A view whose answer changes when the views come in the opposite order."""
    forward = [relation(view) for view in views]
    backward = [relation(view) for view in reversed(views)][::-1]
    answers = zip(views, forward, backward, strict=True)
    return next((view for view, first, second in answers if first != second), None)


def two_answers(view: View) -> str:
    return f"keeps state or is random: it gave two answers for {spell(view)}. {CURE}"


def impure(relation: Relation, view: View) -> InputError:
    return InputError(f"{relation.place}: {relation.name} {two_answers(view)}")
