import csv
import io
import json
import re
import subprocess
import sys
from urllib.parse import unquote

import numpy as np
import pytest

from rq_benchmark.cli import main
from rq_benchmark.reports import write_report
from rq_benchmark.reports.paper.figures import running_mean

OWN = """
title = "<script>x</script> *mine*"
[[train]]
name = "a"
games = ["/home/me/a&b.toml"]
agent = "/home/me/=1+1<i>|$_{%.py:A"
relations = "/home/me/mine.py:SET"
frames = "20k"
runs = 2
evaluate_at = [0, "20k"]
[[train]]
name = "several"
games = ["riverraid+seaquest"]
frames = "20k"
runs = 1
evaluate_at = []
[[transfer]]
name = "t"
sources = ["riverraid+seaquest"]
source_frames = "20k"
games = ["/home/me/a&b.toml"]
episodes = 8
runs = 1
"""
TINY = """
control_episodes = 0
[[train]]
name = "rq"
games = ["riverraid"]
frames = 400
runs = 1
first_seed = 1000
evaluation_episodes = 1
"""
BROKEN = """
from rq_baselines.controls import RandomPlay

class Broken(RandomPlay):
    def act(self, observation):
        raise ValueError("no idea")
"""


def test_own_names_stay_text_and_their_folders_stay_private(experiment):
    out = experiment("control_episodes = 0" + OWN, lambda *_: -15)
    write_report(out)
    html, markdown, latex, table = (
        (out / name).read_text()
        for name in ("report.html", "report.md", "tables/table2.tex", "tables/table2.csv")
    )
    for text in (html, markdown, latex, table):
        assert "/home/me" not in text
        assert str(out.parent) not in text
    assert not re.search("<script|<i>|https?://", html)
    assert "=1+1&lt;i&gt;|$_{%.py:A" in html
    assert r"=1+1\<i\>\|\$\_{%.py:A" in markdown
    assert r"$|$\$\_\{\%.py:A {[}a{]}" in latex
    assert r"a\&b.toml" in latex
    (row,) = csv.DictReader(io.StringIO(table))
    assert row["name"].startswith("'=1+1")
    assert float(row["mean"]) < 0
    for words in ("No published score", "relations mine.py:SET", "fewer than two", "no one score"):
        assert words in html
    linked = re.findall(r"\]\((figures/.*)\.png\)", markdown)
    assert len(linked) == html.count("<img") == 4
    for name in map(unquote, linked):
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (out / f"{name}.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("lost", ["", "scratch", "shuffled"])
def test_missing_runs_are_named(experiment, lost):
    toml = '[[transfer]]\nname = "t"\nsources = ["riverraid"]\nsource_frames = "20k"\n'
    toml += 'games = ["chopper_command"]\nframes = "20k"\nruns = 2'
    out = experiment(toml, lambda *_: 500, skip=lambda arm, seed: arm.endswith(lost))
    report = write_report(out)
    assert report.missing
    assert all(arm.endswith(lost) for arm in report.missing)
    for text in (report.text, (out / "report.html").read_text(), (out / "report.md").read_text()):
        assert "Incomplete: the report lacks" in text


def test_redrawing_needs_no_emulator_and_changes_nothing(experiment):
    out = experiment(TINY.replace("400", '"20k"'), lambda *_: 500)
    write_report(out)
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    script = (
        "import sys; sys.modules.update(numba=None, ale_py=None)\n"
        "from rq_benchmark.cli import main; sys.exit(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "report", out, "--json"], capture_output=True, check=True
    )
    assert len(json.loads(done.stdout)["claims"]) == 5
    assert before == {path: path.read_bytes() for path in out.rglob("*.*")}


def test_a_failed_run_still_leaves_a_report_and_exits_2(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.py").write_text(BROKEN)
    bad = TINY[TINY.index("[[") :].replace('"rq"', '"bad"\nagent = "broken.py:Broken"')
    (tmp_path / "tiny.toml").write_text(TINY + bad)
    assert main(["benchmark", "--profile", "tiny.toml", "--workers", "1", "--json"]) == 2
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert report["missing"] == {"bad-riverraid": [1000]}
    assert [row["arm"] for row in report["table2"] if row["arm"]] == ["rq-riverraid"]
    assert re.match("rqbench: 1 run failed.*no idea", printed.err.splitlines()[-1])
    assert "bad-riverraid (1 of 1)" in (tmp_path / "runs/tiny/report.html").read_text()


def test_a_dry_run_writes_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(TINY)
    assert main(["benchmark", "--profile", "tiny.toml", "--dry-run", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["runs"] == 1
    assert not (tmp_path / "runs").exists()


def test_a_folder_without_a_plan_is_refused(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2
    assert "has no plan.json" in capsys.readouterr().err


def test_figure_6_averages_the_last_1000_episodes():
    means = running_mean(np.arange(1500.0))
    assert [means[0], means[999], means[-1]] == [0, 499.5, 999.5]
