"""After an edit, neither compiled code nor a run from before it passes for new."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rq_agent
from rq_agent.support.errors import InputError
from rq_benchmark.api import Settings, evaluate, train

RELATION = """
from rq_agent.relations import RelationSet, Thing
def mine(thing: Thing): return {}
SET = RelationSet(mine)
"""
AGENT = """
class Mine:
    def __init__(self, setup): self.policy, self.memory = {{}}, {{}}
    def act(self, observation): return {}
    def learn(self, action, reward, after): pass
"""
DETECTOR = """
from rq_agent.perception.detectors.fast import FastDetector
class Mine(FastDetector):
    limit = {}
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "pkg"]:
        del sys.modules[name]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def run(**parts):
    return train(Settings(game="chopper_command", episodes=1, **parts), "run")


def test_a_kernel_is_compiled_again_after_an_edit_to_a_file_that_it_imports():
    shutil.copytree(Path(rq_agent.__file__).parent, "rq_agent", ignore=lambda *_: ["__pycache__"])
    write("rq_agent/between.py", "from rq_agent.perception.scene import WIDTH")
    lines = "from rq_agent.between import WIDTH", "from rq_agent.support.compiled import kernel"
    write("rq_agent/probe.py", "\n".join([*lines, "@kernel", "def width(): return WIDTH"]))
    program = "from rq_agent.probe import width; print(width(), len(width.stats.cache_hits))"

    def width_and_cache_hits():
        return subprocess.check_output([sys.executable, "-Bc", program], text=True).split()

    assert width_and_cache_hits() == ["160", "0"]
    assert width_and_cache_hits() == ["160", "1"]
    scene = Path("rq_agent/perception/scene.py")
    scene.write_text(scene.read_text().replace("160, 210", "161, 210"))
    assert width_and_cache_hits() == ["161", "0"]


@pytest.mark.parametrize(
    "test",
    ["thing.kind == 'blip' and 100 < abs(thing.dx) < {}", "thing.kind == 'blip' and thing.x > {}"],
)
def test_a_threshold_among_far_blips_parts_runs_and_policies(test):
    write("mine.py", RELATION.format(test.format(170)))
    run(relations="mine.py:SET")
    write("mine.py", RELATION.format(test.format(400)))
    with pytest.raises(InputError, match="different run"):
        run(relations="mine.py:SET")
    with pytest.raises(InputError, match="relation mine has changed"):
        evaluate("run/policy.npz", relations="mine.py:SET")


def test_an_edit_that_no_sample_could_show_parts_runs():
    test = "thing.dx > 0 or hash((thing.dx, thing.dy, thing.x, thing.y)) == {}"
    write("mine.py", RELATION.format(test.format(1)))
    run(relations="mine.py:SET")
    write("mine.py", RELATION.format(test.format(2)))
    with pytest.raises(InputError, match="its relations was SET-v"):
        run(relations="mine.py:SET")


@pytest.mark.parametrize(
    ("part", "code", "name"),
    [("agent", AGENT, "Mine"), ("relations", RELATION, "SET"), ("detector", DETECTOR, "Mine")],
)
@pytest.mark.parametrize(
    ("source", "statement"),
    [
        ("pkg.top", "from .deep.inner import {}"),
        ("pkg.top", "import pkg.deep.inner\n{0} = pkg.deep.inner.{0}"),
        ("pkg/top.py", "from deep.inner import {}"),
    ],
)
def test_an_edit_to_an_imported_module_parts_runs_unless_it_is_a_comment(
    part, code, name, source, statement
):
    write("pkg/__init__.py", "")
    write("pkg/top.py", statement.format(name))
    write("pkg/deep/inner.py", code.format(True))
    first = run(**{part: f"{source}:{name}"})
    write("pkg/deep/inner.py", f'"""About it."""\n{code.format("(True)  # why")}')
    assert run(**{part: f"{source}:{name}"}) == first
    write("pkg/deep/inner.py", code.format(False))
    with pytest.raises(InputError, match=f"its {part} was {name}-v"):
        run(**{part: f"{source}:{name}"})


def test_the_edited_module_is_the_one_that_plays():
    write("pkg/agent.py", f"from pkg.choice import ACTION\n{AGENT.format('ACTION')}")
    write("pkg/choice.py", "ACTION = 0")
    run(agent="pkg.agent:Mine")
    write("pkg/choice.py", "ACTION = 99")
    with pytest.raises(InputError, match="chose 99"):
        evaluate("run/policy.npz", agent="pkg.agent:Mine")
