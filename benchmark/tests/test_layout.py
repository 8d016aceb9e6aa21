"""What the layout promises: no twin names, and the imports that the docs of 0.1.0 show."""

from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RELEASED_IMPORTS = [
    "rq_agent.actions import ACTIONS",
    "rq_agent.agent import Observation, Parameter, Setup",
    "rq_agent.gym import ID, as_bits",
    "rq_agent.relations import PAPER, Bands, RelationSet, Status, Thing, Walls, World, rich",
    "rq_agent.relations import covering, exclusive, for_each, implies, one_of, translation",
    "rq_baselines.published import published, published_score",
    "rq_benchmark.api import Settings, benchmark, evaluate, train, write_report",
    "rq_benchmark.api import InputError, compare, detect, read_curves, read_record",
    "rq_benchmark.evaluation import FrozenPlay",
    "rq_benchmark.plan import read_plan",
    "rq_benchmark.stats import read_curves, simulation",
    "rq_benchmark.stats.measures import area",
    "rq_benchmark.validation import assert_scene, assert_valid",
]


@pytest.mark.parametrize("names", RELEASED_IMPORTS)
def test_a_released_import_works(names):
    found = {}
    exec(f"from {names}", found)
    assert names.split()[-1] in found


def test_no_two_modules_share_a_name():
    packages = "rq_agent", "baselines/rq_baselines", "benchmark/rq_benchmark"
    names = Counter(path.name for each in packages for path in (ROOT / each).rglob("[!_]*.py"))
    assert [name for name, count in names.items() if count > 1] == []
