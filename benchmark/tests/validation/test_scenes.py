"""Staging and the mirror, held against the Geometry that measures real play."""

from dataclasses import astuple, replace

import pytest

from rq_agent.actions import MIRRORED_ACTION
from rq_agent.perception.games import GAMES
from rq_agent.perception.scene import AGENT, KIND, LEFT, RIGHT, UP, VX, WIDTH, X0, X1
from rq_agent.relations import Status, Thing, Walls, World
from rq_agent.relations.mirror import mirrored
from rq_agent.relations.probes import fixed_views
from rq_benchmark.validation.scenes import SCENES, record, recording
from rq_benchmark.validation.staging import Stage, sketch_of

frames = pytest.mark.parametrize("frame", ["screen", "heading"])


@frames
def test_a_staged_scene_gives_the_view_that_was_asked_for(frame):
    stage = Stage(frame, recording().kinds)
    for thing in fixed_views(Thing)[:300]:
        seen = stage.seen(stage.scene(sketch_of(thing))).things[0]
        assert replace(seen, x=thing.x, y=thing.y) == thing or thing.distance == 0
        assert max(abs(seen.x - thing.x), abs(seen.y - thing.y)) <= 1
    for status in fixed_views(Status)[:300]:
        assert stage.seen(stage.scene(sketch_of(status))).status == status


def test_each_wall_distance_can_be_staged():
    stage = Stage("screen", recording().kinds)
    for field in vars(Walls()):
        for gap in (0, 7, 140, *[-3, -30] * field[-1].isdigit()):
            walls = stage.seen(stage.scene(sketch_of(Walls(**{field: gap})))).walls
            assert getattr(walls, field) == gap, field


@frames
def test_the_mirror_of_a_view_is_the_view_of_the_flipped_screen(frame):
    stage = Stage(frame, recording().kinds)
    for scene in (scene for game in recording().scenes.values() for scene in game[::10]):
        objects = scene.objects.copy()
        objects[:, [X0, X1]] = WIDTH - objects[:, [X1, X0]]
        objects[:, VX] *= -1
        flipped = scene._replace(
            objects=objects,
            heading={UP: UP, LEFT: RIGHT, RIGHT: LEFT}[scene.heading],
            last_action=MIRRORED_ACTION[scene.last_action],
        )
        real, ours = stage.seen(flipped), mirrored(World, stage.seen(scene))
        assert astuple(real.walls) == astuple(ours.walls)
        for one, other in zip(
            (real.status, *real.things), (ours.status, *ours.things), strict=True
        ):
            assert other.x - one.x in (0, 1)  # a half pixel rounds down on both sides
            assert astuple(replace(one, x=other.x)) == astuple(other)


def test_every_game_is_recorded():
    assert list(recording().scenes) == list(GAMES)


def test_a_new_recording_reads_back(tmp_path):
    record(("phoenix",), tmp_path / "scenes.npz", frames=1000)
    kinds, scenes = recording(tmp_path / "scenes.npz")
    assert len(scenes["phoenix"]) == SCENES
    assert all(scene.objects[0, KIND] == AGENT for scene in scenes["phoenix"])
    assert "obstacle" in {kinds[kind] for kind in scenes["phoenix"][-1].objects[:, KIND]}
