"""No file of the user's is lost, no option is ignored, and letter case does not matter."""

import json
import shutil
from pathlib import Path

import pytest

from rq_agent.perception.games import GAMES, load_game
from rq_benchmark.api import InputError, Settings, evaluate, train
from rq_benchmark.plan import load_plan

FRAME = Path(__file__).parents[3] / "fixtures/frames/riverraid_1.png"
BLOCK = 'name = "a"\ngames = ["riverraid"]\nframes = 400\n'
TRANSFER = f"[[transfer]]\n{BLOCK}source_frames = 400\n"
RANDOM = "random --game riverraid"


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    for agent in "rq", "rq-causal":
        train(Settings(game="riverraid", agent=agent, frames=400), folder / agent)
    return {"table": folder / "rq/policy.npz", "model": folder / "rq-causal/policy.npz"}


@pytest.mark.parametrize(
    ("command", "mine"),
    [
        (f"watch {RANDOM} --seconds 0.1 --out a.gif", "a.gif"),
        ("explain {model} --graph a.pdf", "a.pdf"),
        (f"detect {FRAME} --game riverraid --overlay .", "riverraid_1.boxes.png"),
        ("regress --update --pins .", "exact.json"),
        ("report .", "report.md"),
    ],
)
def test_a_file_of_the_users_is_not_replaced(run, policies, command, mine):
    Path("plan.json").write_text('{"name": "a", "title": "a", "arms": {}, "pairs": []}')
    Path(mine).write_text("mine")
    code, _, error = run(command.format(**policies))
    assert (code, mine in error, Path(mine).read_bytes()) == (2, True, b"mine")
    assert {path.name for path in Path().iterdir()} == {mine, "plan.json"}


def test_validate_numbers_a_picture_whose_name_is_taken(run):
    Path("M.PY").write_text(
        "from rq_agent.relations import *\n"
        "def mine(t: Thing):\n    return t.dy / t.dx > 0\nM = RelationSet(mine)\n"
    )

    def picture():
        return Path(json.loads(run("validate M.PY:M --json")[1])["findings"][0]["picture"])

    first = picture()
    assert picture() == first
    first.write_text("mine")
    assert picture().read_bytes().startswith(b"\x89PNG")
    assert first.read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "option"),
    [
        (f"evaluate {RANDOM} --episodes 1", "--relations nope.py:X"),
        (f"evaluate {RANDOM} --episodes 1", "--detector nope.toml"),
        (f"evaluate {RANDOM} --episodes 1 --detector a.pth", "--classes agent"),
        ("evaluate constant:FIRE --game riverraid --episodes 1", "--agent rq"),
        (f"watch {RANDOM} --out a.gif", "--agent rq"),
        ("explain {table}", "--episodes 5"),
        ("explain {table}", "--game seaquest"),
        ("explain {table}", "--seed 0"),
        ("explain {table} --json", "--top 3"),
        ("explain {model}", "--protocol paper"),
        ("explain {model}", "--detector fast"),
        ("regress --pins .", "--workers 2"),
        ("regress --pins .", "--profile ci"),
        ("regress --pins .", "--pool-runs 15"),
        ("benchmark --dry-run", "--out a"),
        ("benchmark --dry-run", "--scheduler a"),
        ("speed --only tools", "--games riverraid"),
        ("speed --only TOOLS", "--frames 1k"),
        ("speed --only detectors", "--agents rq"),
        ("train --game riverraid --frames 400 --out a --set gamma=0.5", "--set gamma=0.9"),
    ],
)
def test_an_option_without_effect_is_refused(run, policies, command, option):
    code, _, error = run(f"{command.format(**policies)} {option}")
    assert (code, option.split()[0] in error, list(Path().iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    "idle", [{"shuffle": True}, {"evaluation_episodes": 5}, {"agent": "random", "reward": "near"}]
)
def test_a_setting_without_effect_is_refused(tmp_path, idle):
    with pytest.raises(InputError, match=f"{[*idle][-1]} has no effect"):
        train(Settings(game="riverraid", frames=400, **idle), tmp_path)


def test_a_keyword_without_effect_is_refused():
    with pytest.raises(InputError, match="relations has no effect"):
        evaluate("random", game="riverraid", episodes=1, relations="rich")


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        (f"[[train]]\n{BLOCK}evaluate_at = []\nevaluation_episodes = 9", "evaluation_episodes"),
        (f'{TRANSFER}sources = ["seaquest", "riverraid"]', "source riverraid"),
        (f'control_episodes = 9\n{TRANSFER}sources = ["seaquest"]\ntest = false', "control_ep"),
        (f'[[train]]\n{BLOCK}NAME = "b"', "twice"),
    ],
)
def test_a_key_without_effect_is_refused(tmp_path, toml, named):
    (tmp_path / "a.toml").write_text(toml)
    with pytest.raises(InputError, match=named):
        load_plan(tmp_path / "a.toml")


def test_letter_case_changes_nothing_in_a_command(run):
    shutil.copy(GAMES["riverraid"], "A+G.TOML")
    command = "train --game A+G.TOML --frames 400 --json --out "
    options = "--agent RQ --protocol Machado --reward NEAR --relations Paper --detector FAST"
    options += " --set GAMMA=0.5"
    loud, quiet = run(f"{command} a {options}"), run(f"{command} b {options.lower()}")
    assert json.loads(loud[1]) == json.loads(quiet[1])
    for played in "RANDOM --game riverraid", "a/policy.npz --agent RQ --detector FAST":
        command = f"evaluate {played} --protocol DOPAMINE --episodes 1 --json"
        assert json.loads(run(command)[1]) == json.loads(run(command.lower())[1])


def test_letter_case_changes_nothing_in_a_file(tmp_path):
    text = GAMES["seaquest"].read_text()
    for word in "sideways", "trophy", "colours", "playfield":
        text = text.replace(word, word.title())
    (tmp_path / "g.toml").write_text(text)
    assert load_game(str(tmp_path / "g.toml")) == load_game("seaquest")
    loud = f'[[Train]]\n{BLOCK}Agent = "RQ-Net"\nprotocol = "Machado"'
    (tmp_path / "a.toml").write_text(loud)
    (tmp_path / "b.toml").write_text(loud.lower())
    assert load_plan(tmp_path / "a.toml").arms == load_plan(tmp_path / "b.toml").arms
