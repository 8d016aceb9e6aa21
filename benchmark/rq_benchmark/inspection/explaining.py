"""Why a policy acts as it does: its rules, its causal model, or withholding relations."""

from collections import Counter
from collections.abc import Iterable
from random import Random

import numpy as np
from msgspec import Struct

from rq_agent.actions import ACTIONS
from rq_agent.agent import Observation
from rq_agent.learners.causal_graph import Edge, read_edges
from rq_agent.learners.causal_model import CausalModel
from rq_agent.learners.rq import RQ
from rq_agent.relations import RelationSet
from rq_agent.support.errors import InputError
from rq_benchmark.evaluation import Evaluator, Progress
from rq_benchmark.evaluation.agents import blaming

THIN = 100  # updates; after these, at the default α, the initial zero still weighs 5%
SAMPLE = 2_000  # decisions


class Rule(Struct, frozen=True):
    """An r-state that was updated. None means that no atom of that part is true."""

    thing: str | None
    other: str | None
    actions: list[str]  # several if they tie; the agent then draws one
    value: float
    lead: float  # over the next best action
    support: int  # updates of that action; of tied ones, the fewest
    visits: int  # updates of all actions
    tried: int  # actions updated at least once
    thin: bool


class Rules(Struct, frozen=True, tag_field="method", tag="rules"):
    r_states: int
    rules: list[Rule]  # the highest value first, which is how the agent chooses among them


def read_rules(table: RQ, relations: RelationSet) -> Rules:
    split = relations.thing_atoms
    things, others = [None, *relations.atoms[:split]], [None, *relations.atoms[split:]]
    rules = []
    for r_state in np.flatnonzero(table.visits.any(axis=1)):
        q, visits = table.q[r_state], table.visits[r_state]
        best = np.flatnonzero(q == q.max())
        support = int(visits[best].min())
        rule = Rule(
            thing=things[r_state // len(others)],
            other=others[r_state % len(others)],
            actions=[ACTIONS[action] for action in best],
            value=float(q.max()),
            lead=float(q.max() - np.sort(q)[-2]),
            support=support,
            visits=int(visits.sum()),
            tried=int(np.count_nonzero(visits)),
            thin=support < THIN,
        )
        rules.append(rule)
    return Rules(len(table.q), sorted(rules, key=lambda rule: -rule.value))


class Graph(Struct, frozen=True, tag_field="method", tag="causal"):
    trials: int
    edges: list[Edge]  # the best supported first


def read_graph(model: CausalModel, relations: RelationSet) -> Graph:
    return Graph(model.trials_in(model.on_screen), read_edges(model, relations))


class Effect(Struct, frozen=True):
    """Of withholding one atom, or all atoms of one relation. Counts are of sampled decisions."""

    name: str
    true: int
    changed: int


class Influence(Struct, frozen=True, tag_field="method", tag="withholding"):
    game: str
    protocol: str
    seed: int
    episodes: int
    decisions: int  # sampled
    unsteady: int  # of those, changed with nothing withheld, as if the agent kept a history
    relations: list[Effect]  # the most changes first
    atoms: list[Effect]


def measure_influence(frozen: Evaluator, episodes: int, progress: Progress = float) -> Influence:
    """Ask the agent again about moments of its own play, each time with something left out."""
    moments = _sample(frozen, episodes, progress)
    atoms = frozen.spec.relations.atoms
    owners = np.array(
        [r.function.__name__ for r in frozen.spec.relations.relations for _ in r.atoms]
    )
    by_relation, by_atom, unsteady = _Tally(owners.tolist()), _Tally(), 0

    def choice(observation: Observation, draw: int) -> int:
        frozen.rng.seed(draw)  # the same draws, so that chance is never taken for influence
        return frozen.player.act(observation)

    with blaming(frozen.agent):
        for draw, moment in enumerate(moments):
            chosen = choice(moment, draw)
            names = np.array([atoms[atom] for atom in moment.atoms])
            for tally, labels in (by_relation, owners[moment.atoms]), (by_atom, names):
                for label in dict.fromkeys(labels.tolist()):
                    without = moment._replace(atoms=moment.atoms[labels != label])
                    tally.true[label] += 1
                    tally.changed[label] += choice(without, draw) != chosen
            unsteady += choice(moment, draw) != chosen
    where = frozen.spec.task, frozen.spec.protocol.name, frozen.seed, episodes
    return Influence(*where, len(moments), unsteady, by_relation.effects(), by_atom.effects())


def _sample(frozen: Evaluator, episodes: int, progress: Progress) -> list[Observation]:
    """A uniform sample of the moments with the agent on screen, kept in a reservoir."""
    kept: list[Observation] = []
    rng, seen = Random(frozen.seed), 0

    def keep(observation: Observation, _: int) -> None:
        nonlocal seen
        if observation.present:
            seen += 1
            if seen <= SAMPLE:
                kept.append(observation)
            elif (place := rng.randrange(seen)) < SAMPLE:
                kept[place] = observation

    frozen.evaluate(episodes, progress, keep)
    if not kept:
        raise InputError(f"The agent was never seen on {frozen.spec.name}. Check the detector.")
    return kept


class _Tally:
    def __init__(self, listed_even_if_never_true: Iterable[str] = ()) -> None:
        self.true = Counter(dict.fromkeys(listed_even_if_never_true, 0))
        self.changed: Counter[str] = Counter()

    def effects(self) -> list[Effect]:
        effects = (Effect(name, true, self.changed[name]) for name, true in self.true.items())
        return sorted(effects, key=lambda effect: -effect.changed)
