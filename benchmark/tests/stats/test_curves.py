import numpy as np
import pytest
from scipy import stats

from rq_agent.support.errors import InputError
from rq_benchmark.stats import Curve, band, measures


def test_an_episode_covers_its_own_frames_and_the_last_counts_up_to_the_budget():
    curve = Curve([10, 40, 200], [1, 2, 10], budget=100)
    assert curve.end == 100
    assert measures.area(curve, 0, 100) == pytest.approx((10 * 1 + 30 * 2 + 60 * 10) / 100)
    assert measures.final_score(curve, 0, 42) == pytest.approx((2.2 * 2 + 2 * 10) / 4.2)


def test_heights_match_a_frame_by_frame_expansion():
    rng = np.random.default_rng(0)
    lengths, scores = rng.integers(1, 40, 60), rng.normal(size=60)
    expected = np.repeat(scores, lengths)[:700].reshape(-1, 7).mean(axis=1)
    assert Curve(lengths.cumsum(), scores).heights(np.arange(0, 701, 7)) == pytest.approx(expected)


def test_snapshots_are_joined_by_lines():
    curve = Curve([10, 20, 30], [0, 10, 0], snapshots=True)
    assert curve.start == 10
    assert curve.heights([10, 15, 25, 30]) == pytest.approx([2.5, 7.5, 2.5])


def test_a_threshold_must_be_held_and_not_just_touched():
    scores = np.where(np.arange(1000) < 500, 0, 100)
    scores[100] = 400
    curve = Curve(np.arange(1, 1001), scores)
    assert measures.frames_to(100, curve, 0, 1000) == pytest.approx(550, abs=1)
    assert measures.frames_to(101, curve, 0, 1000) is None


def test_instability_measures_noise_and_not_the_rise():
    frames = np.arange(1, 21)
    assert measures.instability(Curve(frames, 7.3 * frames), 0, 20) == 0
    noise = np.random.default_rng(0).normal(0, 10, (300, 20))
    found = [measures.instability(Curve(frames, 79 + 2 * frames + row), 0, 20) for row in noise]
    assert np.mean(found) == pytest.approx(0.1, rel=0.1)


def test_the_band_is_a_t_interval_over_runs():
    curves = [Curve([50, 100 + level], [level, 2 * level]) for level in (0, 1, 5)]
    found = band(curves, bins=2)
    assert found.frames.tolist() == [25, 75]
    interval = stats.ttest_1samp([0, 2, 10], 0).confidence_interval()
    assert (found.low[1], found.mean[1], found.high[1]) == pytest.approx(
        (interval.low, 4, interval.high)
    )
    assert band(curves[:1]).low is None


@pytest.mark.parametrize(
    ("frames", "scores", "message"),
    [
        ([], [], "no score"),
        ([1, 2], [1], "unequal"),
        ([1, 2], [1, np.nan], "holds nan"),
        ([1, 3, 3], [1, 2, 3], "do not rise at 3"),
        ([-1, 3], [1, 2], "do not rise at -1"),
    ],
)
def test_bad_curves_are_refused(frames, scores, message):
    with pytest.raises(InputError, match=message):
        Curve(frames, scores)
