"""A real Dask scheduler and its workers, each a process on the loopback interface."""

import json
import os
import shutil
import signal
import socket
from pathlib import Path

import pytest

import rq_benchmark
from rq_agent.learners import LEARNERS
from rq_agent.perception.games import GAMES
from rq_agent.support.errors import InputError
from rq_benchmark.records.settings import Settings
from rq_benchmark.scheduling import cluster, runner, slices

LOOPBACK = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
SHORT = "train", 'name = "short"\ngames = ["riverraid"]\nepisodes = 2'
RELATIONS = """
from rq_agent.relations import PAPER, Thing
import neighbour
def close(t: Thing): return t.distance < neighbour.RADIUS
MINE = PAPER.extend(close)
"""
AGENT = """
import numpy as np
class Agent:
    def __init__(self, setup): self.policy, self.memory = {{"n": np.zeros(1)}}, {{}}
    def act(self, observation): return {}
    def learn(self, action, reward, after): self.policy["n"] += 1
"""


def start_scheduler(lab):
    found = lab.folder / "scheduler.json"
    options = "--port=0", f"--scheduler-file={found}"
    process = lab.start("-m", "distributed.cli.dask_scheduler", *LOOPBACK, *options)
    lab.until(lambda: found.exists() and found.read_text().endswith("}"))
    return process, json.loads(found.read_text())["address"]


def start_worker(lab, address, name):
    (lab.folder / name).mkdir(exist_ok=True)
    options = "--nthreads=1", "--no-nanny", "--local-directory=."
    command = "-m", "distributed.cli.dask_worker", address, *LOOPBACK, *options
    return lab.start(*command, cwd=lab.folder / name)


@pytest.fixture(autouse=True)
def patient_client(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 60)


def test_a_cluster_gives_the_same_records_though_a_worker_and_the_client_are_killed(lab):
    own = lab.folder / "own files"
    own.mkdir()
    (own / "relations.py").write_text(RELATIONS)
    (own / "neighbour.py").write_text("RADIUS = 30")
    (own / "agent.py").write_text(AGENT.format("int(self.policy['n'][0]) % 18"))
    shutil.copy(GAMES["riverraid"], own / "river.toml")
    game = f"games = ['{own}/river.toml']"
    agents = {name: name for name in LEARNERS} | {"own": "own files/agent.py:Agent"}
    lab.write(
        *(
            ("train", f"name = '{name}'\nagent = '{agent}'\n{game}\nepisodes = 2")
            for name, agent in agents.items()
        ),
        (
            "transfer",
            f"name = 't'\nsources = ['phoenix']\nsource_episodes = 4\n{game}\nepisodes = 1\n"
            "relations = 'own files/relations.py:MINE'",
        ),
    )
    assert lab.run("local") == []
    local = lab.checkpoints()

    _, address = start_scheduler(lab)
    lab.env["HOLD_AFTER"] = "3 4"  # which only the source run reaches
    command = lab.benchmark(f"--scheduler={address}")
    lab.until(lambda: "Waiting for workers" in command.errors())
    own.rename(lab.folder / "hidden")  # so the workers can have the files from the client alone
    workers = [start_worker(lab, address, name) for name in ("one", "two")]
    (trainer,) = lab.held(command, 3)
    next(each for each in workers if each.pid == trainer.ppid()).kill()
    lab.wait_for_the_end_of([trainer])
    (trainer,) = lab.held(command, 4)
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait() == 130
    assert "Traceback" not in command.errors()
    trainer.kill()

    (lab.folder / "hidden").rename(own)
    assert lab.run("out", None, scheduler=address) == []
    assert len(lab.files("local")) == 3 * (len(agents) + 5)
    assert lab.files("out") == lab.files("local")
    made = lab.checkpoints()
    assert set(made) == set(local)
    # The source run went on from the checkpoints that had come home.
    first = next(name for name in local if "@4" in name).replace("@4", "@2")
    assert made.count(first) == 1


def test_a_failing_run_another_version_and_a_lost_scheduler_are_each_explained(lab, monkeypatch):
    (lab.folder / "agent.py").write_text(AGENT.format("1 // 0"))
    lab.write(SHORT, ("train", SHORT[1].replace("short", "bad") + '\nagent = "agent.py:Agent"'))
    scheduler, address = start_scheduler(lab)
    worker = start_worker(lab, address, "one")
    (failure,) = lab.run("out", scheduler=address)
    assert f"{lab.folder.resolve()}/agent.py:5: ZeroDivisionError" in failure
    assert len(lab.files("out", "short*")) == 3

    with monkeypatch.context() as patch:
        patch.setitem(slices.VERSIONS, "ALE", "0.1")
        with pytest.raises(InputError, match=r"worker at .* another version of ALE: .*not 0\.1"):
            lab.run("out", scheduler=address)

    worker.kill()
    edited = shutil.copytree(Path(rq_benchmark.__file__).parent, lab.folder / "two/rq_benchmark")
    with (edited / "records/versions.py").open("a") as versions:
        versions.write('VERSIONS["loop"]["loop"] += 1')
    worker = start_worker(lab, address, "two")  # `python -m` imports from there first
    assert "its loop was loop-v" in lab.run("other", scheduler=address)[0]

    worker.kill()
    command = lab.benchmark(f"--scheduler={address}")
    lab.until(lambda: "Waiting for workers" in command.errors())
    scheduler.kill()
    assert command.wait() == 2
    assert "Traceback" not in command.errors()
    assert "is gone" in command.errors().splitlines()[-1]


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}", ""])
def test_an_address_without_a_scheduler_is_refused(lab, monkeypatch, address):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    lab.write(SHORT)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and never listens
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            lab.run("out", scheduler=address.format(ours.getsockname()[1]))
    assert not (lab.folder / "out").exists()


def test_a_missing_extra_is_named(lab, monkeypatch):
    monkeypatch.setattr(runner, "find_spec", lambda name: None)
    lab.write(SHORT)
    with pytest.raises(InputError, match=r"pip install '\.\[dask\]'"):
        lab.run("out", scheduler="unused")


def test_a_detectors_file_travels(tmp_path):
    (tmp_path / "weights.safetensors").write_bytes(b"weights")
    detector = str(tmp_path / "weights.safetensors")
    settings = Settings(game="riverraid", frames=1, relations="paper", detector=detector)
    own = slices.own_files(settings, Path.read_bytes)
    assert own.files == {own.names["detector"]: b"weights"}
