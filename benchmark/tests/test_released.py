"""What version 0.1.0 stored, on Python 3.11, opens and plays the same."""

import json
import shutil
from pathlib import Path

import pytest

from rq_agent.policy import Policy
from rq_agent.support.errors import InputError
from rq_agent.support.stored import read_json
from rq_benchmark.api import Settings, evaluate, train, verify, write_report
from rq_benchmark.cli import main
from rq_benchmark.regression import exact
from rq_benchmark.regression.pool import ScorePins


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.chdir(
        shutil.copytree(pytestconfig.rootpath / "fixtures/released", tmp_path / "old")
    )


@pytest.mark.parametrize(
    "name", ["rq", "rq-near", "rq-causal", "rq-net", "own-relations", "transfer"]
)
def test_a_policy_plays_as_it_did(name):
    relations = "gaps.py:GAPS" if name == "own-relations" else None
    scores = evaluate(f"runs/{name}/policy.npz", episodes=2, relations=relations).scores
    assert scores == json.loads(Path("scores.json").read_text())[name]


def test_a_policy_still_notices_a_changed_relation():
    Path("gaps.py").write_text(Path("gaps.py").read_text().replace("< 30", "< 31"))
    with pytest.raises(InputError, match="crowded has changed"):
        evaluate("runs/own-relations/policy.npz", relations="gaps.py:GAPS")


AS_RELEASED = {"reward": "away", "relations": "paper", "parameters": {"alpha": 0.1}}


def test_a_finished_run_is_still_this_run():
    before = Path("runs/finished/run.json").read_bytes()
    record = train(Settings(game="riverraid", frames=8000, **AS_RELEASED), "runs/finished")
    assert (record.parts["agent"], record.versions["rqbench"]) == ("rq-v1", "0.1.0")
    assert Path("runs/finished/run.json").read_bytes() == before


def test_an_unfinished_run_resumes_to_the_same_end():
    shares = []
    train(Settings(game="riverraid", frames=8000, **AS_RELEASED), "unfinished", shares.append)
    assert shares[0] > 0
    ends = [Path(each) for each in ("unfinished", "runs/finished")]
    assert len({(end / "episodes.csv").read_text() for end in ends}) == 1
    assert len({Policy.load(end / "policy.npz").digest() for end in ends}) == 1


@pytest.mark.parametrize("name", ["rq", "rq-near", "rq-causal", "rq-net", "transfer"])
def test_a_run_replays(name):
    init = "runs/rq/policy.npz" if name == "transfer" else None
    assert verify(f"runs/{name}", init=init).runs[0].verdict == "same"


def test_an_experiment_and_a_detectors_score_are_reported():
    report = write_report("experiment")
    (ours,) = (row for row in report.table2 if row.kind == "ours")
    finals = [json.loads(run.read_text()) for run in Path("experiment").rglob("run.json")]
    assert ours.mean == sum(run["evaluations"][0]["scores"][0] for run in finals) / 2
    assert "fitted.toml" in Path(report.markdown).read_text("utf-8")


def test_frames_and_a_fitted_detector_score_as_they_did():
    command = "detector score frames --detector fitted.toml --out now.json"
    assert main(command.split()) == 0
    files = "now.json", "experiment/detectors/fitted.json"
    now, then = (json.loads(Path(each).read_text()) for each in files)
    assert now["kinds"] == then["kinds"]


def test_pins_hold_but_for_the_defaults_that_changed(pytestconfig):
    shutil.copytree(pytestconfig.rootpath / "baselines/pins/inputs", "pins/inputs")
    moved = [pin for pins in exact.check(Path("pins")).values() for pin in pins]
    assert moved == ["rq defaults", "rq-causal defaults", "rq-causal paid to fire, defaults"]
    assert len(read_json(Path("pins/scores.json"), ScorePins, "file of pins").seeds) == 15
