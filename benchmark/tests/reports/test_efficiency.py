import numpy as np
import pytest

from rq_agent.perception.games import GAMES
from rq_baselines.published import STICKY_LEARNERS, published
from rq_benchmark.plan import run_folder
from rq_benchmark.records.folder import Logged, write_episodes
from rq_benchmark.reports.efficiency import efficiency_figure
from rq_benchmark.reports.results import read_results

ONE_RUN = """
control_episodes = 0
[[train]]
name = "a"
games = ["riverraid"]
frames = "1M"
runs = 1
"""


def drawn(experiment, lengths, scores):
    out = experiment(ONE_RUN, lambda *_: 500)
    log = map(Logged, np.cumsum(lengths).tolist(), scores, strict=True)
    write_episodes(run_folder(out, "a-riverraid", 0), log, ["riverraid"])
    results = read_results(out)
    return efficiency_figure(results.trained(), results).axes[0].lines[0].get_ydata()


def test_episodes_count_equally_as_in_the_published_scores_beside_them(experiment):
    """Weighted by length, these would average 820."""
    assert drawn(experiment, [10, 90] * 10_000, [100, 900] * 10_000) == pytest.approx(500, rel=0.02)


def test_a_stretch_in_which_no_episode_ends_has_no_point(experiment):
    assert drawn(experiment, [400_000, 700_000], [100, 900]).tolist() == [100, 900]


@pytest.mark.parametrize("game", GAMES)
def test_the_best_published_score_at_every_budget_is_drawn(experiment, game):
    results = read_results(experiment(ONE_RUN.replace("riverraid", game), lambda *_: 500))
    lines = efficiency_figure(results.trained(), results).axes[0].lines
    heights = {height for line in lines for height in line.get_ydata()}
    rows = [row for row in published(game) if row.agent in STICKY_LEARNERS]
    for budget in {row.frames for row in rows}:
        assert max(row.mean for row in rows if row.frames <= budget) in heights


def test_two_budgets_of_one_agent_have_a_colour_each(experiment):
    longer = ONE_RUN[ONE_RUN.index("[[") :].replace('"a"', '"b"').replace("1M", "2M")
    results = read_results(experiment(ONE_RUN + longer, lambda *_: 500))
    lines = efficiency_figure(results.trained(), results).axes[0].lines
    assert len({line.get_color() for line in lines if line.get_label().startswith("rq")}) == 2
