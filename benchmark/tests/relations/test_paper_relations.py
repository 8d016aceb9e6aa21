"""The geometry of the paper's relations, from boxes to r-states and rewards."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rq_agent.actions import ACTIONS
from rq_agent.env.choices import Choices
from rq_agent.env.readings import complete_reading
from rq_agent.env.rewards import REWARDS
from rq_agent.learners.rq import r_state_shape, r_states
from rq_agent.perception.scene import (
    AGENT,
    ENEMY_SHOT,
    KINDS,
    LEFT,
    OBSTACLE,
    RIGHT,
    TROPHY,
    UP,
    WALL,
    Scene,
)
from rq_agent.relations import PAPER, PAPER_SPLIT, RelationSet, Thing, Walls
from rq_agent.relations.geometry import Geometry
from rq_agent.relations.grounding import Grounder
from rq_agent.relations.paper import direction
from rq_agent.relations.relation import NO_ATOM
from rq_agent.relations.rich import RICH

SETS = {"paper": PAPER, "paper-split": PAPER_SPLIT, "rich": RICH}
GROUND = {relations: Grounder(relations) for relations in SETS.values()}
ME = (AGENT, 76, 100, 84, 110, 0, 0)


def boxes(kinds):
    def box(kind, x, y, width, height, vx, vy):
        return kind, x, y, x + width, y + height, vx, vy

    size, speed = st.integers(1, 24), st.integers(-8, 8)
    return st.builds(box, kinds, st.integers(0, 136), st.integers(0, 186), size, size, speed, speed)


things = boxes(st.sampled_from([OBSTACLE, TROPHY, ENEMY_SHOT]))
objects = st.builds(
    lambda me, others: [me, *others],
    boxes(st.just(AGENT)),
    st.lists(things | boxes(st.just(WALL)), max_size=8),
)
every_set = pytest.mark.parametrize("relations", SETS.values(), ids=SETS)


def scene(rows, heading=UP):
    return Scene(np.array(rows, np.int32).reshape(-1, 7), heading)


def true(rows, relations=PAPER, heading=UP):
    return {relations.atoms[atom] for atom in GROUND[relations](scene(rows, heading))}


def world(rows, frame="screen", heading=UP):
    geometry = Geometry(frame, KINDS)
    return geometry.world(geometry.measure(scene(rows, heading)))


def at(dx, dy, kind=OBSTACLE):
    return kind, 78 + dx, 103 + dy, 82 + dx, 107 + dy, 0, 0


@every_set
@given(rows=objects, dx=st.integers(-50, 50), dy=st.integers(-50, 50))
def test_translation_changes_nothing(relations, rows, dx, dy):
    moved = np.array(rows) + np.array([0, dx, dy, dx, dy, 0, 0])
    assert true(moved, relations) == true(rows, relations)


@pytest.mark.parametrize("relations", [PAPER, PAPER_SPLIT])
@given(rows=objects)
def test_mirroring_swaps_left_and_right(relations, rows):
    flipped = [(kind, 160 - x1, y0, 160 - x0, y1, -vx, vy) for kind, x0, y0, x1, y1, vx, vy in rows]
    images = {relations.mirrored[atom] for atom in GROUND[relations](scene(rows))}
    assert set(GROUND[relations](scene(flipped))) == images


@every_set
@given(rows=st.builds(lambda others: [ME, *others], st.lists(things, max_size=12)), data=st.data())
def test_the_order_of_objects_changes_nothing(relations, rows, data):
    shuffled = [rows[0], *data.draw(st.permutations(rows[1:]))]
    assert true(shuffled, relations) == true(rows, relations)


@given(rows=objects, data=st.data())
def test_the_order_of_walls_changes_nothing(rows, data):
    assert true([rows[0], *data.draw(st.permutations(rows[1:]))]) == true(rows)


@given(dx=st.integers(-120, 120), dy=st.integers(-120, 120))
def test_close_and_far_are_exclusive_and_leave_no_hole(dx, dy):
    thing = Thing(dx=dx, dy=dy)
    close, far = (relation(thing) != NO_ATOM for relation in PAPER_SPLIT.relations[:2])
    assert close + far == (dx**2 + dy**2 < 100**2)


@pytest.mark.parametrize(
    ("dx", "dy", "expected"),
    [
        (0, -29, {"close_object_at(obstacle, up)"}),
        (0, -30, {"far_object_at(obstacle, up)"}),
        (17, 24, {"close_object_at(obstacle, down_right)"}),
        (18, 24, {"far_object_at(obstacle, down_right)"}),
        (-59, -80, {"far_object_at(obstacle, up_left)"}),
        (-60, -80, set()),
    ],
)
def test_the_bands_change_at_exactly_m_and_n(dx, dy, expected):
    assert true([ME, at(dx, dy)], PAPER_SPLIT) == expected


@pytest.mark.parametrize(
    ("dx", "dy", "expected"),
    [(5, -40, "up"), (6, -40, "up_right"), (-40, 5, "left"), (-4, 2, "left"), (3, 3, "down")],
)
def test_directions_change_at_exactly_the_tolerance(dx, dy, expected):
    assert direction(Thing(dx=dx, dy=dy), aligned=5) == expected


@pytest.mark.parametrize(
    ("wall", "expected"),
    [
        ((0, 0, 66, 210), ""),
        ((0, 0, 67, 210), "L"),
        ((0, 0, 70, 210), "L UL"),
        ((93, 0, 160, 210), "R"),
        ((76, 0, 84, 91), "F"),
        ((0, 119, 160, 210), "B"),
        ((86, 0, 160, 98), "UR"),
        ((0, 109, 160, 110), "B"),  # the box pokes over an edge of the playfield
        ((0, 101, 160, 102), "F UL UR"),
        ((76, 0, 77, 210), "L UL"),
    ],
)
def test_each_wall_is_close_under_ten_pixels(wall, expected):
    assert true([ME, (WALL, *wall, 0, 0)]) == {f"close_to_wall({w})" for w in expected.split()}


def test_looking_ahead_finds_the_nearer_way_round_an_island():
    banks = [(WALL, 8, 0, 30, 210, 0, 0), (WALL, 130, 0, 160, 210, 0, 0)]
    walls = world([ME, *banks, (WALL, 72, 0, 100, 70, 0, 0)]).walls
    assert (walls.left_24, walls.right_24, walls.up) == (46, 46, 30)
    assert (walls.left_40, walls.right_40) == (46, -12)


def test_the_heading_frame_puts_what_is_ahead_up():
    for heading, dx, expected in [(RIGHT, 40, (10, -40)), (LEFT, -40, (-10, -40))]:
        (thing,) = world([ME, at(dx, 10)], "heading", heading).things
        assert (thing.dx, thing.dy) == expected


def test_there_are_119_r_states():
    assert r_state_shape(PAPER) == (17, 7)
    some = [[], *([atom] for atom in range(16))], [[], *([atom] for atom in range(16, 22))]
    found = [r_states(np.array(a + b, np.int32), 17, 7) for a in some[0] for b in some[1]]
    assert np.concatenate(found).tolist() == list(range(119))


@given(rows=objects | st.just([]))
def test_every_scene_gives_each_object_with_each_wall_and_at_least_one_r_state(rows):
    atoms = GROUND[PAPER](scene(rows))
    states = r_states(atoms, 17, 7).tolist()
    assert len(set(states)) == len(states) == max(sum(atoms < 16), 1) * max(sum(atoms >= 16), 1)
    assert all(0 <= state < 119 for state in states)


@every_set
@given(rows=objects, heading=st.sampled_from([UP, LEFT, RIGHT]))
def test_the_cache_answers_as_the_definitions_do(relations, rows, heading):
    seen = world(rows, relations.frame, heading)
    expected = set()
    for relation in relations.relations:
        one = seen.walls if relation.view is Walls else seen.status
        for view in seen.things if relation.view is Thing else [one]:
            if (atom := relation(view)) >= 0:
                expected.add(relation.atoms[atom])
    assert true(rows, relations, heading) == true(rows, relations, heading) == expected


def test_a_relation_is_asked_once_about_the_fields_that_it_reads():
    asked = []

    def trophy_on_left(thing: Thing):
        asked.append(thing.kind)
        return thing.kind == "trophy" and thing.dx < 0

    ground = Grounder(RelationSet(trophy_on_left))
    for dx, dy, kind in [(1, 1, OBSTACLE), (2, 2, OBSTACLE), (-3, 3, TROPHY), (-3, 9, TROPHY)]:
        assert len(ground(scene([ME, at(dx, dy, kind)]))) == (kind == TROPHY)
    assert asked == ["obstacle", "trophy"]


def test_a_watched_view_behaves_as_a_plain_one():
    def will_be_close(thing: Thing):
        later = replace(thing, dy=vars(thing)["dy"] + 20)
        return thing == replace(thing) and later.distance < 30

    ground = Grounder(RelationSet(will_be_close))
    assert [len(ground(scene([ME, at(0, dy)]))) for dy in (-50, -49)] == [0, 1]


def test_a_helper_may_cache_on_the_view():
    offset = cache(lambda thing: thing.dx)

    def just_left(thing: Thing):
        return offset(thing) == -1

    ground = Grounder(RelationSet(just_left))
    assert [len(ground(scene([ME, at(dx, 0)]))) for dx in (-1, -2)] == [1, 0]  # equal hashes


@pytest.mark.parametrize(
    ("others", "if_near", "if_away"),
    [
        ([at(0, -50)], 0, 2.5),
        ([at(0, -20), at(9, 9, ENEMY_SHOT)], 0.5, 2),
        ([at(0, -20, TROPHY)], 1, 3.5),
        ([(WALL, 0, 0, 74, 210, 0, 0)], 2, 0.5),
        ([at(0, -20), at(0, 20, TROPHY), (WALL, 0, 0, 74, 210, 0, 0)], 3.5, 1),
    ],
)
def test_eq5_sums_the_cases_that_hold(others, if_near, if_away):
    assert (paid("near", 0, [ME, *others]), paid("away", 0, [ME, *others])) == (if_near, if_away)


def paid(name, action, *scenes, points=0, **reading):
    """For the step into the last of these scenes."""
    reward = REWARDS[name](complete_reading(Choices(reward=name, reading=reading)))
    ground = Grounder(reward.cases)
    for rows in scenes:
        pay = reward(action, points, ground(scene(rows)).tolist(), ground.geometry)
    return pay


SIZES = {"obstacle_reward": 0.5, "trophy_reward": 1, "wall_reward": 2, "opposite": 3}
LEFT_BANK = (WALL, 0, 100, 74, 210, 0, 0)
GOING_RIGHT = (*ME[:5], 2, 0)


@pytest.mark.parametrize(
    ("others", "action", "expected"),
    [
        ([LEFT_BANK], "RIGHT", 2),
        ([LEFT_BANK], "LEFTFIRE", -6),
        ([LEFT_BANK], "UP", 0),
        ([at(20, -20)], "LEFT", 0.5),
        ([at(20, -20)], "UPLEFT", 0),
        ([at(20, -20, TROPHY)], "RIGHT", 1),
        ([at(20, -20), at(-20, -20, TROPHY), LEFT_BANK], "LEFT", 0.5 + 1 - 6),
        ([at(60, -60)], "LEFT", 0),
    ],
)
def test_move_pays_for_steering_by_what_was_near_before(others, action, expected):
    assert paid("move", ACTIONS.index(action), [ME, *others], [ME], **SIZES) == expected


def test_travel_counts_the_agents_motion_and_not_the_joystick():
    left, before = ACTIONS.index("LEFT"), [ME, LEFT_BANK]
    assert paid("travel", left, before, [GOING_RIGHT], **SIZES) == 2
    assert paid("travel", left, before, [ME], **SIZES) == 0


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ([ME, at(0, -31)], 0.5),
        ([ME], 0.5),
        ([ME, at(0, -29)], -1.5),
        ([ME, at(0, -30)], 0),
        ([], 0),
    ],
)
def test_distance_pays_when_the_nearest_obstacle_is_further_off(after, expected):
    assert paid("distance", 0, [ME, at(0, -30)], after, **SIZES) == expected


@pytest.mark.parametrize("name", [name for name in REWARDS if name != "score"])
def test_no_reading_pays_the_games_points_by_default(name):
    assert paid(name, 0, [ME], [ME], points=500) == paid(name, 0, [ME], [ME])
