import pytest

from rq_agent.support.errors import InputError
from rq_benchmark.stats import compare, read_curves

TENSORBOARD = "Wall time,Step,Value"


def wide(x, *columns):
    return ",".join([x, *(f'"{each}{end}"' for each in columns for end in ("", "__MIN", "__MAX"))])


def cells(x, *values):
    return [x, *(cell for v in values for cell in ((v, v - 1, v + 1) if v else [""] * 3))]


def points(curves):
    return [(curve.frames.tolist(), curve.scores.tolist()) for curve in curves]


def test_tensorboard_averages_the_values_of_one_step(save):
    path = save("a.csv", TENSORBOARD, [(1, 100, 1), (2, 250, 2), (3, 250, 4), (4, 300, 5)])
    curves = read_curves(path, frame_skip=4)
    assert (points(curves), curves[0].snapshots) == ([([400, 1000, 1200], [1, 3, 5])], True)


@pytest.mark.parametrize(
    ("steps", "message"), [([100, 200, 150, 300], "go back after 200"), ([1, 2, 3], "--x-column")]
)
def test_steps_that_are_not_one_runs_training_are_refused(save, steps, message):
    with pytest.raises(InputError, match=message):
        read_curves(save("a.csv", TENSORBOARD, [(at, x, 1) for at, x in enumerate(steps)]))


def test_downloads_of_different_tags_are_no_arm(save, tmp_path):
    for tag in "rollout_ep_rew_mean", "train_loss":
        save(f"run-PPO_1-tag-{tag}.csv", TENSORBOARD, [(1, 100, 1), (2, 200, 2)])
    with pytest.raises(InputError, match="different metric"):
        read_curves(tmp_path)
    assert len(read_curves(tmp_path, pattern="*rew*")) == 1


def test_wandb_has_a_sparse_column_a_run(save):
    header = wide("global_step", "a - 1 - _step", "a - 1 - return", "b - _step", "b - return")
    lines = [cells(100, 1, 5, 0, 0), cells(150, 0, 0, 1, 6), cells(200, 2, 7, 2, 8)]
    assert points(read_curves(save("a.csv", header, lines))) == [
        ([100, 200], [5, 7]),
        ([150, 200], [6, 8]),
    ]


def test_added_and_moved_columns_change_nothing(save):
    tensorboard = save("a.csv", f"note,{TENSORBOARD}", [("x", 1, 100, 1), ("y", 2, 200, 3)])
    lines = [[*cells("x", 1), 100], [*cells("y", 3), 200]]
    wandb = save("b.csv", wide("note", "a - return") + ",Step", lines)
    assert points(read_curves(tensorboard) + read_curves(wandb)) == [([100, 200], [1, 3])] * 2


def test_wandb_needs_one_metric_and_no_groups(save):
    lines = [cells(100, 1, 2), cells(200, 3, 4)]
    path = save("a.csv", wide("Step", "a - return", "a - loss"), lines)
    with pytest.raises(InputError, match="--score-column"):
        read_curves(path)
    assert points(read_curves(path, score_column="return")) == [([100, 200], [1, 3])]
    with pytest.raises(InputError, match="group of runs"):
        read_curves(save("b.csv", wide("Step", "Group: a - return", "Group: b - return"), lines))


def test_wandbs_own_step_meets_other_steps_only_on_the_users_word(save):
    lines = [cells(100, 1, 2), cells(200, 3, 4)]
    own, env = (save(f"{x}.csv", wide(x, "a - r", "b - r"), lines) for x in ("Step", "env_step"))
    with pytest.raises(InputError, match="differ in unit"):
        compare(read_curves(own), read_curves(env))
    assert compare(read_curves(own, x_column="Step"), read_curves(env)).p_value == 1


def test_different_metrics_meet_only_if_named(save):
    lines = [cells(100, 1, 2), cells(200, 3, 4)]
    paths = [save(f"{m}.csv", wide("env_step", f"a - {m}", f"b - {m}"), lines) for m in "xy"]
    with pytest.raises(InputError, match="differ in metric"):
        compare(*map(read_curves, paths))
    assert compare(*(read_curves(path, score_column=["x", "y"]) for path in paths)).p_value == 1
