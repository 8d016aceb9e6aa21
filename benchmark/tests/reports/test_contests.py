"""One block against another, the parts of a policy, and Figure 7."""

import pytest
from msgspec.structs import replace

from rq_agent.learners.causal_graph import Edge
from rq_agent.support.errors import InputError
from rq_agent.support.stored import write_json
from rq_benchmark.plan import load_plan
from rq_benchmark.records.folder import RECORD, read_record
from rq_benchmark.reports import write_report
from rq_benchmark.reports.contests import block_contests, part_contests
from rq_benchmark.reports.results import read_results
from rq_benchmark.scheduling.runner import check_plan
from rq_benchmark.stats import compare, read_curves

AGAINST = """
[[train]]
name = "plain"
games = ["riverraid", "chopper_command"]
frames = "100k"
runs = {runs}

[[train]]
name = "causal"
agent = "rq-causal"
against = "plain"
games = ["riverraid", "chopper_command"]
frames = "100k"
runs = {runs}
"""
PARTS = """
[[transfer]]
name = "t"
agent = "rq-causal"
sources = ["riverraid"]
source_frames = "50k"
games = ["chopper_command"]
frames = "100k"
runs = 6
test = false
parts = ["table", "model"]
"""


def levels(by_arm):
    return lambda name, *_: next((v for end, v in by_arm.items() if name.endswith(end)), 1000)


def verdicts(contest):
    return {row: getattr(found, "verdict", found) for row, found in contest.outcomes.items()}


def test_each_game_gets_the_verdict_of_compare_with_holms_correction(experiment):
    level = levels({"causal-riverraid": 2000, "causal-chopper_command": 500})
    out = experiment(AGAINST.format(runs=8), level)
    (contest,) = block_contests(read_results(out))
    assert verdicts(contest) == {"River Raid": "better", "Chopper Command": "worse"}
    alone = compare(*(read_curves(out / f"runs/{arm}-riverraid") for arm in ("plain", "causal")))
    assert contest.outcomes["River Raid"].p_value == pytest.approx(2 * alone.p_value)
    assert contest.table().rows[0][-1] == "5k"  # the first moment that is looked at
    assert contest.table().rows[1][-1] == "never"


@pytest.mark.parametrize("skipped", ["", "causal-chopper_command"])
def test_a_win_that_does_not_survive_the_correction_is_inconclusive(experiment, skipped):
    """With four runs an arm, p is at least 0.029. A game without runs still counts."""
    level, skip = levels({"causal-riverraid": 2000}), lambda arm, _: arm == skipped
    (contest,) = block_contests(read_results(experiment(AGAINST.format(runs=4), level, skip=skip)))
    found = contest.outcomes["River Raid"]
    assert (found.alone.verdict, found.verdict) == ("better", "inconclusive")
    assert found.area.test.ratio.low <= 1 < found.alone.area.test.ratio.low
    assert ("not tested" in contest.sentence("Chopper Command")) == bool(skipped)


def test_each_part_and_the_whole_meet_scratch(experiment):
    out = experiment(PARTS, levels({"model-only": 2000, "table-only": 500}), noise=0.02)
    results = read_results(out)
    (contest,) = part_contests(results)
    assert verdicts(contest) == {
        "table only": "worse",
        "model only": "better",
        "both": "equivalent",
    }
    assert [runs.settings.only for _, runs in contest.pairs.values()] == ["table", "model", None]
    assert {runs.arm.source for _, runs in contest.pairs.values()} == {"t-source-riverraid"}


def test_the_report_has_the_verdicts_and_the_edges_that_most_runs_hold(experiment):
    out = experiment(AGAINST.format(runs=5) + PARTS, levels({"causal-riverraid": 2000}))
    for seed in range(5):
        folder = out / f"runs/causal-riverraid/seed-{seed}"
        usual = Edge("wall<R>", "left", "wall<R>", -0.1 * (seed + 1), 100, 9)
        rare = Edge("rare", "fire", "reward", 3, 100, 20)
        record = replace(read_record(folder), edges=[usual] if seed < 3 else [rare])
        write_json(folder / RECORD, record)
    report = write_report(out)
    page = (out / "report.html").read_text()
    assert "moving left rather than right makes wall&lt;R&gt; false 20 more times in 100" in page
    assert "When rare" not in page
    assert report.against["causal"]["River Raid"].verdict == "better"
    assert "River Raid: better" in report.text
    assert "River Raid,better" in (out / "tables/against-causal.csv").read_text()
    assert "model only" in (out / "report.md").read_text()
    drawn = {path.stem for path in (out / "figures").glob("*.png")}
    assert {"figure7-causal-riverraid", "parts-t-chopper_command-from-riverraid"} <= drawn


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (AGAINST.replace('against = "plain"', 'against = "causal"'), "No other"),
        (AGAINST.replace('against = "plain"', 'against = "plain"\nprotocol = "machado"'), "under"),
        (AGAINST.replace('"riverraid", ', "", 1), "plays riverraid"),
        (PARTS + 'against = "t"', "its own scratch"),
        (PARTS.replace('"table"', '"tabel"'), "'table'"),
        (PARTS.replace("rq-causal", "rq"), "has no parts"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused_before_any_run(toml, message, tmp_path):
    (tmp_path / "mine.toml").write_text(toml.format(runs=5))
    with pytest.raises(InputError, match=message):
        check_plan(load_plan(tmp_path / "mine.toml"))
