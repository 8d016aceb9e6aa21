import json
import zlib

import numpy as np
import pytest

from rq_agent.support.errors import InputError
from rq_benchmark.cli import main
from rq_benchmark.stats import compare, read_curves

CLEAN = "run,frames,score\na,10,1.5\na,25,2\nb,12,3\nb,30,4.25\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def points(curves):
    return [(curve.frames.tolist(), curve.scores.tolist()) for curve in curves]


def write_run(folder, score, source_frames=0, **settings):
    write(folder / "episodes.csv", f"episode,frames,score\n1,60,{score}\n2,130,{2 * score}\n")
    seed = zlib.crc32(folder.name.encode())
    record = {
        "format": 1,
        "settings": {"game": "riverraid", "agent": "rq", "protocol": "paper", "seed": seed}
        | {"frames": 100, "episodes": None}
        | settings,
        "digests": {},
        "versions": {},
        "commit": None,
        "frames": 100,
        "source_frames": source_frames,
        "evaluations": [{"frames": 0, "episodes": 0, "epsilon": 0.01, "scores": [0, score]}],
    }
    write(folder / "run.json", json.dumps(record))


def write_monitor(path, rows, t_start=0, env="Pong"):
    header = json.dumps({"t_start": t_start, "env_id": env})
    return write(path, f"#{header}\nr,l,t\n{rows}")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My results\n\n" + CLEAN.replace("\nb,12", "\n,,\n\nb,12"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").replace("run, frames", "Seed, FRAMES"),
        'score,note,frames,run\n2,"x,y",25,a\n3,,12,b\n1.5,,1e1,a\n4.25,,30,b',
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    curves = read_curves(write(tmp_path / "arm.csv", text))
    assert points(curves) == [([10, 25], [1.5, 2]), ([12, 30], [3, 4.25])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("run,frames,score\n", "no scores"),
        ("run,frames,score,score\na,1,2,3", "two columns named 'score'"),
        ("Title\n" + CLEAN + "b,40,NaN", "line 7: score is 'NaN'"),
        (CLEAN + "b,40", "line 6: score is ''"),
        (CLEAN + "b,40,1,5", "line 6: more cells"),
        (CLEAN + ",40,1", "run is empty"),
        (CLEAN + "Total,77,10.75", "run 'Total' has a single line"),
        (CLEAN + "b,30,1", "run b of .* do not rise at 30"),
        ("run;frames;score\na;10;1.234", "'1.234' may hold a decimal mark or a thousands"),
        ("game,run,frames,score\nx,1,5,5\ny,2,5,5", "game 'y' follows 'x'"),
        ("step,timesteps,score\n1,50,1", "several columns of steps"),
        ("r,l,t\n1,0,1", "episode of length 0"),
        ("x" * 200_000, "no header"),
        (CLEAN + "x" * 200_000, "line 6: field larger"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_files_name_their_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_curves(write(tmp_path / "arm.csv", text))


def grid(path, frames, score):
    lines = [f"{run},{x},{score(x) + run}" for run in range(5) for x in frames]
    return write(path, "\n".join(["run,frames,score", *lines]))


def test_logging_less_often_is_no_gain(tmp_path):
    fine = read_curves(grid(tmp_path / "fine.csv", range(10, 1001, 10), float))
    coarse = grid(tmp_path / "coarse.csv", range(200, 1001, 200), float)
    assert compare(fine, read_curves(coarse)).p_value == 1
    with pytest.raises(InputError, match="differ in rows"):
        compare(fine, read_curves(coarse, rows="episodes"))


def test_a_log_that_begins_late_is_not_stretched_back_to_frame_0(tmp_path):
    frames = np.cumsum([9, 11] * 50)
    whole = read_curves(grid(tmp_path / "whole.csv", frames, float), rows="episodes")
    late = read_curves(grid(tmp_path / "late.csv", frames[49:], float), rows="episodes")
    result = compare(whole, late)
    assert (result.start, result.p_value) == (500, 1)
    early = read_curves(grid(tmp_path / "early.csv", frames[:40], float), rows="episodes")
    with pytest.raises(InputError, match="do not overlap"):
        compare(early, late)


def test_a_row_at_frame_0_is_the_jumpstart(tmp_path):
    (curve,) = read_curves(write(tmp_path / "a.csv", "frames,score\n0,7\n10,1\n25,2"))
    assert (curve.jumpstart, curve.frames.tolist()) == (7, [10, 25])


def test_monitor_files_are_a_run_each_and_count_steps(tmp_path):
    write_monitor(tmp_path / "arm/a.monitor.csv", "1,10,0.1\n2,20,0.2\n")
    write_monitor(tmp_path / "arm/b/monitor.csv", "3,5,0.1\n")
    write(tmp_path / "arm/b/progress.csv", "time/fps\n100\n")
    in_frames = read_curves(tmp_path / "arm", frame_skip=4)
    assert points(in_frames) == [([40, 120], [1, 2]), ([20], [3])]
    with pytest.raises(InputError, match="Give --frame-skip"):
        compare(read_curves(tmp_path / "arm"), read_curves(write(tmp_path / "a.csv", CLEAN)))


def test_parallel_environments_are_one_run_in_order_of_time(tmp_path):
    write_monitor(tmp_path / "0.monitor.csv", "1,10,1\n3,10,5\n", t_start=100)
    write_monitor(tmp_path / "1.monitor.csv", "2,5,0.5\n", t_start=102)
    assert points(read_curves(tmp_path)) == [([10, 15, 25], [1, 2, 3])]


def test_a_run_folder_brings_its_budget_jumpstart_and_source(tmp_path):
    write_run(tmp_path / "seed-0", 10, source_frames=500)
    for path in (tmp_path, tmp_path / "seed-0", tmp_path / "seed-0/episodes.csv"):
        (curve,) = read_curves(path)
        assert (curve.end, curve.jumpstart, curve.source_frames) == (100, 5, 500)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda run: write(run / "settings.json", "{}"), "seed-1 is an unfinished run"),
        (lambda run: write(run / "checkpoint.npz", ""), "seed-1 is an unfinished run"),
        (lambda run: run.mkdir(), "seed-1 holds no run"),
        (lambda run: write(run / "run.json", '{"format": 2}'), r"run\.json"),
        (lambda run: write_run(run, 2, agent="rq-net"), "different agent"),
        (lambda run: write_run(run, 2, parameters={"gamma": 0.9}), "different parameters"),
        (lambda run: write_run(run, 2, seed=zlib.crc32(b"seed-0")), "share a seed"),
        (lambda run: write_run(run, 2, source_frames=9), "different initial policy"),
        (lambda run: write(run / "arm.csv", CLEAN), "holds 2 runs"),
        (
            lambda run: (write_run(run, 2), write(run / "episodes.csv", "frames,score\n60,1")),
            "stops before",
        ),
    ],
)
def test_a_doubtful_run_is_never_used_or_dropped_silently(tmp_path, spoil, message):
    write_run(tmp_path / "seed-0", 1)
    spoil(tmp_path / "seed-1")
    with pytest.raises(InputError, match=message):
        read_curves(tmp_path)


