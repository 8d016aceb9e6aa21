"""The shape of what `speed` prints. No test looks at how long anything takes."""

import json

import pytest

from rq_agent.learners import LEARNERS
from rq_agent.perception.games import GAMES
from rq_agent.support.errors import InputError
from rq_benchmark.cli import main
from rq_benchmark.speed import commands, made_up, parts
from rq_benchmark.speed.commands import Usage, python_usage

OWN_DETECTOR = """
from rq_agent.perception.detectors.fast import FastDetector
class Mine(FastDetector): pass
"""


@pytest.fixture
def speed(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def speed(options):
        return main(["speed", *options.split()]), *capsys.readouterr()

    return speed


def test_by_default_every_part_covers_every_agent_and_game(speed, monkeypatch):
    monkeypatch.setattr(parts, "measure", lambda name, chosen: (chosen, ""))
    result = json.loads(speed("--json")[1])
    assert list(result) == ["detectors", "agents", "start-up", "tools"]
    assert sorted(result["agents"]["games"]) == sorted(GAMES)
    assert result["agents"]["agents"] == list(LEARNERS)


def test_an_agent_is_timed_beside_the_bare_emulator(speed):
    result = json.loads(speed("--only agents --games riverraid --agents rq --frames 1 --json")[1])
    ((row,),) = result.values()
    assert (row["game"], row["agent"], row["relations"]) == ("riverraid", "rq", "paper-tuned")
    assert min(row["training"], row["evaluation"], row["bare_frames_per_second"]) > 0


def test_a_users_detector_is_timed_with_the_fast_and_a_fitted_one(speed, tmp_path, monkeypatch):
    monkeypatch.setattr("rq_benchmark.labelling.dataset._MOVES", 100)
    (tmp_path / "mine.py").write_text(OWN_DETECTOR)
    _, out, _ = speed("--only detectors --games phoenix seaquest --detector mine.py:Mine")
    assert [line.split()[:2] for line in out.splitlines()[4:]] == [
        ["phoenix", "mine.py:Mine"],
        ["phoenix", "fast"],
        ["seaquest", "fast"],
        ["phoenix", "fitted"],
    ]


def test_commands_are_tabled_as_ratios(speed, monkeypatch):
    def pretend(code, arguments=(), **variables):
        if "validate" in arguments:
            return next(validations)
        return Usage(1, 4 if arguments else 2, 200)

    validations = iter([Usage(9, 9, 900), Usage(1, 4, 200), Usage(1, 12, 300)])  # first, a warm-up
    monkeypatch.setattr(commands, "python_usage", pretend)
    monkeypatch.setattr(parts, "TOOLS", ["validate"])
    _, out, _ = speed("--only tools start-up --agents rq")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert "train rq, cached 1 4 200 2.0" in lines
    assert lines[-2:] == [
        "validate 10 relations 1 4 200 1.0 1.0",
        "validate 100 relations 1 12 300 3.0 1.5",
    ]
    assert "made-up" in out


@pytest.mark.parametrize("tool", made_up.TOOLS)
def test_each_tool_accepts_its_made_up_input(tool, tmp_path, capsys):
    _, arguments = made_up.TOOLS[tool](tmp_path, 1)
    assert main([tool, *arguments, "--json"]) == 0
    assert not json.loads(capsys.readouterr().out).get("missing")


def test_peak_memory_is_the_childs_own():
    _ballast = b"x" * 200_000_000
    assert python_usage("pass").peak_mb < 100 < python_usage("b'x' * 100_000_000").peak_mb


def test_a_failed_command_gives_no_figure():
    with pytest.raises(InputError, match="ZeroDivisionError"):
        python_usage("1 / 0")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--only agent", "agents"),
        ("--games riverraid phenix", "phoenix"),
        ("--agents rq rq-nett", "rq-net"),
        ("--frames 0", "frames"),
        ("--detector absent.toml", "absent.toml"),
        ("--only tools --detector fast", "--only"),
        ("--only tools --relations paper", "--only"),
    ],
)
def test_bad_input_is_refused_in_one_line(speed, options, cause):
    code, out, error = speed(options)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert cause in error
