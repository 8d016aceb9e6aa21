"""Runs, their folders and their policies, on the real games."""

import csv
import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from filelock import FileLock
from msgspec.structs import replace

from rq_agent.policy import Policy
from rq_agent.support.errors import InputError
from rq_agent.support.stored import read_archive
from rq_benchmark.api import Settings, evaluate, train
from rq_benchmark.records.versions import VERSIONS
from rq_benchmark.runs import training

SHORT = Settings(game="riverraid", frames=4_000)


def episodes(folder):
    with (folder / "episodes.csv").open() as file:
        return list(csv.DictReader(file))


def outcome(folder):
    record = json.loads((folder / "run.json").read_text())
    return episodes(folder), Policy.load(folder / "policy.npz").digest(), record["evaluations"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(SHORT, folder)
    return folder


def test_the_same_seed_gives_the_same_run_and_another_seed_another(trained, tmp_path):
    train(SHORT, tmp_path / "same")
    train(replace(SHORT, seed=1), tmp_path / "other")
    assert outcome(tmp_path / "same") == outcome(trained)
    assert episodes(tmp_path / "other") != episodes(trained)


def test_learning_stops_at_the_budget_and_the_last_episode_is_played_out(trained):
    rows = episodes(trained)
    assert list(rows[0]) == ["episode", "frames", "score"]
    assert [int(row["frames"]) > 4_000 for row in rows] == [False] * (len(rows) - 1) + [True]
    assert Policy.load(trained / "policy.npz").arrays["visits"].sum() == 4_000 // 4


def test_a_record_carries_its_settings_seed_and_versions(trained):
    record = train(SHORT, trained)
    assert record.settings.parameters.items() > {"gamma": 0.6, "epsilon": 0.1}.items()
    assert (record.settings.relations, record.settings.seed, record.frames) == (
        "paper-tuned",
        0,
        4_000,
    )
    assert {"rqbench", "ale-py", "numpy", "numba", "python"} <= set(record.versions)


def test_the_logged_score_is_the_games_whatever_the_reward(tmp_path):
    for reward in ("near", "score"):
        train(replace(SHORT, agent="blind", reward=reward), tmp_path / reward)
    assert episodes(tmp_path / "near") == episodes(tmp_path / "score")


def test_evaluation_leaves_training_alone_and_can_be_repeated_from_the_file(trained, tmp_path):
    record = train(replace(SHORT, evaluate_at=(0, 4_000), evaluation_episodes=2), tmp_path)
    assert outcome(tmp_path)[:2] == outcome(trained)[:2]
    assert [each.frames for each in record.evaluations] == [0, 4_000]
    assert evaluate(trained / "policy.npz", episodes=2).scores == record.final.scores
    assert evaluate(trained / "policy.npz", episodes=2, seed=1).scores != record.final.scores


@pytest.mark.parametrize(
    "changes", [{"agent": "rq"}, {"agent": "rq-net", "game": "chopper_command+seaquest"}]
)
def test_an_interrupted_run_resumes_to_the_same_outcome(changes, tmp_path, monkeypatch):
    settings = replace(SHORT, frames=9_000, **changes)
    train(settings, tmp_path / "whole")

    def interrupt(share):
        if share > 0.4:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(settings, tmp_path / "resumed", interrupt)
    shares = []
    train(settings, tmp_path / "resumed", shares.append)
    assert shares[0] > 0.4
    assert outcome(tmp_path / "resumed") == outcome(tmp_path / "whole")
    assert not (tmp_path / "resumed/checkpoint.npz").exists()


RESTLESS = """
import numpy as np
class Agent:
    def __init__(self, setup):
        self.acted = np.zeros(1, np.int64)
        self.policy = {"w": np.array([-np.inf])}
        self.memory = {"acted": self.acted, "best": np.array([-np.inf])}
    def act(self, observation):
        self.acted += 1
        return int(self.acted[0] // 7 % 18)
    def learn(self, action, reward, after): self.policy["w"][0] = 1
"""


@pytest.mark.parametrize("agent", ["rq", "rq-net", "rq-causal", "random", "restless.py:Agent"])
def test_an_interrupted_evaluation_goes_on_from_its_last_episode(agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "restless.py").write_text(RESTLESS)
    settings = replace(SHORT, agent=agent, evaluate_at=(4_000,), evaluation_episodes=3)
    whole, resumed = [], []
    train(settings, "whole", whole.append)

    def interrupt(share):
        if share == whole[-3]:  # with two of the three episodes to go
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(settings, "resumed", interrupt)
    train(settings, "resumed", resumed.append)
    assert resumed == whole[-3:]
    assert outcome(tmp_path / "resumed") == outcome(tmp_path / "whole")


@pytest.mark.parametrize("evaluate_at", [(), (9,)])
def test_a_run_that_diverges_is_refused_with_or_without_a_test(tmp_path, evaluate_at):
    diverged = RESTLESS.replace("[0] = 1", "[0] = np.nan")
    (tmp_path / "diverged.py").write_text(diverged)
    agent = f"{tmp_path}/diverged.py:Agent"
    with pytest.raises(InputError, match="Learning diverged: 'w' is not finite"):
        train(replace(SHORT, agent=agent, frames=9, evaluate_at=evaluate_at), tmp_path / "run")
    assert not (tmp_path / "run/policy.npz").exists()


def test_a_policy_that_is_not_finite_is_refused(trained, tmp_path):
    policy = Policy.load(trained / "policy.npz")
    policy.arrays["q"][0, 0] = np.inf
    policy.save(tmp_path / "policy.npz")
    with pytest.raises(InputError, match="values in 'q' that are not finite"):
        evaluate(tmp_path / "policy.npz")


def test_a_killed_run_resumes_to_the_same_outcome(tmp_path):
    settings = replace(SHORT, frames=15_000)
    code = (
        "import sys; from rq_benchmark.runs import training as t; t.CHECKPOINT_SECONDS = 0;"
        "t.train(t.Settings(game='riverraid', frames=15_000), sys.argv[1])"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "killed"]) as process:
        while not (tmp_path / "killed/checkpoint.npz").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    for name in ("killed", "whole"):
        train(settings, tmp_path / name)
    assert outcome(tmp_path / "killed") == outcome(tmp_path / "whole")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"parameters": {"gamma": 0.9}}, "gamma was 0.6, and is now 0.9"),
    ],
)
def test_a_folder_with_another_run_is_refused_and_kept(trained, changes, message):
    before = outcome(trained)
    with pytest.raises(InputError, match=message):
        train(replace(SHORT, **changes), trained)
    assert outcome(trained) == before


