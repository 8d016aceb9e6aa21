from itertools import accumulate

import pytest

from rq_benchmark.records.folder import Logged, write_episodes
from rq_benchmark.reports.paper.claims import judge_claims
from rq_benchmark.reports.results import read_results
from rq_benchmark.reports.transfer import ratio_table, transfers

UNTESTED = "not tested by this profile"
TRAIN = """
[[train]]
name = "a"
games = ["riverraid"]
episodes = 1200
evaluate_at = [0, 400, 800, 1200]
evaluation_episodes = 20
"""
TRANSFER = """
[[transfer]]
name = "t"
sources = ["riverraid"]
source_episodes = 400
games = ["chopper_command"]
frames = "1M"
"""


def claims(out):
    results = read_results(out)
    return judge_claims(results, transfers(results))


def headlines(out):
    return [claim.headline for claim in claims(out)]


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        (1000, 3200, ["supported", "supported"]),
        (2530, 2530, ["inconclusive", "inconclusive"]),
        (3000, 1500, ["not supported", "not supported"]),
    ],
)
def test_the_claims_about_river_raid(experiment, first, last, expected):
    out = experiment(TRAIN, lambda name, arm, share, frozen: first + share * (last - first))
    assert headlines(out) == [*expected, UNTESTED, UNTESTED, UNTESTED]
    assert "frame skip 4 against DQN's 5" in claims(out)[0].caveat


def test_a_jump_from_the_untrained_agent_is_no_rise(experiment):
    out = experiment(TRAIN, lambda name, arm, share, frozen: 2000 if share else 100)
    assert headlines(out)[1] == "inconclusive"


def test_a_fall_from_the_untrained_agent_is_told(experiment):
    out = experiment(TRAIN, lambda name, arm, share, frozen: 900 if share else 1500, noise=0)
    assert (
        "It scores 1,500, and the later tests average 900 (change -600" in claims(out)[1].evidence
    )


@pytest.mark.parametrize(
    "other", ['agent = "rq-net"', 'relations = "rich"', "parameters = {gamma = 0.9}"]
)
def test_only_the_papers_agent_speaks_for_the_paper(experiment, other):
    out = experiment(f"{TRAIN}{other}{TRANSFER}{other}", lambda *_: 5000)
    assert headlines(out) == [UNTESTED] * 5


def test_the_best_arm_is_not_picked(experiment):
    toml = TRAIN + 'reward = "score"' + TRAIN.replace('"a"', '"b"') + TRAIN.replace('"a"', '"c"')
    out = experiment(toml, lambda name, arm, *_: 1000 if arm.block == "b" else 5000)
    assert headlines(out)[0] == "not supported"


@pytest.mark.parametrize(
    ("gains", "start", "knowledge"),
    [
        ({"transfer": 2}, "supported", "supported"),
        ({"transfer": 2, "blind": 3}, "supported", "not supported"),
        ({"transfer": 0.5}, "not supported", "not supported"),
    ],
)
def test_knowledge_must_beat_the_controls_too(experiment, gains, start, knowledge):
    found = headlines(experiment(TRANSFER, lambda name, arm, *_: 1000 * gains.get(arm.role, 1)))
    assert (found[2], found[4]) == (start, knowledge)


def test_stability_is_supported_when_scratch_wobbles(experiment):
    def level(name, arm, share, frozen):
        return 1000 + 900 * (arm.role == "scratch") * (int(share * 20) % 2)

    assert headlines(experiment(TRANSFER, level))[3] == "supported"


def test_idling_to_the_frame_cap_does_not_pass_for_stability(experiment):
    out = experiment(TRANSFER, lambda name, arm, share, _: 1000 + 900 * (int(share * 20) % 2))
    for seed, folder in enumerate(sorted(out.glob("runs/t-*-from-riverraid/seed-*"))):
        wobbling = [(2_500, 300 + seed + 2_000 * (n // 2 % 2)) for n in range(40)]
        episodes = [each for n in range(40) for each in (wobbling[n], (18_000, 1_000 + seed))]
        episodes += [(18_000, 1_000)] * 10
        ends = accumulate(length for length, _ in episodes)
        log = [Logged(end, score) for end, (_, score) in zip(ends, episodes, strict=True)]
        write_episodes(folder, log, ["chopper_command"])
    (pair,) = transfers(read_results(out))
    assert pair.against["scratch"].secondary["instability"].verdict == "better"
    assert claims(out)[3].verdict == "inconclusive"
    assert "0% for scratch, 90% for transfer" in claims(out)[3].evidence


def test_short_single_runs_settle_nothing(experiment):
    toml = TRANSFER.replace("1M", "100k") + "runs = 1"
    out = experiment(toml, lambda name, arm, *_: 9000 if arm.role == "transfer" else 1000)
    assert headlines(out)[2:] == ["inconclusive in short runs"] * 3
    assert "single run" in claims(out)[4].caveat


def test_runs_too_short_to_measure_stability_leave_it_untested(experiment):
    out = experiment(TRANSFER.replace("1M", "20k"), lambda *_: 1000)
    assert headlines(out)[3] == UNTESTED


def test_unfinished_runs_are_not_called_unplanned(experiment):
    out = experiment(TRAIN + TRANSFER, None, skip=lambda *_: True)
    assert headlines(out) == ["runs missing"] * 5


def test_described_pairs_have_sources_as_rows(experiment):
    games = '["riverraid", "seaquest"]'
    toml = TRANSFER.replace('["riverraid"]', games).replace('["chopper_command"]', games)
    out = experiment(
        toml + "test = false\nruns = 1",
        lambda name, *_: 300 if name == "t-seaquest-from-riverraid" else 100,
        noise=0,
    )
    table, _ = ratio_table(transfers(read_results(out)))
    assert table.headers == ["source", "River Raid", "Seaquest"]
    assert table.rows == [["River Raid", "", "3.00"], ["Seaquest", "1.00", ""]]
