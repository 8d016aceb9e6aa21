"""A user's agents, games and words in each form of the report."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rq_agent.perception.games import GAMES
from rq_benchmark.records.folder import Logged, write_episodes
from rq_benchmark.reports import latex, write_report

ODD = r"Linearβ Ωά Ñandú íç ẞ 中文 🙂 Ж #$%&_{}\^~<>|`-- [x]* " + '"'
BLOCK = """
[[train]]
name = "{0}"
agent = {1}
games = {2}
frames = "20k"
runs = 2
"""


def contest(games, agent="mine.py:B"):
    blocks = (("a", "mine.py:A"), ("b", agent))
    texts = (BLOCK.format(n, json.dumps(a, ensure_ascii=False), games) for n, a in blocks)
    return f'control_episodes = 0{"".join(texts)}against = "a"\n'


def describe(path, title):
    path.parent.mkdir(exist_ok=True)
    quoted = json.dumps(title, ensure_ascii=False)
    path.write_text(GAMES["seaquest"].read_text().replace('"Seaquest"', quoted))
    return str(path)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_numbers_in_csv_are_numbers(experiment):
    transfer = '[[transfer]]\nname = "t"\nsources = ["seaquest"]\nsource_frames = "20k"\n'
    transfer += 'games = ["phoenix"]\nframes = "20k"\nruns = 2'
    levels = {"a": -18, "b": 2500, "t": 1500}
    out = experiment(contest(["riverraid"]) + transfer, lambda _, a, *__: levels[a.block], noise=0)
    write_report(out)
    (against,) = rows(out / "tables/against-b.csv")
    assert [float(against[column]) for column in ("baseline's area", "area")] == [-18, 2500]
    area = rows(out / "tables/transfer-t-phoenix-from-seaquest.csv")[0]
    assert [float(area[column]) for column in ("theirs", "ratio")] == [1500, 1]


def test_a_games_name_in_episodes_csv_is_no_formula(tmp_path):
    write_episodes(tmp_path, [Logged(10, -3)], ["=a.toml", "riverraid"])
    assert [*rows(tmp_path / "episodes.csv")[0].values()] == ["1", "10", "-3", "'=a.toml"]


def test_own_games_go_by_their_titles_and_never_merge(experiment, tmp_path):
    named = {"one": "Deep", "two": "Deep", "three": "Seaquest", "four": "Shallow"}
    games = [describe(tmp_path / f"games/{file}.toml", title) for file, title in named.items()]
    out = experiment(contest(games), lambda *_: 500)
    shutil.rmtree(tmp_path / "games")
    report = write_report(out)
    titles = ["Deep (one.toml)", "Deep (two.toml)", "Seaquest (three.toml)", "Shallow"]
    assert [*report.against["b"]] == [*dict.fromkeys(row.game for row in report.table2)] == titles
    for name in "report.md", "tables/table2.tex", "tables/table2.csv":
        assert "four.toml" not in (out / name).read_text()
    for words in "tuned", "Our ", "A published row", "Training was short":
        assert words not in (out / "report.md").read_text()


@pytest.mark.parametrize(("agent", "tuned"), [("rq", True), ("mine.py:B", False)])
def test_only_built_in_agents_are_said_to_be_tuned(experiment, agent, tuned):
    out = experiment(contest(["riverraid"], agent), lambda *_: 500)
    assert ("tuned" in write_report(out).text) == tuned
    assert ("tuned" in (out / "tables/table2.tex").read_text()) == tuned


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_latex_compiles_fits_the_page_and_loses_no_character(experiment, tmp_path):
    every_letter = " ".join(map(chr, [*range(0x21, 0x180), *range(0x370, 0x400)]))
    games = ["riverraid", describe(tmp_path / "g.toml", ODD)]
    out = experiment(contest(games, "mine.py:Linearβ"), lambda *_: 500)
    write_report(out)

    tables = [*out.glob("tables/*.tex"), *Path(__file__).parents[3].glob("results/tables/*.tex")]
    body = "\n".join([*(each.read_text() for each in tables), latex.paragraph(every_letter)])
    assert r"Linear$\beta$ $\Omega$$\acute{\alpha}$ \~{N}and\'{u} \'{\i}\c{c}" in body
    assert all(f"[U+{ord(each):04X}]" in body for each in "中文🙂Ж")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        rf"{body}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert "Missing character" not in log
    assert r"Overfull \hbox" not in log


def test_the_report_prints_in_an_ascii_locale(experiment):
    out = experiment(contest(["riverraid"], "mine.py:Linearβ"), lambda *_: 500)
    script = "import sys; from rq_benchmark.cli import main; sys.exit(main())"
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output([sys.executable, "-c", script, "report", out], env=ascii_only)
    assert "Linearβ".encode() in printed
