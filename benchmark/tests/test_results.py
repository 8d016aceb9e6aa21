"""The figures in the README and the manual are those of the records in results/."""

import re
import runpy
from pathlib import Path

import pytest

from rq_benchmark.reports.results import read_results
from rq_benchmark.reports.sentences import against_bbf
from rq_benchmark.reports.table2 import table2_rows
from rq_benchmark.reports.transfer import transfers

ROOT = Path(__file__).parents[2]
README, RQ_NET, REPORT = (
    (ROOT / page).read_text("utf-8")
    for page in ("README.md", "docs/rq-net.md", "results/report.md")
)


@pytest.fixture(scope="module")
def results():
    return read_results(ROOT / "results")


def test_every_score_of_ours_is_quoted_as_recorded(results):
    ours = [row for rows in table2_rows(results).values() for row in rows if row.kind == "ours"]
    assert ours
    for row in ours:
        assert f"{row.mean:,.1f}" in REPORT
        if row.arm.startswith("rq-net"):
            spread = f" | {row.sd_runs:,.0f}" if row.sd_runs else ""
            assert f"{row.mean:,.0f}{spread}" in RQ_NET
        if row.protocol != "machado":
            assert f"{row.mean:,.0f}" in README


def test_the_ratio_to_bbf_is_quoted_as_recorded(results):
    (ratio,) = against_bbf(results).values()
    assert all(f"{ratio:.2f} times" in page for page in (README, RQ_NET, REPORT))


def test_each_transfer_ratio_is_quoted_as_recorded(results):
    tested = [pair.against["scratch"] for pair in transfers(results) if pair.tested]
    ratios = [each.area.test.ratio.value for each in tested if not isinstance(each, str)]
    assert ratios
    assert all(f"{ratio:.2f}" in page for ratio in ratios for page in (README, RQ_NET, REPORT))


def test_the_ablation_is_quoted_as_recorded():
    rows = runpy.run_path(str(ROOT / "examples/ablation/table.py"))["rows"]
    quoted = dict(re.findall(r"^\| `(no-[a-z-]+)` \| .* \| (.*) \|$", RQ_NET, re.M))
    assert dict(rows(ROOT / "results/ablation")) == quoted
