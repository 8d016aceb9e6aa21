import csv
import io
from statistics import fmean, stdev

import pytest

from rq_baselines.published import published_score
from rq_benchmark.records.folder import Logged, write_episodes
from rq_benchmark.reports import tables
from rq_benchmark.reports.paper.sentences import against_bbf, describe
from rq_benchmark.reports.paper.table2 import game_table, table2_rows
from rq_benchmark.reports.results import read_results

GAMES = ["riverraid", "chopper_command", "seaquest", "demon_attack", "phoenix", "space_invaders"]


def block(frames="1M", runs=5, protocol="machado", games=("riverraid",), more=""):
    return (
        f'[[train]]\nname = "a"\ngames = {list(games)}\nprotocol = "{protocol}"\n'
        f'frames = "{frames}"\nruns = {runs}\n{more}'
    )


def levels(training, frozen=None, constant=1100):
    def level(name, arm, share, is_frozen):
        if arm.role == "control":
            return constant if arm.block == "constant" else 1400
        return frozen if is_frozen and frozen else training

    return level


def sentence(out):
    results = read_results(out)
    return describe(results.arms["a-riverraid"], results)


def test_machado_scores_the_last_100_training_episodes_with_frozen_play_beside(experiment):
    out = experiment(block(runs=3), lambda name, arm, share, frozen: 1000 + 4000 * share)
    dqn, paper, training, frozen, random, constant, *_ = table2_rows(read_results(out))["riverraid"]
    logs = [
        [int(row["score"]) for row in csv.DictReader(io.StringIO(path.read_text()))][-100:]
        for path in out.glob("runs/a-riverraid/*/episodes.csv")
    ]
    assert (training.scored_on, training.episodes, training.runs) == ("training", 100, 3)
    assert training.mean == pytest.approx(fmean(map(fmean, logs)))
    assert training.sd_runs == pytest.approx(stdev(map(fmean, logs)))
    assert training.sd_episodes == pytest.approx(fmean(stdev(log) ** 2 for log in logs) ** 0.5)
    assert frozen.scored_on == "frozen"
    assert frozen.mean > 1.05 * training.mean
    assert (dqn.mean, dqn.sd_runs, dqn.sd_episodes) == (3166.2, 125.2, None)
    assert (paper.mean, paper.sd_runs, paper.sd_episodes) == (2667.1, None, 761.7)
    assert (random.name, constant.name) == ("Random play", "Best constant: LEFTFIRE")


@pytest.mark.parametrize(
    ("score", "words"),
    [(5000, "above DQN's 3,166"), (3200, "within noise of DQN's 3,166"), (2000, "below DQN's")],
)
def test_only_a_difference_beyond_noise_is_a_win(experiment, score, words):
    assert f"training episodes: {words}" in sentence(experiment(block(), levels(score)))


def test_dqn_is_compared_on_training_episodes_and_random_play_on_frozen_ones(experiment):
    text = sentence(experiment(block(), levels(2000, frozen=9000)))
    assert "below DQN's" in text
    assert "Its frozen score" in text
    assert "above random play's" in text
    for absent in ("like for like", "average over learning"):
        assert absent not in text
    assert "above the 1,099 of holding LEFTFIRE" in text


def test_an_arm_above_dqn_meets_the_best_published_for_no_more_frames(experiment):
    out = experiment(block("4M"), levels(5000))
    assert "below the 13,675 of BBF, replay ratio 2 at 4M frames" in sentence(out)
    assert "up to 108,000 frames, and these up to 18,000" in sentence(out)
    assert 13674.9 in [row.mean for row in table2_rows(read_results(out))["riverraid"]]


def test_a_score_that_the_frame_cap_bounds_says_so(experiment):
    out = experiment(block(runs=1), levels(5000))
    assert "reach the cap" not in sentence(out)
    log = [Logged(18_000 * number, 5000) for number in range(1, 57)]
    write_episodes(out / "runs/a-riverraid/seed-0", log, ["riverraid"])
    assert "100% reach the cap of 18,000 frames" in sentence(out)


def test_a_short_single_run_says_so_and_wins_nothing_against_dqn(experiment):
    text = sentence(experiment(block("300k", runs=1), levels(6000)))
    for words in ("a single run", "too little data", "Training was short", "83% of its learning"):
        assert words in text
    assert "above DQN" not in text


def test_another_protocol_is_named_beside_dqn_and_a_better_constant_is_admitted(experiment):
    text = sentence(experiment(block(protocol="paper"), levels(1500, constant=2500)))
    assert "in frozen play: below DQN's" in text
    assert "frame skip 4 against DQN's 5" in text
    assert "and below the 2," in text
    assert "holding LEFTFIRE" in text


def test_a_run_longer_than_dqns_meets_a_dqn_with_no_fewer_frames(experiment):
    text = sentence(experiment(block("11M", runs=2), levels(5000), noise=0.01))
    assert "below DQN's 8,738 at 50M" in text


def test_a_run_with_no_final_test_is_scored_on_training_and_says_so(experiment):
    toml = block(protocol="paper", more='evaluate_at = ["500k"]')
    text = sentence(experiment(toml, levels(2000, frozen=9000)))
    assert "last 100 training episodes: below" in text
    assert "frozen" not in text


def test_the_mean_over_bbf_is_geometric_and_needs_all_six_games(experiment):
    def level(name, arm, share, frozen):
        game = arm.settings.game
        return published_score(game, "bbf_rr8", 400_000).mean * (64 if game == "phoenix" else 1)

    out = experiment(block("400k", 1, "dopamine", GAMES), level, noise=0)
    assert against_bbf(read_results(out)) == {"rq (reward away)": pytest.approx(2, abs=0.01)}
    (out / "runs/a-seaquest/seed-0/run.json").unlink()
    assert against_bbf(read_results(out)) == {}


def test_the_terminal_table_fits_100_columns(experiment):
    out = experiment(block("400k", protocol="dopamine"), levels(25_000))
    text = tables.terminal(game_table("riverraid", table2_rows(read_results(out))["riverraid"]))
    assert "life-loss signal; minimal actions" in text
    assert max(map(len, text.splitlines())) <= 100
