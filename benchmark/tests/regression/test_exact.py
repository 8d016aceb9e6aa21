import json

import numpy as np
import pytest

from rq_agent.agent import Parameter
from rq_agent.env import rewards
from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.games import GAMES
from rq_agent.relations import RELATION_SETS
from rq_benchmark.cli import main
from rq_benchmark.evaluation.agents import AGENTS
from rq_benchmark.records.versions import VERSIONS
from rq_benchmark.regression import exact, lesson, recordings, stages
from rq_benchmark.regression.pins import holds, sketch


def test_a_change_is_red_until_it_is_pinned(regress, pins, monkeypatch, capsys):
    assert regress()["exit_code"] == 0
    monkeypatch.setitem(rewards.Near.reading, "wall_reward", Parameter(2.01, 0, 3))
    assert main(["regress", "--pins", str(pins)]) == 1
    assert "relations  CHANGED: reward near; reward away" in capsys.readouterr().out
    monkeypatch.setitem(VERSIONS["reward"], "near", 2)
    before = (pins / exact.EXACT).read_bytes()
    assert main(["regress", "--update", "--pins", str(pins)]) == 2
    assert "Raise the version of the reward away" in capsys.readouterr().err
    assert (pins / exact.EXACT).read_bytes() == before
    monkeypatch.setitem(VERSIONS["reward"], "away", 2)
    regress("--update")
    assert regress()["exit_code"] == 0


def test_a_new_version_is_red_until_it_is_pinned(regress, monkeypatch):
    monkeypatch.setattr(exact, "STAGES", {})  # for speed
    monkeypatch.setitem(VERSIONS["agent"], "rq", 2)
    assert regress()["stages"] == {"versions": ["agent rq"]}


def test_every_built_in_part_has_a_version_and_a_pin(fresh_pins):
    built_in = {"agent": AGENTS, "relations": [*RELATION_SETS, "none"], "game": GAMES}
    for kind, names in (built_in | {"reward": rewards.REWARDS, "protocol": PROTOCOLS}).items():
        assert set(VERSIONS[kind]) == set(names)
    pinned = json.loads((fresh_pins / exact.EXACT).read_text())
    pins = [(stage, pin) for stage, names in pinned["stages"].items() for pin in names]
    guarded = {part for each in pins for part in stages.parts_behind(*each)}
    assert guarded == set(pinned["versions"]) - {"relations none"}


def test_a_stage_that_crashes_is_named(regress, monkeypatch):
    monkeypatch.setattr(stages, "teach", lambda _: 1 / 0)
    outcome = regress()
    assert (outcome["exit_code"], outcome["changed"]) == (1, ["learner"])
    assert "ZeroDivisionError" in outcome["stages"]["learner"][0]


@pytest.mark.parametrize("condition", ["ale-py", "the hash of numpy's random streams"])
def test_pins_of_another_library_are_not_comparable(regress, pins, condition):
    pinned = json.loads((pins / exact.EXACT).read_text())
    pinned["conditions"][condition] = "0.1"
    (pins / exact.EXACT).write_text(json.dumps(pinned))
    outcome = regress()
    assert outcome["exit_code"] == 3
    assert outcome["not_comparable"][0].startswith(f"{condition} was 0.1")


def test_a_missing_input_is_not_comparable_until_it_is_recorded_again(regress, pins, monkeypatch):
    path = pins / exact.INPUTS / "seaquest.npz"
    path.unlink()
    assert regress()["exit_code"] == 3
    monkeypatch.setattr(recordings, "_IN_PLAY", 20)
    regress("--update")
    made, loaded = recordings.record("seaquest"), recordings.load(path)
    np.testing.assert_equal(loaded, made)


@pytest.mark.parametrize("game", GAMES)
def test_the_inputs_show_play_and_death(fresh_pins, game):
    scenes = recordings.load(fresh_pins / exact.INPUTS / f"{game}.npz").scenes
    assert 80 < sum(len(scene.objects) > 0 for scene in scenes) < len(scenes)


def test_a_sketch_forgives_rounding_but_not_a_swap():
    values = np.random.default_rng(0).normal(size=1000)
    assert holds(sketch(values), sketch(values.astype(np.float32)))
    assert not holds(sketch(values), sketch(values[::-1]))
    assert not holds(sketch(values), sketch(values * np.nan))


def test_a_lesson_that_teaches_nothing_pins_nothing():
    with pytest.raises(RuntimeError, match="learned nothing"):
        lesson.teach("random")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "root of a checkout"),
        (["--update"], "root of a checkout"),
        (["--pins", "."], "has no exact.json"),
        (["--pins", ".", "--pool", "pool"], "Add --update"),
        (["--pins", ".", "--update", "--scores", "runs"], "give --pool"),
        (["--pins", ".", "--update", "--pool", "pool", "--pool-runs", "3"], "--pool-runs is 3"),
    ],
)
def test_bad_input(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["regress", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
