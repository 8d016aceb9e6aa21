"""The tutorial and the reference, run as they are written."""

import json
import re
from pathlib import Path

import pytest

from rq_benchmark.cli import main
from rq_benchmark.validation import assert_valid

ROOT = Path(__file__).parents[3]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def run_tests(code):
    names = {}
    exec(code, names)
    (test,) = (value for name, value in names.items() if name.startswith("test_"))
    test()


def test_the_tutorial_goes_from_an_empty_file_to_a_verdict(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    draft, mended, own_test = blocks("tutorial.md", "python")
    validate, trial = (block.split()[1:] for block in blocks("tutorial.md", "sh"))
    failure = blocks("tutorial.md", "text")[0]
    pasted = re.sub("(?m)^    ", "", failure.partition("as a test:")[2])

    Path("my_relations.py").write_text(draft)
    assert main(validate) == 1
    assert failure in capsys.readouterr().out
    with pytest.raises(AssertionError, match="covering"):
        run_tests(pasted)

    final = re.sub(r"def in_sights.*\n.*\n", mended, draft)
    assert (ROOT / "examples/my_relations.py").read_text().endswith(final)
    Path("my_relations.py").write_text(final)
    run_tests(pasted)
    run_tests(own_test)

    short = ["--frames", "4k", "--runs", "2", "--workers", "1"]
    assert main([*trial, *short, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] in ("inconclusive", "equivalent")
    records = sorted(Path().rglob("run.json"))
    trained = [json.loads(path.read_text())["settings"] for path in records]
    assert {(each["relations"], each["seed"]) for each in trained} == {
        (relations, seed) for relations in ("paper", "my_relations.py:MINE") for seed in (0, 1)
    }
    assert main([*trial, *short]) == 0
    assert "new's area" in capsys.readouterr().out


def test_the_examples_in_the_reference_are_valid():
    names = {}
    exec("\n".join(blocks("relations.md", "python")), names)
    assert_valid(names["MINE"])


def test_the_ten_relations_are_valid():
    assert_valid(f"{ROOT}/examples/ten_relations.py:TEN")
