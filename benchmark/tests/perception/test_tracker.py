import runpy
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from rq_agent.perception.games import GAMES, load_game
from rq_agent.perception.scene import (
    AGENT,
    ENEMY_SHOT,
    HEIGHT,
    KIND,
    KINDS,
    OBSTACLE,
    OWN_SHOT,
    SHOT,
    TROPHY,
    VX,
    VY,
    WIDTH,
    X0,
    X1,
    Y0,
)
from rq_agent.perception.tracker import Tracker

TOUR = runpy.run_path(str(Path(__file__).parents[3] / "fixtures" / "frames" / "tour.py"))
BLANK = np.zeros((HEIGHT, WIDTH), np.uint8)
PLAYER = (AGENT, 76, 150, 84, 160)


@cache
def tour(name, frame_skip):
    return list(TOUR["tour"](name, frame_skip, 1500, seed=1001))


def seen(name, frame_skip, kind):
    objects = np.concatenate([moment.scene.objects for moment in tour(name, frame_skip)])
    return objects[objects[:, KIND] == kind]


class Scripted:
    """A detector that reports the boxes it is told to."""

    kinds = KINDS

    def __call__(self, screen):
        return np.array(self.boxes, np.int32).reshape(-1, 5)


def follow(name, *moments, screen=BLANK):
    detector = Scripted()
    tracker = Tracker(load_game(name), detector)
    for boxes in moments:
        detector.boxes = boxes
        scene = tracker.see(screen, screen, 0)
    return scene.objects


@pytest.mark.parametrize("frame_skip", [4, 5])
@pytest.mark.parametrize("name", GAMES)
def test_perception_agrees_with_ram(name, frame_skip):
    counts = TOUR["agreement"](name, tour(name, frame_skip))
    assert counts["seen"] == counts["deaths"] >= 3
    assert counts["false deaths"] == counts["ghosts"] == 0
    assert counts["in play"] > 400
    for reading in {"x", *counts} & set(TOUR["READINGS"]):
        floor = 0.9 if reading == "enemies" else 0.97  # RAM forgets an invader before it explodes
        assert counts[reading] >= floor * counts["in play"], reading


def test_the_tours_reach_the_hard_cases():
    seaquest = [moment.ram for moment in tour("seaquest", 5)]
    assert any(ram[62] == 6 for ram in seaquest)  # the divers blink
    assert any(0 < ram[102] < 12 and ram[97] > 20 for ram in seaquest)  # the oxygen flashes
    invaders = pairwise(tour("space_invaders", 5))
    assert any(a.ram[17] < b.ram[17] and not a.over for a, b in invaders)  # a new wave
    phoenix = tour("phoenix", 5)
    assert any(len(m.scene.objects) and 56 not in m.screen[173:183] for m in phoenix)  # flicker


@pytest.mark.parametrize("frame_skip", [4, 5])
@pytest.mark.parametrize(
    ("name", "kind", "pixels_a_frame"),
    [
        ("riverraid", OWN_SHOT, -6),
        ("riverraid", TROPHY, 1),
        ("phoenix", OWN_SHOT, -6),
        ("phoenix", ENEMY_SHOT, 2),
        ("space_invaders", OWN_SHOT, -2),
        ("space_invaders", ENEMY_SHOT, 1),
    ],
)
def test_things_move_at_their_known_speed(name, kind, pixels_a_frame, frame_skip):
    speeds = seen(name, frame_skip, kind)[:, VY]
    moving = speeds[speeds != 0]  # a thing has no motion when first seen
    assert len(moving) > max(30, len(speeds) / 2)
    assert np.mean(np.abs(moving / pixels_a_frame - frame_skip) <= 1) > 0.85
    assert (np.sign(moving) == np.sign(pixels_a_frame)).all()


def test_a_formation_moves_as_one_and_a_newcomer_borrows_no_motion():
    def sharks(*lefts):
        return [PLAYER, *((OBSTACLE, x, 70, x + 8, 77) for x in lefts)]

    objects = follow("seaquest", sharks(20, 36), sharks(9, 25, 41))
    assert objects[1:, VX].tolist() == [0, 5, 5]


def test_a_change_of_shape_is_no_motion():
    wings = [PLAYER, (OBSTACLE, 40, 70, 56, 78)], [PLAYER, (OBSTACLE, 46, 70, 56, 78)]
    assert follow("phoenix", *wings)[1, VX] == 0


def test_a_bomb_first_seen_at_the_muzzle_is_the_enemys_once_it_falls():
    first, second = ([PLAYER, (SHOT, 80, y, 81, y + 8)] for y in (130, 134))
    assert follow("space_invaders", first)[1, KIND] == OWN_SHOT
    assert follow("space_invaders", first, second)[1, KIND] == ENEMY_SHOT


def test_a_blinking_agent_is_held_only_briefly():
    assert len(follow("space_invaders", [PLAYER], [], [])) == 1
    assert len(follow("space_invaders", [PLAYER], [], [], [])) == 0


def test_blips_lie_off_screen_the_nearer_way_round():
    screen = BLANK.copy()
    for x in 62, 75, 86, 102:  # to the left, on screen, to the right, and so far right it is left
        screen[181:183, x : x + 2] = 46
    screen[185:187, 60] = 46  # a truck
    blips = follow("chopper_command", [PLAYER], screen=screen)[1:]
    assert ((blips[:, X0] + blips[:, X1]) // 2).tolist() == [-214, 314, -390]


def test_a_blip_heralds_an_enemy_that_flies_on_screen():
    heralded = []
    for before, now in pairwise(moment.scene.objects for moment in tour("chopper_command", 4)):
        if len(before) and OBSTACLE not in before[:, KIND]:
            blips = before[before[:, KIND] > SHOT]
            for enemy in now[now[:, KIND] == OBSTACLE]:
                offsets = np.abs(blips - enemy)
                heralded.append(((offsets[:, X0] < 70) & (offsets[:, Y0] < 24)).any())
    assert len(heralded) > 10
    assert np.mean(heralded) > 0.6


def test_an_invader_keeps_its_motion_between_steps():
    steps = [[PLAYER, (OBSTACLE, x, 50, x + 8, 60)] for x in (40, 43, 43, 43, 40, 40)]
    motions = [follow("space_invaders", *steps[:count])[1, VX] for count in range(1, 7)]
    assert motions == [0, 3, 3, 3, -3, -3]
    assert follow("demon_attack", *steps[:3])[1, VX] == 0


def test_real_invaders_rarely_read_as_still():
    assert np.mean(seen("space_invaders", 4, OBSTACLE)[:, VX] == 0) < 0.4
