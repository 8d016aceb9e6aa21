"""Mistakes in a user's files that would otherwise give a wrong result and no message."""

import json
from pathlib import Path

import pytest

from rq_agent.relations import Thing, load_relations
from rq_agent.relations.fingerprint import fingerprints
from rq_agent.support.errors import InputError
from rq_benchmark.api import Settings, train
from rq_benchmark.cli import main
from rq_benchmark.validation import validate

TRAIN = "train --game riverraid --frames 1 --out run"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(code, path="mine.py"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"from rq_agent.relations import *\n{code}\nSET = RelationSet(mine)\n")
    return f"{path}:SET"


def test_each_folder_gets_its_own_neighbour_and_an_edit_to_it_is_seen():
    code = "from helpers import R\nclass Agent: pass\ndef mine(t: Thing): return t.distance < R"
    seen = []
    for folder, radius in [("v1", 20), ("v2", 60), ("v1", 70)]:
        reference = write(code, f"{folder}/mine.py")
        Path(folder, "helpers.py").write_text(f"R = {radius}")
        seen.append(load_relations(reference).definitions[0](Thing(dx=40)))
    assert seen == [False, True, True]


@pytest.mark.parametrize(
    "code",
    [
        "def mine(t: Thing): return t.kind == 'bridge' and t.distance < {}",
        "LIMIT = {}\ndef mine(w: World): return len(w.things) >= LIMIT",
        "def near(t): return t.dy > -{}\ndef mine(w: World): return sum(map(near, w.things)) > 9",
    ],
)
def test_a_change_that_no_fixed_view_shows_is_noticed_but_a_comment_is_not(code):
    texts = code.format(10), code.format(10) + "  # why", code.format(11)
    first, commented, changed = (fingerprints(load_relations(write(text))) for text in texts)
    assert first == commented != changed


def test_a_world_relation_may_rely_on_ranks():
    nearest = "max(t.dy for t in w.things if t.rank == 0)"
    reference = write(f"def mine(w: World): return bool(w.things) and {nearest} > 0")
    assert main(f"{TRAIN} --relations {reference}".split()) == 0


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@one_of([0, 1])\ndef mine(t: Thing): return t.dx > 0 and 1", "returned False"),
        ("def mine(t: Thing, me: Status): return True", "take a World"),
        ("NEAR = Levels(60, 30)", "do not rise"),
        ("def mine(t: Thing):\n    while True: pass", "does not return"),
    ],
)
def test_train_names_the_line(code, message, capsys):
    assert main(f"{TRAIN} --relations {write(code)}".split()) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "mine.py:" in error


def test_an_unknown_kind_in_a_set_is_an_error():
    result = validate(write("def mine(t: Thing): return t.kind in {'obstacle', 'bullet'}"))
    assert any("'bullet'" in finding.message for finding in result.findings)


def test_the_command_that_train_suggests_works(capsys):
    main(f"{TRAIN} --relations {write('def mine(t: Thing): return t.dx > 0')}".split())
    suggested = capsys.readouterr().out.partition("rqbench ")[2].split()
    assert main([*suggested, "--episodes", "1"]) == 0


def test_a_trial_mirrors_both_arms_or_neither():
    write("def mine(t: Thing): return t.dx > 0")
    command = "trial mine.py:SET --against paper --game riverraid --frames 1k --runs 2 --workers 1"
    main([*command.split(), "--out", "trial"])
    records = [json.loads(path.read_text()) for path in Path("trial").rglob("run.json")]
    assert [record["settings"]["parameters"]["mirror"] for record in records] == [0] * 4


AGENT = """
import numpy as np
class Agent:
    by_relation = ("w",)
    def __init__(self, setup): self.policy, self.memory = {{"w": np.zeros({})}}, {{}}
    def act(self, observation): return 3
    def learn(self, action, reward, after): self.policy["w"][0] = np.nan
"""


@pytest.mark.parametrize(("shape", "message"), [((18, 22), "22 rows"), ((22, 18), "diverged")])
def test_an_agent_with_transposed_or_diverged_weights_is_refused(shape, message):
    Path("agent.py").write_text(AGENT.format(shape))
    with pytest.raises(InputError, match=message):
        train(Settings(game="riverraid", agent="agent.py:Agent", frames=8), "run")
