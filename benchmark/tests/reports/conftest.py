"""Folders of made-up records, with scores whose right reading is known."""

import numpy as np
import pytest
from msgspec.structs import replace

from rq_agent.support.stored import write_json
from rq_benchmark.plan import PLAN, load_plan, run_folder
from rq_benchmark.records.folder import RECORD, Evaluation, Logged, Record, write_episodes

EPISODE_FRAMES = 2_500


def fabricate(out, profile, level, noise=0.05, skip=lambda arm, seed: False):
    """`level(name, arm, share of the budget, frozen)` is an arm's true score."""
    plan, rng = load_plan(profile), np.random.default_rng(0)
    write_json(out / PLAN, plan)
    for name, arm in plan.arms.items():
        for seed in arm.seeds:
            if not skip(name, seed):
                _run(run_folder(out, name, seed), name, arm, seed, level, noise, rng)
    return out


def _run(folder, name, arm, seed, level, noise, rng):
    s = replace(arm.settings, seed=seed, reward=arm.settings.reward or "away")
    count = s.episodes if s.frames is None else s.frames // EPISODE_FRAMES
    luck = 1 if arm.role == "control" else rng.lognormal(0, noise)

    def score(share, frozen):
        return round(level(name, arm, share, frozen) * luck * rng.lognormal(0, 3 * noise))

    log = [Logged(EPISODE_FRAMES * (n + 1), score(n / count, False)) for n in range(count)]
    evaluations = [
        Evaluation(
            frames=round(share * count * EPISODE_FRAMES),
            episodes=round(share * count),
            epsilon=0.01,
            scores=[score(share, True) for _ in range(s.evaluation_episodes)],
        )
        for share in (point / (s.budget or 1) for point in s.evaluate_at)
    ]
    record = Record(
        settings=s,
        versions={"rqbench": "0.1.0"},
        commit="abc123",
        frames=count * EPISODE_FRAMES,
        source_frames=400_000 if arm.source else 0,
        evaluations=evaluations,
        note="LEFTFIRE" if s.agent == "constant" else "",
    )
    write_episodes(folder, log, s.games)
    write_json(folder / RECORD, record)


@pytest.fixture
def experiment(tmp_path):
    def make(toml, level, **options):
        (tmp_path / "mine.toml").write_text(toml)
        return fabricate(tmp_path / "out", tmp_path / "mine.toml", level, **options)

    return make
