import json

import numpy as np
import pytest

from rq_agent.support.errors import InputError
from rq_benchmark.cli import main
from rq_benchmark.stats import Curve, compare, read_curves

HEADER = "run,frames,score"
GRID = np.arange(20_000, 100_001, 20_000)
LENGTHS = np.random.default_rng(0).integers(900, 4000, (5, 30))


def rows(frames_by_run):
    return [
        (run, frames, 100 * (at + 1) + run)
        for run, all_frames in enumerate(frames_by_run)
        for at, frames in enumerate(all_frames)
    ]


def test_one_late_snapshot_changes_nothing(save):
    scratch = read_curves(save("a.csv", HEADER, rows([GRID] * 5)))
    transfer = read_curves(save("b.csv", HEADER, rows([[*GRID[:-1], 100_004], *[GRID] * 4])))
    result = compare(scratch, transfer)
    assert result.verdict == "equivalent"
    assert result.area.test.ratio.value == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    "frames",
    [
        GRID + np.random.default_rng(0).integers(0, 2000, (5, 5)),
        [[1000, 2000, 5000, 10_000, 50_000]] * 5,
        [GRID, *LENGTHS.cumsum(axis=1)[1:]],
        LENGTHS.cumsum(axis=1) * 100,
    ],
    ids=["jittered", "shared", "mixed", "sparse"],
)
def test_rows_that_may_be_either_need_the_option(save, frames):
    path = save("a.csv", HEADER, rows(frames))
    with pytest.raises(InputError, match="--rows"):
        read_curves(path)
    assert all(curve.snapshots for curve in read_curves(path, rows="snapshots"))


def test_episodes_need_no_option_in_any_order(save):
    lines = np.random.default_rng(1).permutation(rows(LENGTHS.cumsum(axis=1)))
    curves = sorted(read_curves(save("a.csv", HEADER, lines)), key=lambda curve: curve.name)
    assert not any(curve.snapshots for curve in curves)
    assert np.array_equal([curve.frames for curve in curves], LENGTHS.cumsum(axis=1))


def test_a_log_of_every_tenth_episode_needs_the_option(save):
    lines = [(10 * at, x, at) for at, x in enumerate(LENGTHS[0].cumsum())]
    with pytest.raises(InputError, match="--rows"):
        read_curves(save("a.csv", "episode,frames,score", lines))


def test_curves_of_ones_own_are_not_mixed_either():
    arms = [[Curve(GRID, GRID + run, snapshots=kind) for run in range(5)] for kind in (True, False)]
    with pytest.raises(InputError, match="differ in rows"):
        compare(*arms)


@pytest.mark.parametrize("heading", ["steps", "frames", "timesteps"])
def test_lengths_never_pass_for_running_totals(save, heading):
    path = save("a.csv", f"run,{heading},score", rows(LENGTHS))
    with pytest.raises(InputError, match="--x-counts lengths"):
        read_curves(path)
    curves = read_curves(path, x_counts="lengths")
    assert np.array_equal([curve.frames for curve in curves], LENGTHS.cumsum(axis=1))
    assert curves[0].scores[:3].tolist() == [100, 200, 300]


def test_lengths_that_happen_to_rise_do_not_either(save):
    with pytest.raises(InputError, match="--x-counts lengths"):
        read_curves(save("a.csv", "run,steps,score", rows(np.sort(LENGTHS // 4 + 1000))))


@pytest.mark.parametrize("column", ["game", "env", "env_id", "Environment"])
def test_the_game_is_found_in_any_of_its_columns_and_spellings(save, column):
    def arm(column, game):
        lines = [(game, *line) for line in rows([GRID] * 5)]
        return read_curves(save("a.csv", f"{column},{HEADER}", lines))

    ours = arm("game", "chopper_command")
    assert compare(ours, arm(column, "ALE/ChopperCommand-v5")).p_value == 1
    with pytest.raises(InputError, match="differ in game"):
        compare(ours, arm(column, "ALE/Pong-v5"))


def test_seeds_under_one_name_are_not_merged(save):
    path = save("a.csv", "run,seed,frames,score", [("ppo", *line) for line in rows([GRID] * 5)])
    with pytest.raises(InputError, match="--run-column"):
        read_curves(path)
    assert len(read_curves(path, run_column="seed")) == 5


def test_a_column_of_means_is_not_read_as_episodes(save):
    path = save("a.csv", "run,frames,mean_return", rows(LENGTHS.cumsum(axis=1)))
    assert read_curves(path, score_column="mean_return")[0].snapshots


def test_the_command_reads_named_columns_and_says_so(save, capsys):
    first = save("a.csv", "Trial,Env Steps,Points,score", [(*r, 0) for r in rows([GRID] * 5)])
    second = save("b.csv", "Trial,Env Steps,Won", rows([GRID] * 5))
    command = ["compare", str(first), str(second), "--run-column=trial", "--x-column=env steps"]
    assert main([*command, "--score-column=points"]) == 2
    assert "no column 'points'" in capsys.readouterr().err
    assert main([*command, "--score-column=points", "--score-column=won", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["unit"], result["area"]["scratch"][0], result["p_value"]) == ("steps", 300, 1)
    assert "Trial, Env Steps and Won" in result["transfer_read"]["read_as"][0]