def test_a_run_of_other_code_is_not_passed_off_as_this_codes(trained, monkeypatch):
    monkeypatch.setitem(VERSIONS["agent"], "rq", 2)
    with pytest.raises(InputError, match="its agent was rq-v1, and is now rq-v2"):
        train(SHORT, trained)


def test_a_foreign_file_is_not_overwritten(tmp_path):
    (tmp_path / "episodes.csv").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        train(SHORT, tmp_path)


def test_two_commands_cannot_share_a_folder(tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="Another command"):
        train(SHORT, tmp_path)


def test_transfer_starts_from_the_source_and_the_control_from_its_rows_shuffled(trained, tmp_path):
    source = Policy.load(trained / "policy.npz").arrays["q"]
    start = Settings(game="chopper_command", frames=1, init=str(trained / "policy.npz"))
    assert train(start, tmp_path / "plain").source_frames == 4_000
    train(replace(start, shuffle=True), tmp_path / "shuffled")
    plain, shuffled = (
        Policy.load(tmp_path / f"{n}/policy.npz").arrays["q"] for n in ("plain", "shuffled")
    )
    assert np.array_equal(plain, source)
    assert not np.array_equal(shuffled, source)
    assert sorted(shuffled.tolist()) == sorted(source.tolist())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"relations": "paper-split"}, "relation object_at"),
        ({"agent": "rq-net"}, "agent that made"),
    ],
)
def test_a_policy_is_refused_under_other_relations_or_agents(trained, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(replace(SHORT, init=str(trained / "policy.npz"), **changes), tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_wrong_file_or_agent_for_a_policy_is_named(trained):
    for path in (trained, trained / "run.json", trained / "episodes.csv"):
        with pytest.raises(InputError, match=r"Give the policy\.npz"):
            evaluate(path)
    with pytest.raises(InputError, match="no policy of rq-net"):
        evaluate(trained / "policy.npz", agent="rq-net")


def forged(trained, path, **changes):
    policy = Policy.load(trained / "policy.npz")
    if "actions" in changes:
        changes = {"vocabulary": replace(policy.origin.vocabulary, **changes)}
    Policy(replace(policy.origin, **changes), policy.arrays).save(path)
    return path


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"actions": ("NOOP", "FIRE")}, "its actions"), ({"format": 99}, "Upgrade rqbench")],
)
def test_a_policy_with_other_actions_or_a_newer_format_is_refused(
    trained, tmp_path, changes, message
):
    with pytest.raises(InputError, match=message):
        evaluate(forged(trained, tmp_path / "policy.npz", **changes))


@pytest.mark.parametrize("part", ["agent", "relations", "detector"])
def test_loading_a_policy_runs_no_code_that_it_names(trained, tmp_path, part):
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match=f"--{part}"):
        evaluate(forged(trained, tmp_path / "policy.npz", **{part: f"{tmp_path}/code.py:x"}))
    assert not (tmp_path / "ran").exists()


def test_a_truncated_foreign_or_oversized_policy_is_refused(trained, tmp_path, monkeypatch):
    (tmp_path / "cut.npz").write_bytes((trained / "policy.npz").read_bytes()[:-100])
    np.savez(tmp_path / "foreign.npz", q=np.zeros(3))
    np.savez(tmp_path / "pickled.npz", header=np.array([{}]))
    for name in ("cut", "foreign", "pickled"):
        with pytest.raises(InputError, match="is damaged, or is no rqbench policy"):
            evaluate(tmp_path / f"{name}.npz")
    monkeypatch.setattr("rq_agent.support.stored.MAX_BYTES", 20_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_archive(trained / "policy.npz", None, "policy")
