"""rq-causal on the real games: what it finds, how that is shown, and which part transfers."""

import json

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from rq_agent.learners import causal_graph as graph
from rq_agent.learners.causal_graph import Edge
from rq_agent.learners.causal_model import ARRAYS
from rq_agent.policy import Policy
from rq_agent.support.errors import InputError
from rq_benchmark.api import Settings, train
from rq_benchmark.records.folder import read_record
from rq_benchmark.runs import training

SOURCE = Settings(game="riverraid", agent="rq-causal", frames=50_000, seed=1000)
UNTRAINED = replace(SOURCE, game="chopper_command", frames=1)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    train(SOURCE, folder)
    return folder / "policy.npz"


def test_it_finds_that_moving_left_takes_it_away_from_a_wall_on_its_right(source, run):
    code, out, _ = run(f"explain {source} --top 200")
    assert code == 0
    wall = "close_to_wall(R)"
    assert f"When {wall}, moving left rather than right makes {wall} false" in out
    listed = json.loads(run(f"explain {source} --json")[1])
    assert listed["method"] == "causal"
    assert listed["edges"] == json.loads(source.with_name("run.json").read_text())["edges"]
    assert listed["trials"] < SOURCE.frames / 4 * 0.3  # no more than its random actions


def test_the_graph_is_drawn(source, run):
    assert run(f"explain {source} --graph model.PNG")[0] == 0
    with Image.open("model.PNG") as picture:
        assert (31, 95, 191, 255) in {colour for _, colour in picture.getcolors(10**6)}  # an arrow
    assert "End its name with .png or .pdf" in run(f"explain {source} --graph model.gif")[2]


@pytest.mark.parametrize(
    ("agent", "message"), [("rq", "no causal model to draw"), ("rq-causal", "no edge yet")]
)
def test_there_is_no_picture_of_no_edges(agent, message, run):
    train(replace(UNTRAINED, agent=agent), "run")
    code, _, error = run("explain run/policy.npz --graph model.png")
    assert (code, message in error) == (2, True)


@pytest.mark.parametrize(
    ("only", "taken"),
    [("table", {"q", "visits"}), ("model", {*ARRAYS}), (None, {"q", "visits", *ARRAYS})],
)
def test_a_part_transfers_alone(only, taken, source, tmp_path):
    record = train(replace(UNTRAINED, init=str(source), only=only), tmp_path)
    before, after = (Policy.load(path).arrays for path in (source, tmp_path / "policy.npz"))
    for name in ("q", "visits", *ARRAYS):
        assert np.array_equal(after[name], before[name] * (name in taken))
    assert bool(record.edges) == ("lean" in taken)


def test_the_table_can_come_from_rq(tmp_path):
    train(replace(UNTRAINED, agent="rq", frames=200), tmp_path / "rq")
    train(replace(UNTRAINED, init=str(tmp_path / "rq/policy.npz"), only="table"), tmp_path / "to")
    assert Policy.load(tmp_path / "to/policy.npz").arrays["visits"].sum() == 50


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"only": "modle"}, "'model'"), ({"agent": "rq"}, "has no parts"), ({"init": None}, "--init")],
)
def test_a_part_that_is_not_there_is_refused(changes, message, source, tmp_path):
    settings = replace(UNTRAINED, **{"init": str(source), "only": "model"} | changes)
    with pytest.raises(InputError, match=message):
        train(settings, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_run_with_edges_resumes_to_the_same_outcome(source, tmp_path, monkeypatch):
    settings = replace(SOURCE, frames=8_000, init=str(source), seed=1001)
    train(settings, tmp_path / "whole")

    def interrupt(share):
        if share > 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(settings, tmp_path / "resumed", interrupt)
    assert (tmp_path / "resumed/checkpoint.npz").exists()
    train(settings, tmp_path / "resumed")
    whole, resumed = (tmp_path / name for name in ("whole", "resumed"))
    assert read_record(whole).edges == read_record(resumed).edges
    assert len({Policy.load(each / "policy.npz").digest() for each in (whole, resumed)}) == 1


def test_large_effects_are_written_in_full():
    sure, rich = Edge("a", "left", "b", 0.999, 9, 9), Edge("a", "fire", "reward", 1234, 9, 9)
    assert (graph.size(sure), graph.size(rich)) == ("+100%", "+1,200")
    assert "true 100 more times in 100" in graph.sentence(sure)
    assert "earns 1,230 more reward" in graph.sentence(rich)