@pytest.mark.parametrize(
    ("env", "same"),
    [("RiverraidNoFrameskip-v4", True), ("ALE/Riverraid-v5", True), ("PongNoFrameskip-v4", False)],
)
def test_a_monitor_meets_our_runs_only_on_the_same_game(tmp_path, env, same):
    for seed in range(2):
        write_run(tmp_path / f"ours/seed-{seed}", 100 + seed)
        write_monitor(tmp_path / f"theirs/s{seed}.monitor.csv", f"{seed},50,1\n2,50,2", env=env)
    skip = None if "NoFrameskip" in env else 1
    arms = [read_curves(tmp_path / arm, frame_skip=skip) for arm in ("ours", "theirs")]
    if same:
        assert compare(*arms).area.transfer == [1, 1.5]
    else:
        with pytest.raises(InputError, match="differ in game"):
            compare(*arms)


def run_command(tmp_path, *options, **transfer_settings):
    for seed in range(5):
        write_run(tmp_path / f"scratch/seed-{seed}", 100 + seed)
        write_run(tmp_path / f"transfer/seed-{seed}", 200 + seed, **transfer_settings)
    return main(["compare", str(tmp_path / "scratch"), str(tmp_path / "transfer"), *options])


def test_the_command_prints_json(tmp_path, capsys):
    assert run_command(tmp_path, "--json", "--budget", "0.08k", "--source-frames", "10") == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["verdict"], result["budget"]) == ("better", 80)
    assert result["p_value"] == pytest.approx(2 / 252)
    assert result["area"]["scratch"][0] == pytest.approx(125)
    assert "charged_area" in result["secondary"]


def test_the_command_prints_text(tmp_path, capsys):
    assert run_command(tmp_path) == 0
    assert capsys.readouterr().out.startswith("better: transfer's area is 1.98 times")


@pytest.mark.parametrize("setting", [{"game": "phoenix"}, {"protocol": "machado"}])
def test_the_command_refuses_arms_of_different_games_or_protocols(tmp_path, capsys, setting):
    assert run_command(tmp_path, **setting) == 2
    ((key, value),) = setting.items()
    error = capsys.readouterr().err
    assert f"differ in {key}" in error
    assert value in error


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("episode,frames,score\n1,900,1\n2,700,2\n3,800,3", "do not rise with the episode"),
        ("algorithm,run,frames,score\nppo,1,10,5\nppo,1,20,5\ndqn,1,15,9", "algorithm"),
    ],
)
def test_rows_that_are_no_one_curve_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_curves(write(tmp_path / "arm.csv", text))


def test_a_monitor_inside_the_frame_skip_already_counts_frames(tmp_path):
    path = write_monitor(tmp_path / "monitor.csv", "1,10,1\n2,20,2", env="PongNoFrameskip-v4")
    assert read_curves(path, frame_skip=4)[0].frames.tolist() == [10, 30]


@pytest.mark.parametrize(
    "option", [{"x_column": "t"}, {"x_counts": "totals"}, {"rows": "episodes"}]
)
def test_an_option_that_neither_arm_has_a_use_for_is_refused(save, tmp_path, option):
    for arm, run in [(arm, run) for arm in (0, 1) for run in range(3)]:
        rows = [(10 * arm + run + n, 100 + n, n) for n in range(9)]
        save(f"{arm}/s{run}.monitor.csv", "r,l,t", rows)
    arms = [read_curves(tmp_path / arm, **option) for arm in "01"]
    with pytest.raises(InputError, match="has no effect on these logs"):
        compare(*arms)
