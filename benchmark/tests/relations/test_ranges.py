"""The views that relations are tried on cover those that games give."""

from pathlib import Path

import pytest

from rq_agent.relations import RelationSet, Status, Thing, Walls, for_each
from rq_agent.relations.geometry import Geometry
from rq_agent.relations.mirror import check_mirror
from rq_agent.relations.probes import domains
from rq_agent.support.errors import InputError
from rq_benchmark.api import Settings, train
from rq_benchmark.validation import validate
from rq_benchmark.validation.scenes import recording


@pytest.mark.parametrize("frame", ["screen", "heading"])
def test_every_recorded_view_is_in_range(frame):
    geometry = Geometry(frame, recording().kinds)
    ranges = {
        view: {f: set(v) for f, v in domains(view).items()} for view in (Thing, Walls, Status)
    }
    scenes = [scene for game in recording().scenes.values() for scene in game]
    worlds = [geometry.world(geometry.measure(scene)) for scene in scenes]
    outside = {
        (field, value)
        for world in worlds
        for view in (world.status, world.walls, *world.things)
        for field, value in vars(view).items()
        if value not in ranges[type(view)][field]
    }
    assert not outside


def test_a_relation_about_far_blips_can_be_true():
    def far(thing: Thing):
        return thing.kind == "blip" and thing.dx == 333

    assert validate(RelationSet(far)).valid


def test_a_mirror_that_is_false_only_far_out_is_refused():
    @for_each(["left", "right"])
    def blip(thing: Thing, side):
        return 0 < (thing.dx if side == "right" else -thing.dx) < {"left": 300, "right": 400}[side]

    relations = RelationSet(blip, mirror=[("left", "right")])
    assert not validate(relations).valid
    with pytest.raises(InputError, match="mirror is false"):
        check_mirror(relations)


def test_annotations_may_name_what_only_type_checkers_import(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("""
from typing import TYPE_CHECKING
from rq_agent.relations import RelationSet
if TYPE_CHECKING:
    from rq_agent import relations
    from rq_agent.agent import Observation, Setup
    from rq_agent.relations import Thing
def ahead(thing: Thing) -> bool: return thing.dy < 0
def boxed(walls: relations.Walls) -> bool: return walls.left < 5
SET = RelationSet(ahead, boxed)
class Mine:
    def __init__(self, setup: Setup): self.policy, self.memory = {}, {}
    def act(self, observation: Observation): return 0
    def learn(self, action, reward, after: Observation): pass
""")
    settings = Settings(game="riverraid", frames=8, agent="mine.py:Mine", relations="mine.py:SET")
    assert train(settings, "run").frames == 8
