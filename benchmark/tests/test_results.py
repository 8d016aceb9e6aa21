"""The figures in the README, the manual and the report are those of the records in results/."""

import re
import runpy
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from rq_baselines.published import published_score
from rq_benchmark.display.counts import format_count
from rq_benchmark.plan import load_plan, read_plan
from rq_benchmark.plan.sweeps import final_means
from rq_benchmark.records.settings import Settings
from rq_benchmark.reports import write_report
from rq_benchmark.reports.ranking import rankings
from rq_benchmark.reports.results import game_title, read_results
from rq_benchmark.reports.scores import Sample, difference
from rq_benchmark.reports.transfer import ratio_text, transfers
from rq_benchmark.runs.identity import identify

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "results"
README, RQ_NET, RQ_CAUSAL, READINGS = (
    " ".join((ROOT / page).read_text("utf-8").split())
    for page in ("README.md", "docs/rq-net.md", "docs/rq-causal.md", "docs/readings.md")
)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redrawn") / "results"
    drawn = shutil.ignore_patterns("report.*", "figures", "tables", "ablation", "readings")
    return write_report(shutil.copytree(RESULTS, folder, ignore=drawn))


def row(*cells):
    texts = (each if isinstance(each, str) else f"{each:,.0f}" for each in cells)
    return f"| {' | '.join(texts)} |"


def ours(report, name, protocol, scored_on):
    wanted = name, protocol, scored_on
    return [each for each in report.table2 if (each.name, each.protocol, each.scored_on) == wanted]


def test_the_report_and_its_tables_are_what_the_records_give(report):
    redrawn = Path(report.markdown).parent
    for pattern in "tables/*", "figures/*":
        assert {p.name for p in RESULTS.glob(pattern)} == {p.name for p in redrawn.glob(pattern)}
    for file in [*redrawn.glob("report.*"), *redrawn.glob("tables/*.tex")]:
        kept = RESULTS / file.relative_to(redrawn)
        # Pictures differ between releases of matplotlib.
        old, new = (re.sub(r'"data:[^"]*"', "", each.read_text("utf-8")) for each in (kept, file))
        assert old.split() == new.split(), f"Run `rqbench report results` for {file.name}."


def test_the_records_are_the_whole_full_profile_in_under_20_mb(report):
    assert read_plan(RESULTS).arms == load_plan("full").arms
    assert report.missing == {}
    assert sum(path.stat().st_size for path in RESULTS.rglob("*") if path.is_file()) < 20e6


def test_the_papers_claims_have_the_reports_verdicts(report):
    for claim in report.claims:
        assert row(claim.claim, claim.headline) in README


def test_the_papers_agent_is_quoted_as_recorded(report):
    frozen = {each.arm: each for each in report.table2 if each.scored_on == "frozen"}
    for block in "rq", "rq-400k", "rq-500-episodes", "rq-away", "rq-near", "rq-score":
        each = frozen[f"{block}-riverraid"]
        budget = f"{format_count(each.frames)} frames" if "500" not in block else "500 episodes"
        name = "`rq`" if each.reward == "distance" else f"`rq`, reward `{each.reward}`"
        assert row(name, budget, each.runs, each.mean, each.sd_runs) in README
    assert f"| Random play | | | {frozen['random-riverraid-paper'].mean:,.0f} |" in README
    untrained, later = re.search(
        r"It scores (\S+), and the later tests average (\S+)", report.claims[1].evidence
    ).groups()
    assert f"{later} on average, against {untrained} untrained" in README
    area = report.transfers["rq-transfer-chopper_command-from-riverraid"]["scratch"].area
    assert f"is {area.test.ratio.value:.2f} times scratch's" in README


def test_the_scores_at_400k_are_quoted_as_recorded(report):
    rows = ours(report, "rq-net", "dopamine", "frozen")
    bbf = [published_score(each.game, "bbf_rr8", 400_000).mean for each in rows]
    assert row("`rq-net`, 400k frames", *(each.mean for each in rows)) in README
    assert row("BBF, 400k frames", *bbf) in README
    for each, theirs in zip(rows, bbf, strict=True):
        assert row(game_title(each.game), each.mean, each.sd_runs, theirs) in RQ_NET
    (ratio,) = report.over_bbf.values()
    assert all(f"{ratio:.2f} times BBF" in page for page in (README, RQ_NET))


