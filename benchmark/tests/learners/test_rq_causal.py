"""The causal model on small worlds with a known graph, and the agent that uses it."""

from random import Random

import numpy as np
import pytest
from scipy.stats import fisher_exact

from rq_agent.actions import ACTIONS, JOYSTICK
from rq_agent.agent import Observation, Setup
from rq_agent.learners.causal_graph import FALSE_EDGE_RATE, HORIZON
from rq_agent.learners.causal_model import POSITIONS, CausalModel
from rq_agent.learners.rq import RQ
from rq_agent.learners.rq_causal import RQCausal
from rq_agent.policy import copy_into
from rq_agent.relations import RelationSet, Thing, for_each, load_relations
from rq_agent.support.errors import InputError


@for_each(("left", "right", "lamp", "noise"))
def sign(view: Thing, name: str) -> bool:
    return False  # only the names are used


PLAIN, MIRRORED = RelationSet(sign), RelationSet(sign, mirror=[("left", "right")])
LEFT, RIGHT, LAMP, NOISE, ON_SCREEN, REWARD = range(6)
DX, DY, FIRE = range(3)


def causal(**parameters):
    return RQCausal(Setup(PLAIN, Random(0), parameters))


def edges(model):
    return {tuple(edge) for edge in np.argwhere(model.edges()).tolist()}


def live(agent, lights, pays=lambda atoms, action: 0, decisions=6_000):
    """Either LEFT or RIGHT holds, and NOISE at random. `lights` gives the chance that LAMP holds a
    horizon later. Returns each decision's action and whether the lamp then lit."""
    rng, log = Random(1), []

    def look(number):
        lit = number >= HORIZON and log[number - HORIZON][1]
        atoms = [rng.choice((LEFT, RIGHT)), *[LAMP] * lit, *[NOISE] * (rng.random() < 0.3)]
        return Observation(np.array(atoms, np.int32), last=number % 200 == 0)

    seen = look(0)
    for number in range(1, decisions + 1):
        action = agent.act(seen)
        log.append((action, rng.random() < lights(seen.atoms, action)))
        after = look(number)
        agent.learn(action, float(pays(seen.atoms, action)), after)
        seen = after
    return log


def moving_left_lights(atoms, action):
    return 0.9 if LEFT in atoms and JOYSTICK[action][DX] < 0 else 0.1


def test_it_finds_a_known_graph_and_the_size_of_its_effects():
    agent = causal(alpha=0, trust=0, epsilon=0.5)
    firing_pays = lambda atoms, action: 30 * (RIGHT in atoms) * JOYSTICK[action][FIRE]  # noqa: E731
    live(agent, moving_left_lights, firing_pays, decisions=12_000)
    overlapping = LAMP, NOISE, ON_SCREEN  # these hold along with either cue
    assert edges(agent.model) == {
        *((context, DX, LAMP) for context in (LEFT, *overlapping)),
        *((context, FIRE, REWARD) for context in (RIGHT, *overlapping)),
    }
    effects = agent.model.effects()
    assert effects[LEFT, DX, LAMP] == pytest.approx(-0.8, abs=0.07)
    assert effects[ON_SCREEN, DX, LAMP] == pytest.approx(-0.4, abs=0.07)
    assert effects[RIGHT, FIRE, REWARD] == pytest.approx(30, abs=3)


def test_a_policy_that_confounds_fools_a_count_but_not_the_model():
    """The cue lights the lamp, whatever is done. The same cue makes the policy move left."""
    agent = causal(alpha=0, trust=0)
    agent.q[1 + LEFT, ACTIONS.index("LEFT")] = agent.q[1 + RIGHT, ACTIONS.index("RIGHT")] = 1
    log = live(agent, lambda atoms, action: 0.9 if LEFT in atoms else 0.1)
    counts = np.zeros((2, 2), int)
    for action, lit in log:
        counts[int(JOYSTICK[action][DX] < 0), int(lit)] += 1
    assert fisher_exact(counts).pvalue < 1e-100
    assert agent.model.trials_in(ON_SCREEN) > 1_000
    assert edges(agent.model) == set()


def looks(relations, seed, effect, count=15, size=60):
    """A model after each batch of trials. The outcomes drift, and depend on the contexts and on
    each other. Only `effect` depends on the action: firing lights the lamp."""
    rng, model = np.random.default_rng(seed), CausalModel(relations)
    for _ in range(count):
        contexts = np.column_stack([rng.random((size, 4)) < 0.7, np.ones(size)])
        actions = rng.integers(len(ACTIONS), size=size)
        chances = rng.uniform(0, 0.3, 6) + 0.3 * contexts[:, :1]
        chances[:, LAMP] += effect * (POSITIONS[actions, FIRE] > 0)
        outcomes = (rng.random((size, 1)) < chances) * np.array([1, 1, 1, 1, 1, 100.0])
        outcomes[:, REWARD] *= rng.pareto(3, size)
        model.add(contexts, outcomes, list(range(size)), actions.tolist())
        yield model


