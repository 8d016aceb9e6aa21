"""Sweeps: their points, the ranking, and the winner's fresh runs."""

import csv
from pathlib import Path

import pytest

from rq_benchmark.api import InputError, benchmark
from rq_benchmark.plan import load_plan, read_plan

BLOCK = """
[[train]]
name = "s"
games = ["riverraid"]
frames = 4
runs = 2
evaluation_episodes = 1
{}
[train.sweep]
"""
HOLDER = """
from rq_agent.agent import Parameter
class Holder:
    parameters = {"Action": Parameter(0, 0, 17)}
    def __init__(self, setup):
        self.policy, self.memory, self.action = {}, {}, int(setup.parameters["Action"])
    def act(self, observation): return self.action
    def learn(self, action, reward, after): pass
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def points(sweep):
    Path("mine.toml").write_text(f"control_episodes = 0\n{BLOCK.format('')}{sweep}")
    return {arm.point.id: arm.settings for arm in load_plan("mine.toml").arms.values()}


def test_a_point_keeps_its_id_whatever_else_is_swept():
    few = points('values.reward = ["move"]\nvalues."parameters.alpha" = [0.5]')
    many = points('values."parameters.alpha" = [0.2, 0.5]\nvalues.reward = ["near", "move"]')
    assert len(many) == 4
    assert few.items() < many.items()


def test_samples_lie_in_their_range_and_more_keep_the_earlier_ones():
    axis = 'values."reading.far + reading.near_object" = { low = 10, high = 99, log = true }'
    few, many = (points(f"samples = {count}\n{axis}") for count in (5, 30))
    assert few.items() < many.items()
    assert len(many) == 30
    assert all(10 <= s.reading["far"] == s.reading["near_object"] <= 99 for s in many.values())


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("values.alpha = [1]", "parameters.NAME"),
        ('values."parameters.alpha" = ["high"]', "wrong value"),
        ('values."parameters.alpha" = { low = 0, high = 1 }', "samples"),
        ('samples = 3\nvalues.reward = ["near", "away"]', "only 2 points"),
        ('values.reward = ["near", "near"]', "twice"),
        ('values.protocol = ["paper", "dopamine"]', "Unknown setting"),
    ],
)
def test_a_wrong_sweep_is_refused(sweep, message):
    with pytest.raises(InputError, match=message):
        points(sweep)


def test_the_best_point_that_may_win_runs_again_on_fresh_seeds():
    Path("holder.py").write_text(HOLDER)
    block = BLOCK.format('agent = "holder.py:Holder"')
    idle_or_firing = f'{block}confirm_runs = 2\nvalues."parameters.Action" = [0, 9]'
    apart = f'{block}apart = "unfair"\nvalues."parameters.Action" = [12, 13]'
    Path("mine.toml").write_text(f"control_episodes = 0\n{idle_or_firing}\n{apart}")
    report = benchmark("mine.toml", "out", workers=1)
    (winner,) = (arm for arm in read_plan(Path("out")).arms.values() if arm.role == "winner")
    assert (winner.settings.parameters, winner.seeds) == ({"Action": 9}, (2, 3))
    rows = list(csv.DictReader(Path("out/tables/sweep-s-riverraid.csv").read_text().splitlines()))
    assert [(row["rank"], row["set apart"]) for row in rows[:3]] == [
        ("1", ""),
        ("2", ""),
        ("", "unfair"),
    ]
    assert rows[0]["point"] == winner.point.id
    assert "2 fresh seeds" in " ".join(report.text.split())
    assert benchmark("mine.toml", "out", workers=1) == report
