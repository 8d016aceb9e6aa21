"""A user's file through the commands: its mistakes, and edits to it after training."""

import json
from pathlib import Path

import pytest

from rq_agent.relations import load_relations
from rq_agent.relations.fingerprint import fingerprints
from rq_benchmark.cli import main
from rq_benchmark.validation.trial import extended_set

IMPORTS = "from rq_agent.relations import *\n"
TRAIN = "train --game riverraid --frames 400 --relations mine.py:MINE --out run"
TRIAL = "trial mine.py:MINE --game space_invaders --agent rq --frames 400 --runs 2 --out trial"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(body, view="Thing", definition="RelationSet(mine)"):
    Path("mine.py").write_text(
        f"{IMPORTS}def mine(t: {view}):\n    return {body}\nMINE = {definition}\n"
    )


def refusal(command, capsys):
    assert main(command.split()) == 2
    return capsys.readouterr().err.splitlines()[-1]


def test_validate_exits_with_0_1_or_2(capsys):
    write("t.dx > 0")
    assert main(["validate", "mine.py:MINE"]) == 0
    assert not Path("runs").exists()
    write("t.dy / t.dx > 0")
    capsys.readouterr()
    assert main(["validate", "mine.py:MINE", "--json", "--out", "pictures"]) == 1
    (finding,) = json.loads(capsys.readouterr().out)["findings"]
    assert finding["place"].endswith("mine.py:3")
    assert Path(finding["picture"]).read_bytes().startswith(b"\x89PNG")
    write("t.dx >")
    assert "mine.py:3: SyntaxError" in refusal("validate mine.py:MINE", capsys)


def test_a_side_without_its_twin_is_refused(capsys):
    rare = "t.kind == 'trophy' and 2 <= t.dx <= 4 and -30 < t.dy < -20 and t.vy > 5"
    write(rare, definition="PAPER.extend(mine)")
    assert "mirror is false for mine" in refusal(TRAIN, capsys)
    Path("mine.py").write_text(Path("mine.py").read_text().replace("mine", "on_left"))
    assert "mine.py:4: The mirror image of on_left is on_right" in refusal(TRAIN, capsys)
    write("t.dx < 0", definition="PAPER.extend(mine, mirror=None)")
    assert main(TRAIN.split()) == 0


def test_a_mistake_in_a_worker_is_reported_with_its_line(capsys):
    # Only real play has this many things, so the checks before the runs let it through.
    write("[False, True][len(t.things) // 10]", "World", "PAPER.extend(mine)")
    assert "mine.py:3: IndexError" in refusal(f"{TRIAL} --workers 2", capsys)


def test_the_set_to_beat_is_the_nearest_named_one(capsys):
    write("t.dy < 0", definition="PAPER.extend().extend(mine)\nMORE = MINE.extend()")
    assert extended_set("mine.py:MINE") == "paper"
    assert extended_set("mine.py:MORE") == "mine.py:MINE"
    write("t.dy < 0")
    assert "--against paper" in refusal(TRIAL, capsys)


def test_a_policy_is_refused_once_its_relation_changes(capsys):
    evaluate = "evaluate run/policy.npz --relations mine.py:MINE --episodes 1"
    write("t.distance < 30")
    assert main(TRAIN.split()) == 0
    write("(\n  30 > t.distance  # near\n)")
    assert main(evaluate.split()) == 0
    write("t.distance <= 30")
    assert "the relation mine has changed" in refusal(evaluate, capsys)


@pytest.mark.parametrize(
    ("view", "body", "numbers"),
    [
        ("Thing", "t.kind == 'trophy' and abs(t.dx) < {} and {} < t.dy < {}", (4, -90, -70)),
        (
            "Thing",
            "t.kind == 'enemy_shot' and {} <= t.dx <= {} and {} < t.dy < {} and t.vy > {} "
            "and t.rank == {}",
            (2, 4, -30, -20, 5, 0),
        ),
        ("Thing", "abs(t.dx + {} * t.vx) < {} and t.distance < {} and t.width > {}", (4, 3, 12, 9)),
        ("Walls", "t.left < {} and t.right_24 > {} and t.up < {}", (4, 90, 13)),
        ("Status", "t.fuel < {} and t.vx > {} and t.y > {}", (15, 2, 140)),
        ("World", "t.status.fuel < {} and any(abs(o.dx) < {} for o in t.things)", (20, 3)),
    ],
)
def test_any_threshold_moved_by_one_changes_the_fingerprint(view, body, numbers):
    edits = [numbers] + [
        (*numbers[:i], number + step, *numbers[i + 1 :])
        for i, number in enumerate(numbers)
        for step in (-1, 1)
    ]
    found = set()
    for edit in edits:
        write(body.format(*edit), view)
        found.add(fingerprints(load_relations("mine.py:MINE"))["mine"])
    assert len(found) == len(edits)
