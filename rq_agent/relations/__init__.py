"""Relations: how to write them, and the built-in sets."""

from rq_agent.relations.bands import Bands, Levels
from rq_agent.relations.laws import covering, exclusive, implies, translation
from rq_agent.relations.paper import PAPER, PAPER_SPLIT
from rq_agent.relations.relation import for_each, one_of
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import Status, Thing, Walls, World
from rq_agent.support.errors import InputError
from rq_agent.support.references import resolve

__all__ = [
    "PAPER",
    "PAPER_SPLIT",
    "Bands",
    "Levels",
    "RelationSet",
    "Status",
    "Thing",
    "Walls",
    "World",
    "covering",
    "exclusive",
    "for_each",
    "implies",
    "load_relations",
    "one_of",
    "translation",
]

RELATION_SETS = {
    "paper": "rq_agent.relations.paper:PAPER",
    "paper-split": "rq_agent.relations.paper:PAPER_SPLIT",
    "paper-tuned": "rq_agent.relations.paper:PAPER_TUNED",
    "rich": "rq_agent.relations.rich:RICH",
}


def load_relations(name: str) -> RelationSet:
    relations = resolve("relation set", name, RELATION_SETS)
    if not isinstance(relations, RelationSet):
        raise InputError(f"{name} is no RelationSet. Wrap it: RelationSet(f) or PAPER.extend(f).")
    return relations
