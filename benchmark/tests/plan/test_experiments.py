"""Experiments as data, and running them."""

from collections import Counter

import pytest

from rq_agent.policy import Policy
from rq_agent.support.errors import InputError
from rq_benchmark.plan import load_plan, read_plan
from rq_benchmark.scheduling.estimate import dry_run
from rq_benchmark.scheduling.runner import check_plan, run_plan

TINY = """
control_episodes = 0
[[transfer]]
name = "t"
sources = ["riverraid"]
source_episodes = 1
games = ["seaquest"]
frames = "1k"
runs = 2
evaluate_at = []
"""


def plan_of(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    return load_plan(tmp_path / "mine.toml")


def outcomes(out):
    return {
        str(path.relative_to(out)): (
            path.read_text(),
            Policy.load(path.with_name("policy.npz")).digest(),
        )
        for path in out.rglob("episodes.csv")
    }


def test_results_do_not_depend_on_the_number_of_workers(tmp_path):
    plan = plan_of(tmp_path, TINY)
    for workers in (1, 2):
        assert run_plan(plan, tmp_path / str(workers), workers, quiet=True) == []
    assert len(outcomes(tmp_path / "1")) == 10
    assert outcomes(tmp_path / "1") == outcomes(tmp_path / "2")

    out = tmp_path / "1"
    assert read_plan(out) == plan
    sources = [
        Policy.load(f / "policy.npz").digest() for f in plan.records(out, plan.pairs[0].source)
    ]
    inits = [record.settings.init for record in plan.records(out, plan.pairs[0].transfer).values()]
    assert inits == sources
    assert len(set(sources)) == 2
    with pytest.raises(InputError, match="different experiment: frames was 1000, and is now 2000"):
        run_plan(plan_of(tmp_path, TINY.replace("1k", "2k")), out, 1, quiet=True)


def test_one_failing_run_does_not_stop_the_others(tmp_path):
    plan = plan_of(tmp_path, TINY + "test = false")
    (tmp_path / "runs/t-source-riverraid/seed-0/.lock").mkdir(parents=True)
    failures = run_plan(plan, tmp_path, 1, quiet=True)
    assert len(failures) == 2
    assert "its source run did not finish" in failures[1]
    assert len(outcomes(tmp_path)) == 4


@pytest.mark.parametrize(("profile", "frames"), [("quick", 2e6), ("ci", 9e6), ("full", 400e6)])
def test_a_profile_is_valid_and_near_its_budget(profile, frames):
    plan = load_plan(profile)
    check_plan(plan)
    text, estimate = dry_run(plan, 2)
    assert 0.5 * frames < estimate["frames"] < 1.3 * frames
    assert all(arm in text for arm in plan.arms)


def test_the_full_profile_holds_the_papers_experiments():
    arms = [arm for arm in load_plan("full").arms.values() if arm.settings.agent == "rq"]
    table = {
        arm.settings.reward: len(arm.seeds) for arm in arms if arm.settings.frames == 8_400_000
    }
    assert table == {None: 5, "away": 5, "near": 3, "score": 3}
    assert any(set(range(50, 501, 50)) <= set(arm.settings.evaluate_at) for arm in arms)
    assert [arm.settings.episodes for arm in arms if arm.role == "source"] == [1000]
    runs = Counter(arm.role for arm in arms for _ in arm.seeds)
    assert min(runs["scratch"], runs["transfer"], runs["shuffled"]) >= 5


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert plan_of(tmp_path, "\ufeff" + TINY.replace("\n", "\r\n")) == plan_of(tmp_path, TINY)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("runs", "run", "Did you mean 'runs'"),
        ("runs = 2", "runs = 0", "runs"),
        ('"1k"', '"lots"', "not a count"),
        ('"1k"', "-5", "frames is -5"),
        ('"1k"', '"1k"\nepisodes = 3', "one budget"),
        ('"t"', '"../t"', "name"),
        ('["seaquest"]', '["riverraid"]', "already played"),
        ('["seaquest"]', '["seaquest", "seaquest"]', "twice"),
        ('"seaquest"', '"seaqest"', "Did you mean 'seaquest'"),
        ("runs = 2", "parameters = {gama = 0.5}", "Did you mean 'gamma'"),
        ("source_episodes = 1", "", "source_frames or source_episodes"),
        ("[[transfer]]", "[[transfer]", "line 3"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        run_plan(plan_of(tmp_path, TINY.replace(old, new)), tmp_path / "out")
    assert not (tmp_path / "out").exists()


AGENT = """
from rq_agent.relations import PAPER
import numpy as np
MINE = PAPER.extend()
class Agent:
    relations, by_relation = "agent.py:MINE", ("w",)
    def __init__(self, setup): self.policy, self.memory = {{"w": np.zeros(22)}}, {{}}
    def act(self, observation): return {}
    def learn(self, action, reward, after): pass
"""


@pytest.fixture
def own_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def plan(action):
        (tmp_path / "agent.py").write_text(AGENT.format(action))
        return plan_of(
            tmp_path, TINY.replace("seaquest", "space_invaders") + 'agent = "agent.py:Agent"'
        )

    return plan


def test_a_mended_agent_with_its_own_relations_finishes_in_the_same_folder(own_agent, tmp_path):
    assert "NameError" in run_plan(own_agent("oops"), tmp_path / "out", 1, quiet=True)[0]
    assert run_plan(own_agent("3"), tmp_path / "out", 1, quiet=True) == []


def test_a_users_own_report_is_not_overwritten(tmp_path):
    (tmp_path / "report.md").write_text("my notes")
    with pytest.raises(InputError, match=r"report\.md exists already"):
        run_plan(plan_of(tmp_path, TINY), tmp_path)


def test_a_block_on_joined_games_needs_no_evaluation_or_controls(tmp_path):
    plan = plan_of(tmp_path, '[[train]]\nname = "a"\ngames = ["riverraid+phoenix"]\nframes = 9')
    assert [arm.settings.evaluate_at for arm in plan.arms.values()] == [()]
