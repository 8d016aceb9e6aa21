"""`rqbench verify`, and comparing runs of two versions."""

import json
import shutil
from pathlib import Path

import pytest

from rq_benchmark.api import (
    InputError,
    Settings,
    benchmark,
    compare,
    read_curves,
    train,
    verify,
)
from rq_benchmark.cli import main

EXPERIMENT = """
control_episodes = 0
[[transfer]]
name = "t"
sources = ["riverraid"]
source_frames = 2000
games = ["phoenix"]
episodes = 2
runs = 2
evaluate_at = []
test = false
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    evaluated = {"evaluate_at": (5000,), "evaluation_episodes": 1}
    train(Settings(game="riverraid", frames=5000, **evaluated), folder / "rq")
    train(Settings(game="riverraid", agent="rq-net", frames=3000), folder / "rq-net")
    (folder / "mine.toml").write_text(EXPERIMENT)
    benchmark(folder / "mine.toml", folder / "out", workers=1)
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "copy"))


def edit_record(run, change):
    record = json.loads(Path(run, "run.json").read_text())
    change(record)
    Path(run, "run.json").write_text(json.dumps(record))


def raise_last_score(run):
    path = Path(run, "episodes.csv")
    path.write_text(path.read_text().rstrip() + "1\n")


def test_a_run_is_the_same_until_a_score_is_edited(capsys):
    (found,) = verify("rq").runs
    assert (found.verdict, found.same) == ("same", found.stored)
    raise_last_score("rq")
    assert main(["verify", "rq"]) == 1
    assert f"Training episode {found.stored - 1} scores" in capsys.readouterr().out
    assert main(["verify", "rq", "--frames", "1"]) == 0


def test_an_edited_evaluation_is_noticed():
    edit_record("rq", lambda record: record["evaluations"][0].update(scores=[9990]))
    assert verify("rq").exit_code == 1


def test_another_version_is_not_comparable():
    edit_record("rq", lambda record: record["parts"].update(loop="loop-v0"))
    assert main(["verify", "rq"]) == 3


@pytest.mark.parametrize(("run", "verdict"), [("rq", "different"), ("rq-net", "another processor")])
def test_another_processor_excuses_only_an_agent_that_rounds_by_it(run, verdict):
    edit_record(run, lambda record: record["versions"].update(processor="other"))
    assert verify(run).exit_code == 0
    raise_last_score(run)
    assert verify(run).runs[0].verdict == verdict


def test_the_same_processor_excuses_nothing():
    raise_last_score("rq-net")
    assert verify("rq-net").exit_code == 1


def test_an_experiment_trains_a_lost_source_again_and_writes_nothing():
    for policy in Path("out").rglob("policy.npz"):
        policy.unlink()
    raise_last_score("out/runs/t-phoenix-scratch/seed-0")
    before = sorted(Path().rglob("*"))
    found = verify("out", seeds=1, workers=1)
    assert [each.verdict for each in found.runs] == ["same", "different", "same"]
    assert sorted(Path().rglob("*")) == before


def test_a_record_never_decides_what_code_runs():
    Path("mine.py").write_text("open('ran', 'w')")
    edit_record("rq", lambda record: record["settings"].update(reward="mine.py:pay"))
    with pytest.raises(InputError, match="--own-code"):
        verify("rq")
    assert not Path("ran").exists()


def set_versions(arm, **parts):
    for run in Path(arm).iterdir():
        edit_record(run, lambda record: record["parts"].update(parts))


def test_two_arms_may_differ_in_the_version_of_the_part_under_test_alone():
    before, transfer = "out/runs/t-phoenix-scratch", "out/runs/t-phoenix-from-riverraid"
    set_versions(shutil.copytree(before, "after"), agent="rq-v2")
    (note,) = compare(read_curves(before), read_curves("after")).versions
    assert "rq-v1" in note
    assert "rq-v2" in note
    with pytest.raises(InputError, match="differ in more than that"):
        compare(read_curves("after"), read_curves(transfer))
    set_versions("after", loop="loop-v2")
    with pytest.raises(InputError, match="differ in more than that"):
        compare(read_curves(before), read_curves("after"))
