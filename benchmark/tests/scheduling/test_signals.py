"""Whatever stops an experiment, the same command ends with the same records."""

import os
import resource
import signal

import pytest

from rq_agent.learners import LEARNERS
from rq_agent.support.errors import InputError
from rq_baselines.controls import CONTROLS

AGENTS = [*LEARNERS, *CONTROLS]
OWN_AGENT = """
import os, numpy as np
class Agent:
    def __init__(self, setup): self.policy, self.memory = {{"w": np.zeros(22)}}, {{}}
    def act(self, observation): return {}
    def learn(self, action, reward, after): pass
"""


def block(name, agent, episodes=2):
    lines = f'name = "{name}"\nagent = "{agent}"\ngames = ["riverraid"]\nepisodes = {episodes}'
    return "train", lines


def own_block(lab, name, action):
    (lab.folder / f"{name}.py").write_text(OWN_AGENT.format(action))
    return block(name, f"{name}.py:Agent")


def test_every_agent_survives_a_killed_worker_ctrl_c_and_kill_9(lab):
    lab.env |= {"HOLD_AFTER": "2 3 4", "EPISODE_FRAMES": "1100"}  # rq-net learns from the second
    lab.write(*(block(agent, agent, episodes=5) for agent in AGENTS))
    assert lab.run("whole") == []
    uninterrupted, count = lab.checkpoints(), len(AGENTS)

    command = lab.benchmark(f"--workers={count}")
    for worker in lab.held(command, 2, count):
        worker.kill()
    workers = lab.held(command, 3, count)
    os.killpg(command.pid, signal.SIGINT)  # as a terminal does
    assert command.wait() == 130
    assert command.errors().endswith("resume with the same command.\n")
    assert "Traceback" not in command.errors()
    lab.wait_for_the_end_of(workers)

    command = lab.benchmark(f"--workers={count}")
    workers = lab.held(command, 4, count)
    command.kill()
    lab.wait_for_the_end_of(workers)

    assert lab.run("out") == []
    assert len(lab.files("whole")) == 3 * count
    assert lab.files("out") == lab.files("whole")
    assert lab.checkpoints() == uninterrupted  # so no episode was played twice


def test_a_dead_worker_spares_its_neighbour_and_a_second_command_is_refused(lab):
    lab.env["HOLD_AFTER"] = "1 2"
    lab.write(block("a", "rq"), block("b", "random"))
    command = lab.benchmark("--workers=2")
    victim, neighbour = lab.held(command, 1, 2)
    victim.kill()
    (successor,) = lab.held(command, 2)
    assert neighbour.is_running()

    before = lab.files("out")
    with pytest.raises(InputError, match="Another command is running in out"):
        lab.run("out")
    assert lab.files("out") == before

    command.terminate()
    assert command.wait() == 130
    lab.wait_for_the_end_of([neighbour, successor])


def test_a_transfer_run_waits_for_its_own_source_only(lab):
    lab.env["HOLD_AFTER"] = "3"
    transfer = 'name = "t"\nsources = ["phoenix"]\nsource_episodes = 1\ngames = ["riverraid"]'
    lab.write(block("long", "rq", 9), ("transfer", f"{transfer}\nepisodes = 1\ntest = false"))
    command = lab.benchmark("--workers=2")
    lab.held(command, 3)
    lab.until((lab.folder / "out/runs/t-riverraid-from-phoenix/seed-0/run.json").exists)


def test_runs_that_crash_or_raise_spare_the_others(lab):
    lab.write(
        own_block(lab, "dies", "os._exit(7)"),
        own_block(lab, "raises", "1 // 0"),
        own_block(lab, "talks", "print('{}') or 1"),
    )
    dies, raises = lab.run("out")
    assert "died 3 times, the last with exit code 7" in dies
    assert "raises.py:5: ZeroDivisionError" in raises
    assert [key[0] for key in lab.files("out") if key[2] == "run.json"] == ["talks-riverraid"]


def test_a_file_edited_midway_does_not_slip_into_later_runs(lab):
    edit = "open('later.py', 'a').write('a = 1;') and 1"
    lab.write(own_block(lab, "first", edit), own_block(lab, "later", "1"))
    (failure,) = lab.run("out")
    assert "its agent was Agent-v" in failure


def test_a_full_disk_fails_in_one_line_and_loses_nothing(lab):
    lab.write(block("small", "rq"), block("large", "rq-net"))
    assert lab.run("whole") == []
    limit = 5 * 10**6  # a file: too little for rq-net's checkpoint alone
    command = lab.benchmark(
        "--workers=1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert command.wait() == 2
    assert "Traceback" not in command.errors()
    assert "checkpoint.npz: File too large" in command.errors().splitlines()[-1]
    assert "lacks 1 run, from large-riverraid" in (lab.folder / "out/report.md").read_text()
    assert lab.files("out", "small*") == lab.files("whole", "small*")
    assert [key[2] for key in lab.files("out", "large*")] == ["settings.json"]
    assert lab.run("out") == []
    assert lab.files("out") == lab.files("whole")
