"""No run learns from the cached answers of a relation that keeps state."""

from pathlib import Path

import pytest

from rq_agent.gym import RelationsEnv
from rq_agent.support.errors import InputError
from rq_benchmark.api import Settings, evaluate, train

MESSAGE = r"mine\.py:\d+: mine keeps state or is random"
IMPURE = {
    "counter": "calls.append(0); return len(calls) % 2 == 0",
    "memory": "calls.append(thing.dy); return len(calls) > 1 and calls[-2] < thing.dy",
    "random": "import random; return random.random() < 0.5",
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(body, mirror="None"):
    Path("mine.py").write_text(
        "from rq_agent.relations import PAPER, Thing\ncalls, memo = [], {}\n"
        f"def mine(thing: Thing):\n    {body}\nSET = PAPER.extend(mine, mirror={mirror})\n"
    )
    return "mine.py:SET"


def run(relations):
    return train(Settings(game="riverraid", frames=4000, relations=relations), "run")


@pytest.mark.parametrize("mirror", ["None", "()"])
@pytest.mark.parametrize("kind", IMPURE)
def test_training_names_the_state_and_not_the_mirror(kind, mirror):
    with pytest.raises(InputError, match=MESSAGE):
        run(write(IMPURE[kind], mirror))
    assert not Path("run").exists()


def test_frozen_play_and_gymnasium_refuse_it_too():
    run(write("return thing.dy < 0"))
    relations = write(IMPURE["counter"])
    with pytest.raises(InputError, match=MESSAGE):
        evaluate("run/policy.npz", relations=relations)
    with pytest.raises(InputError, match=MESSAGE):
        RelationsEnv(relations=relations)


def test_state_that_shows_only_in_play_stops_the_run():
    environment = RelationsEnv(relations=write("return bool(calls)"))
    environment.reset(seed=0)
    for _ in range(150):
        environment.step(0)
    environment.relations.definitions[-1].__globals__["calls"].append(0)
    with pytest.raises(InputError, match=MESSAGE):
        [environment.step(0) for _ in range(1000)]


def test_a_memo_is_no_state():
    assert run(write("return memo.setdefault(thing.dy, thing.dy < 0)")).frames == 4000
