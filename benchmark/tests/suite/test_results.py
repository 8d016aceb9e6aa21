"""What the ci profile measured. The figures are properties in the JUnit XML."""

from statistics import fmean

import pytest

from rq_baselines.published import published_score
from rq_benchmark import stats
from rq_benchmark.plan import load_plan, read_plan
from rq_benchmark.reports.results import read_results
from rq_benchmark.reports.scores import Sample, difference, frozen_score

pytestmark = pytest.mark.benchmark

DQN = published_score("riverraid", "dqn", 10_000_000)


def frozen_mean_on_river_raid(ci, agent, record_property):
    plan, name = read_plan(ci), f"{agent}-riverraid"
    records = list(plan.records(ci, name).values())
    assert len(records) == len(plan.arms[name].seeds)
    for record in records:
        assert (record.settings.agent, record.settings.protocol) == (agent, DQN.source.nearest)
    assert sum(len(record.final.scores) for record in records) == 100
    mean = fmean(record.final.mean for record in records)
    record_property("frozen mean", round(mean, 1))
    record_property("each run's frozen mean", [record.final.mean for record in records])
    record_property("training frames", records[0].frames)
    record_property("DQN at 10M frames", DQN.mean)
    record_property("DQN's scoring", DQN.source.scoring)
    return mean


def test_rq_is_above_random_play_on_river_raid(ci, record_property):
    mean = frozen_mean_on_river_raid(ci, "rq", record_property)
    record_property("share of DQN", round(mean / DQN.mean, 3))
    arms = read_results(ci).arms
    random = Sample.of(frozen_score(arms["random-riverraid-machado"]).by_run[0])
    record_property("random play", random.mean)
    assert difference(frozen_score(arms["rq-riverraid"]).over_runs, random).low > 0


def test_rq_net_passes_dqn_on_river_raid(ci, record_property):
    assert frozen_mean_on_river_raid(ci, "rq-net", record_property) > DQN.mean


@pytest.mark.parametrize("pair", load_plan("ci").pairs, ids=lambda pair: pair.transfer)
def test_scratch_against_transfer_is_recorded(ci, pair, record_property):
    """Transfer need not win. Every run must count, and each transfer must have had a source."""
    arms = pair.scratch, pair.transfer
    scratch, transfer = (stats.read_curves(ci / "runs" / arm) for arm in arms)
    assert len(scratch) == len(transfer) == len(read_plan(ci).arms[pair.transfer].seeds)
    assert all(curve.source_frames for curve in transfer)
    comparison = stats.compare(scratch, transfer)
    record_property("verdict", comparison.verdict)
    record_property("p_value", comparison.p_value)
    record_property("scratch's area", comparison.area.test.baseline_mean)
    record_property("transfer's area", comparison.area.test.other_mean)


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_the_report_is_written(ci, name):
    assert "River Raid" in (ci / name).read_text("utf-8")
