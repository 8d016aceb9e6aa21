import json
from random import Random

import numpy as np

from rq_agent.actions import ACTIONS
from rq_agent.agent import Observation, Setup
from rq_agent.learners.rq import RQ
from rq_agent.relations import PAPER
from rq_benchmark.evaluation import FrozenPlay
from rq_benchmark.inspection import explaining
from rq_benchmark.inspection.explaining import measure_influence, read_rules
from rq_benchmark.inspection.explaining_text import influence_text, rules_text


def seeing(*names):
    return Observation(np.array(sorted(PAPER.atoms.index(n) for n in names if n), np.int32))


def test_rules_say_what_the_table_does():
    table, rng = RQ(Setup(PAPER, Random(0), frozen=True)), np.random.default_rng(0)
    table.q[:], table.visits[:] = rng.normal(size=table.q.shape), 50
    rules = read_rules(table, PAPER).rules
    assert len(rules) == 119
    for _ in range(200):
        true = rng.choice(PAPER.atoms, rng.integers(5), replace=False).tolist()
        things = [name for name in true if name.startswith("object")] or [None]
        others = [name for name in true if name.startswith("close")] or [None]
        first = next(rule for rule in rules if rule.thing in things and rule.other in others)
        assert first.actions == [ACTIONS[table.act(seeing(*true))]]


def test_ties_thin_support_and_untried_actions_are_marked():
    table = RQ(Setup(PAPER, Random(0)))
    assert "acts at random" in rules_text(read_rules(table, PAPER), 20)
    table.q[0, :2], table.visits[0, :2] = [3, 1], [100, 5]
    table.q[1, :2], table.visits[1, :2] = [2, 2], [190, 99]
    table.q[2, 0], table.visits[2, 0] = -1, 40
    found = read_rules(table, PAPER)
    assert [(len(r.actions), r.lead, r.support, r.tried, r.thin) for r in found.rules] == [
        (1, 2, 100, 2, False),
        (2, 0, 99, 2, True),
        (17, 0, 0, 1, True),
    ]
    firm, tied, untried = (x for x in rules_text(found, 20).splitlines() if "no object" in x)
    assert firm.split()[-4:] == ["100", "of", "105", "2"]
    assert ("NOOP or UP" in tied, tied.endswith("tie, thin")) == (True, True)
    assert ("any of 17" in untried, untried.endswith("tie, untried")) == (True, True)


class Planted:
    """Tosses a coin, and heeds one atom."""

    heeded = "object_at(trophy, up_right)"

    def __init__(self, coin):
        self.coin = coin

    def act(self, observation):
        return self.coin.randrange(2) + 9 * (PAPER.atoms.index(self.heeded) in observation.atoms)


def influence(coin, rng):
    frozen = FrozenPlay(Planted(coin), rng, PAPER, "planted", "riverraid", "paper", "fast", 1000)
    return measure_influence(frozen, 1)


def test_withholding_finds_the_one_atom_that_matters_and_no_other(monkeypatch):
    monkeypatch.setattr(explaining, "SAMPLE", 200)
    rng = Random()
    found = influence(rng, rng)
    first, *rest = found.atoms
    assert (first.name, found.decisions, found.unsteady) == (Planted.heeded, 200, 0)
    assert first.changed == first.true > 0
    assert {each.changed for each in rest} == {0}
    changes = [(each.name, each.changed) for each in found.relations]
    assert changes == [("object_at", first.true), ("close_to_wall", 0)]
    assert "Unreliable" not in influence_text(found, 5)


def test_an_agent_that_does_not_repeat_itself_is_called_unreliable():
    assert "Unreliable" in influence_text(influence(Random(0), Random()), 5)


def test_the_command_explains_both_agents(run):
    for agent, method in ("rq", "rules"), ("rq-net", "withholding"):
        run(f"train --game riverraid --agent {agent} --frames 1k --seed 1000 --out {agent}")
        episodes = "--episodes 1" * (method == "withholding")
        found = json.loads(run(f"explain {agent}/policy.npz {episodes} --json")[1])
        assert found["method"] == method
        if agent == "rq":
            assert sum(rule["visits"] for rule in found["rules"]) == 250
    true = {each["name"]: each["true"] for each in found["relations"]}
    assert (found["unsteady"], true["space"], true["cargo"]) == (0, found["decisions"], 0)
    assert "1 or more" in run("explain rq/policy.npz --top 0")[2]
    run("train --game riverraid --agent random --frames 1k --out random")
    assert "no relations" in run("explain random/policy.npz")[2]
