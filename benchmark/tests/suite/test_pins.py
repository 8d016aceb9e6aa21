"""The committed pins, as `rqbench regress --scores` checks them."""

import pytest

from rq_benchmark.plan import load_plan
from rq_benchmark.regression import drops, exact
from rq_benchmark.regression import pool as scores
from rq_benchmark.regression.stages import STAGES

pytestmark = pytest.mark.benchmark


@pytest.fixture(scope="module")
def pins(pytestconfig):
    return pytestconfig.rootpath / "baselines" / "pins"


@pytest.fixture(scope="module")
def changes(pins):
    return exact.check(pins)


@pytest.fixture(scope="module")
def judgement(pins, ci):
    return scores.check(pins, ci)


@pytest.mark.parametrize("stage", STAGES)
def test_stage_is_as_pinned(changes, stage):
    assert not changes[stage], "If the change is meant, run `rqbench regress --update`."


@pytest.mark.parametrize("arm", scores.recipes(load_plan("ci")))
def test_scores_are_not_worse_than_pinned(judgement, arm, record_property):
    finding = judgement.pins[arm]
    record_property("verdict", finding.verdict)
    record_property("p_value", finding.p_value)
    record_property("smallest drop caught, in percent", judgement.calibration.smallest_drop[arm])
    assert finding.verdict != "worse", finding


def test_the_pinned_scores_could_catch_a_drop(judgement, record_property):
    calibration = judgement.calibration
    record_property("false alarms", calibration.false_alarms)
    assert None not in calibration.smallest_drop.values()
    error = (drops.ALPHA * (1 - drops.ALPHA) / calibration.trials) ** 0.5  # of the resampling
    assert calibration.false_alarms <= drops.ALPHA + 2 * error
