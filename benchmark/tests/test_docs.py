"""The manual's links and examples work."""

import re
from pathlib import Path

import pytest

from rq_benchmark.plan import load_plan
from rq_benchmark.scheduling.runner import check_plan

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_api_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(example("commands.md", "python"), {})
    assert capsys.readouterr().out.startswith("5000 ")


def test_the_example_experiment_is_valid(tmp_path):
    (tmp_path / "mine.toml").write_text(example("experiments.md", "toml"), "utf-8")
    plan = load_plan(tmp_path / "mine.toml")
    check_plan(plan)
    assert len(plan.pairs) == 2
