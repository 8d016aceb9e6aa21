"""What version 0.1.0 stored, on Python 3.11, opens and plays the same."""

import json
import shutil
from pathlib import Path

import pytest

from rq_agent.support.errors import InputError
from rq_benchmark.api import evaluate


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
