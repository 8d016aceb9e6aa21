import json

import numpy as np
import pytest

from rq_agent.support.errors import InputError
from rq_benchmark.stats import compare, read_curves, render

PROGRESS = "rollout/ep_rew_mean,time/fps,time/total_timesteps,eval/mean_reward"
DUMPS = [("", 9, 50, ""), (1, 9, 100, ""), ("", "", 150, 7), (2, 9, 230, ""), ("", "", 300, 8)]


def header(columns="r,l,t", env="ALE/Pong-v5", t_start=0):
    return f"#{json.dumps({'t_start': t_start, 'env_id': env})}\n{columns}"


def points(curve):
    return curve.frames.tolist(), curve.scores.tolist()


def test_a_monitor_is_known_by_its_content_and_the_rest_is_listed(save, tmp_path):
    for score, name in enumerate(["s0.monitor.csv", "monitor_s3.csv", "monitor (1).csv", "X.CSV"]):
        save(name, header(), [(score, 10, 1), (9, 10, 2)])
    others = [
        save("eval.monitor.csv", header(), [(99, 10, 1)]),
        save("eval/monitor.csv", header(), [(99, 10, 1)]).parent,
        save("progress.csv", PROGRESS, DUMPS),
        save("s9.txt", header(), [(99, 10, 1)]),
    ]
    curves = read_curves(tmp_path)
    assert sorted(curve.scores[0] for curve in curves) == [0, 1, 2, 3]
    result = compare(curves, curves)
    assert result.scratch_read.left_out == sorted(map(str, others))
    assert all(str(path) in render(result) for path in others)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("monitor_s3.csv", header(), "--pattern"),
        ("runs.csv", "r2,frames,score", "--pattern"),
        ("1.monitor.csv", header(env="ALE/Qbert-v5"), "mixes the games"),
        ("1.monitor.csv", header(t_start=86_400), "not of one run"),
    ],
)
def test_what_may_be_another_run_is_not_merged_or_dropped(save, tmp_path, name, text, message):
    save("0.monitor.csv", header(), [(1, 10, 1)])
    save(name, text, [(1, 10, 1)])
    with pytest.raises(InputError, match=message):
        read_curves(tmp_path)


def test_information_columns_are_not_taken_for_the_monitors_own(save):
    lines = [(1, 10, 1, 50, 40, 7), (2, 20, 2, 60, 120, 8)]
    path = save("monitor.csv", header("r,l,t,score,frames,seed"), lines)
    assert [points(curve) for curve in read_curves(path)] == [([10, 30], [1, 2])]
    assert read_curves(path, score_column="score")[0].scores.tolist() == [50, 60]


@pytest.mark.parametrize("late_time", [2, 7], ids=["seen by both clocks", "hidden from one"])
def test_episodes_after_a_restart_come_after_those_before_it(save, tmp_path, late_time):
    save("0.monitor.csv", header(), [(1, 10, 3), (3, 10, 6), (5, 10, 1)])
    save("1.monitor.csv", header(), [(2, 12, 4), (4, 10, 6.5), (6, 10, late_time)])
    save("2.monitor.csv", header(), [])
    (curve,) = read_curves(tmp_path)
    assert points(curve) == ([10, 22, 32, 42, 52, 62], [1, 2, 3, 4, 5, 6])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (header("r,l,t,lives"), [(50, 900, at, 2 - at % 3) for at in range(6)]),
        (header(env="RiverraidNoFrameskip-v4"), [(6, 170, at) for at in range(30)]),
    ],
)
def test_a_monitor_of_lives_is_refused(save, text, lines):
    with pytest.raises(InputError, match="inside the wrappers"):
        read_curves(save("monitor.csv", text, lines))


def test_progress_is_sparse_snapshots_in_steps(save):
    path = save("progress.csv", PROGRESS, DUMPS)
    (curve,) = read_curves(path, frame_skip=4, rows="episodes")
    assert (points(curve), curve.snapshots) == (([400, 920], [1, 2]), True)
    assert points(*read_curves(path, score_column="eval/mean_reward")) == ([150, 300], [7, 8])


def test_each_log_of_a_run_can_be_chosen_and_none_meets_another(save, tmp_path):
    for run in range(2):
        save(f"{run}/0.monitor.csv", header(), [(run, 100, 1), (5, 200, 2)])
        save(f"{run}/progress.csv", PROGRESS, [*DUMPS, (run, 9, 400, "")])
        results = [[1, 3], [5, 7 + 2 * run]]
        np.savez(tmp_path / f"{run}/evaluations.npz", timesteps=[100, 200], results=results)
    monitors, progress, evaluations = (
        read_curves(tmp_path, pattern=pattern) for pattern in (None, "progress*", "*.npz")
    )
    assert points(monitors[1]) == ([100, 300], [1, 5])
    assert points(progress[1]) == ([100, 230, 400], [1, 2, 1])
    assert points(evaluations[1]) == ([100, 200], [2, 7])
    for arms in (monitors, progress), (progress, evaluations):
        with pytest.raises(InputError, match="differ in kind of score"):
            compare(*arms)


@pytest.mark.parametrize("results", [np.array([[1], None], object), [[1], [np.nan]], [[1]]])
def test_unusable_evaluations_are_refused_without_unpickling(tmp_path, results):
    np.savez(tmp_path / "evaluations.npz", timesteps=[1, 2], results=results)
    with pytest.raises(InputError, match="finite results"):
        read_curves(tmp_path / "evaluations.npz")