def test_the_long_runs_are_quoted_as_recorded(report):
    rows, frozen = (ours(report, "rq-net", "machado", kind) for kind in ("training", "frozen"))
    dqn = [published_score(each.game, "dqn", 200_000_000).mean for each in rows]
    assert row("`rq-net`, 10M or 4M frames", *(each.mean for each in rows)) in README
    assert row("DQN, 200M frames", *dqn) in README
    for each, still, theirs in zip(rows, frozen, dqn, strict=True):
        title, frames = game_title(each.game), format_count(each.frames)
        bbf = published_score(each.game, "bbf_rr2", 4_000_000).mean
        assert row(title, frames, each.mean, each.sd_runs, still.mean, theirs, bbf) in RQ_NET


def test_each_transfer_of_rq_net_is_quoted_as_recorded(report):
    pairs = [rivals for arm, rivals in report.transfers.items() if arm.startswith("rq-net")]
    assert pairs
    for rivals in pairs:
        scratch, shuffled = rivals["scratch"], rivals["shuffled"]
        cells = (f"{ratio_text(each.area)}, `{each.verdict}`" for each in (scratch, shuffled))
        assert row(*cells) in RQ_NET
        assert f"{scratch.area.test.ratio.value:.2f} (`{scratch.verdict}`)" in README


@pytest.mark.parametrize(
    ("protocol", "scored_on", "rival", "frames", "sides"),
    [
        ("dopamine", "frozen", "bbf_rr8", 400_000, "+=+=+="),
        ("machado", "training", "dqn", 200_000_000, "++++=="),
        ("machado", "training", "bbf_rr2", 4_000_000, "===---"),
    ],
)
def test_the_games_won_and_lost_are_as_the_pages_say(
    report, protocol, scored_on, rival, frames, sides
):
    """In the order of the README's columns: above, within noise or below."""
    for each, side in zip(ours(report, "rq-net", protocol, scored_on), sides, strict=True):
        theirs = Sample.published(published_score(each.game, rival, frames))
        gap = difference(Sample(each.mean, each.sd_runs, each.runs), theirs)
        assert ("+" if gap.low > 0 else "-" if gap.high < 0 else "=") == side


def test_the_count_of_pairs_that_lose_is_as_recorded():
    pairs = [each for each in transfers(read_results(RESULTS)) if each.pair.block == "rq-net-pairs"]
    lost = sum(each.mean_area("transfer") < each.mean_area("scratch") for each in pairs)
    assert all(f"{lost} of the {len(pairs)} " in page for page in (README, RQ_NET))


def test_rq_causal_is_quoted_as_recorded(report):
    for rows in *report.against.values(), *report.parts.values():
        for name, each in rows.items():
            area = each.area
            cells = area.test.baseline_mean, area.test.other_mean, ratio_text(area)
            assert row(name, *cells, f"{each.p_value:.2g}", f"`{each.verdict}`") in RQ_CAUSAL
    for games in report.against.values():
        for game, each in games.items():
            assert f"{each.area.test.ratio.value:.2f} on {game} (`{each.verdict}`)" in README


def test_the_default_is_the_winner_of_the_study_as_its_page_says():
    assert read_plan(RESULTS / "readings").asked() == load_plan("readings").arms
    (ranking,) = rankings(read_results(RESULTS / "readings"))
    within = [each for each in ranking.entries if not each.point.apart]
    best, default = within[0].runs.settings, identify(Settings(game="riverraid", frames=1), None)
    for name in "reward", "reading", "parameters":
        assert getattr(default.settings, name) == getattr(best, name)
    fresh = fmean(final_means(ranking.again.records))
    assert f"It scores {len(within)} readings" in READINGS
    assert f"scored {within[0].mean:,.0f}**, and {fresh:,.0f} on five" in READINGS
    states = [each.mean for each in within if each.value("reward") in ("near", "away")]
    assert f"from {min(states):,.0f} to {max(states):,.0f}" in READINGS
    assert max(each.mean for each in within if each.value("reading.opposite") == 0) < 2_000


def test_the_ablation_is_quoted_as_recorded():
    rows = runpy.run_path(str(ROOT / "examples/ablation/table.py"))["rows"]
    quoted = dict(re.findall(r"\| `(no-[a-z-]+)` \| [^|]* \| ([^|]*) \|", RQ_NET))
    assert dict(rows(RESULTS / "ablation")) == quoted