@pytest.mark.parametrize("relations", [PLAIN, MIRRORED], ids=["plain", "mirrored"])
def test_false_edges_stay_within_the_stated_rate_however_often_it_is_looked_at(relations):
    ever, naive, sizes = [], [], []
    for seed in range(100):
        found = [(m.edges().any(), np.abs(z_scores(m)).max()) for m in looks(relations, seed, 0)]
        ever.append(any(edge for edge, _ in found))
        naive.append(any(z > 1.96 for _, z in found))
        *_, model = looks(relations, seed, 0, count=2)
        sizes.append(z_scores(model) ** 2)
    assert np.mean(ever) <= FALSE_EDGE_RATE
    assert np.mean(naive) > 0.9
    # The bound needs the right variance, for each candidate that is not its own mirror's opposite.
    variances = np.mean(sizes, axis=0)
    assert variances[variances > 1e-9] == pytest.approx(1, abs=0.5)


def z_scores(model):
    return model.lean / np.sqrt(model.spread * POSITIONS.var(axis=0)[:, None] + 1e-9)


@pytest.mark.parametrize("relations", [PLAIN, MIRRORED], ids=["plain", "mirrored"])
def test_beside_true_edges_the_share_of_false_ones_stays_within_the_stated_rate(relations):
    true, shares, recalls = {(context, FIRE, LAMP) for context in range(5)}, [], []
    for seed in range(60):
        found = [edges(model) for model in looks(relations, seed, effect=0.25)]
        shares.append(max(len(each - true) / max(len(each), 1) for each in found))
        recalls.append(len(found[-1] & true) / len(true))
    assert np.mean(shares) <= FALSE_EDGE_RATE
    assert np.mean(recalls) > 0.95


def test_with_an_empty_model_it_is_rq():
    parameters = {"alpha": 0.2, "gamma": 0.8, "epsilon": 0.3}
    agents = [kind(Setup(PLAIN, Random(0), parameters)) for kind in (RQ, RQCausal)]
    logs = [live(agent, lambda *_: 0.5, lambda atoms, _: 10 * (LAMP in atoms)) for agent in agents]
    assert agents[1].model.lean.any()
    assert logs[0] == logs[1]
    assert np.array_equal(agents[0].q, agents[1].q)
    assert agents[0].random() == agents[1].random()


@pytest.mark.parametrize(("pay", "way"), [(10, -1), (-10, 1)])
def test_the_model_alone_plans_its_way_to_a_reward_that_comes_after_the_horizon(pay, way):
    agent = causal(alpha=0)
    live(agent, moving_left_lights, lambda atoms, _: pay * (LAMP in atoms))
    assert not agent.q.any()
    assert not agent.model.edges()[..., REWARD].any()
    frozen = RQCausal(Setup(PLAIN, Random(0), frozen=True))
    copy_into(frozen.policy, agent.policy, "The agent")
    chosen = {frozen.act(Observation(np.array([LEFT], np.int32))) for _ in range(200)}
    assert {JOYSTICK[action][DX] for action in chosen} == {way}
    assert len(chosen) == 6  # the other parts are left to the table


def test_it_learns_that_vanishing_forfeits_the_rewards_to_come():
    agent, rng, nothing = causal(alpha=0), Random(2), np.array([], np.int32)
    for _ in range(3_000):
        action = agent.act(Observation(nothing))
        survives = JOYSTICK[action][DY] >= 0 or rng.random() < 0.5
        agent.learn(action, 0.0 + (rng.random() < 0.5), Observation(nothing, present=survives))
    assert agent.model.edges()[ON_SCREEN, DY, ON_SCREEN]
    assert JOYSTICK[agent.model.advantages(0.9)[ON_SCREEN].argmax()][DY] == 1


def test_trials_never_overlap():
    agent = causal(epsilon=1)
    live(agent, lambda *_: 0.5, decisions=400)
    assert agent.model.trials_in(ON_SCREEN) == 400 / HORIZON


def test_too_many_atoms_are_refused():
    with pytest.raises(InputError, match="causal model holds 200"):
        RQCausal(Setup(load_relations("rich"), Random(0)))
