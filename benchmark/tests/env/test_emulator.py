"""A test for each trap of ALE."""

from random import Random

import numpy as np
import pytest
from ale_py import Action

from rq_agent.actions import ACTIONS, JOYSTICK, MIRRORED_ACTION, ON_SCREEN
from rq_agent.env.emulator import Emulator, load_rom
from rq_agent.env.protocols import PROTOCOLS, Protocol
from rq_agent.perception.palette import from_rgb, to_rgb
from rq_agent.perception.scene import LEFT, RIGHT
from rq_agent.support.errors import InputError
from rq_agent.support.seeds import derive

SHORT = Protocol("short", frame_skip=4, frame_cap=600, evaluation_epsilon=0)
FIRE = ACTIONS.index("FIRE")


def episode(emulator, actions=range(18)):
    rng, trace = Random(0), []
    emulator.reset()
    while not emulator.ended():
        trace.append((emulator.step(rng.choice(actions)), hash(emulator.screen.tobytes())))
    return trace


def test_the_papers_numbering_maps_to_ales():
    in_ale = [getattr(Action, name).value for name in ACTIONS]
    assert in_ale == [0, 2, 5, 4, 3, 7, 6, 9, 8, 1, 10, 13, 12, 11, 15, 14, 17, 16]


def test_actions_turn_with_the_heading_and_mirror_with_the_screen():
    def on_screen(heading, name):
        return ACTIONS[ON_SCREEN[heading][ACTIONS.index(name)]]

    assert (on_screen(RIGHT, "UPFIRE"), on_screen(RIGHT, "RIGHT")) == ("RIGHTFIRE", "DOWN")
    assert (on_screen(LEFT, "UP"), on_screen(LEFT, "RIGHT")) == ("LEFT", "UP")
    for action in range(len(JOYSTICK)):
        assert MIRRORED_ACTION[ON_SCREEN[LEFT][action]] == ON_SCREEN[RIGHT][MIRRORED_ACTION[action]]


@pytest.mark.parametrize(("rom", "message"), [("riverade", "'riverraid'"), ("joust", "one player")])
def test_a_rom_that_would_end_the_process_is_refused(rom, message):
    with pytest.raises(InputError, match=message):
        Emulator(rom, SHORT, 0)


@pytest.mark.parametrize("action", [18, -1, 2.5, None, "FIRE", [1]])
def test_an_action_that_would_end_the_process_is_refused(action):
    with pytest.raises(InputError, match="0 to 17"):
        Emulator("riverraid", SHORT, 0).step(action)


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)
def test_a_protocol_plays_as_ale_does_with_its_own_frame_skip(protocol):
    ours = Emulator("riverraid", protocol, 3)
    sticky = protocol.sticky_actions
    ale = load_rom("riverraid", protocol.frame_skip, protocol.frame_cap, 3, sticky_actions=sticky)
    ours.reset()
    ale.reset_game()
    for action in Random(0).choices(range(18), k=150):
        assert ours.step(action) == ale.act(getattr(Action, ACTIONS[action]))
    assert ours.frames() == 150 * protocol.frame_skip
    assert np.array_equal(to_rgb(ours.screen), ale.getScreenRGB())
    assert np.array_equal(from_rgb(ale.getScreenRGB()), ours.screen)
    assert ale.getFloat("repeat_action_probability") == 0.25 * ("determ" not in protocol.name)


def test_any_seed_repeats_itself_and_differs_from_the_next():
    def trace(seed):
        return episode(Emulator("riverraid", SHORT, seed))

    assert trace(-1) == trace(-1) != trace(0) != trace(2**32)
    assert all(0 <= derive(seed, "emulator") < 2**31 for seed in range(-50, 50))


def test_a_constant_action_plays_one_episode_whatever_the_seed():
    scores = [
        [s for s, _ in episode(Emulator("riverraid", SHORT, seed), [FIRE])] for seed in (0, 1)
    ]
    assert sum(scores[0]) == sum(scores[1]) > 0


def test_the_cap_ends_an_endless_episode_without_game_over():
    emulator = Emulator("riverraid", SHORT, 0)
    episode(emulator, [ACTIONS.index("NOOP")])
    assert (emulator.frames(), emulator.game_over()) == (SHORT.frame_cap, False)


def test_losing_is_game_over():
    emulator = Emulator("riverraid", PROTOCOLS["paper"], 0)
    episode(emulator, [ACTIONS.index("LEFT")])
    assert emulator.game_over()


@pytest.mark.parametrize("rom", ["riverraid", "seaquest"])  # Seaquest's RAM outlives a reset
def test_a_saved_state_replays_the_next_episodes_in_a_fresh_emulator(rom):
    first, fresh = Emulator(rom, SHORT, 0), Emulator(rom, SHORT, 1)
    episode(first)
    fresh.restore(first.save())
    assert [episode(first), episode(first)] == [episode(fresh), episode(fresh)]


def test_passing_a_million_points_is_no_loss():
    emulator = Emulator("riverraid", SHORT, 0)
    emulator.reset()
    for _ in range(20):
        emulator.step(ACTIONS.index("UP"))
    for digit in range(77, 87, 2):
        emulator._ale.setRAM(digit, 9 * 8)
    assert emulator.step(ACTIONS.index("UP")) == 999_990
    assert sum(emulator.step(FIRE) for _ in range(100)) == 10  # the game stops at a million


def test_both_of_the_last_two_frames_are_kept():
    emulator = Emulator("riverraid", SHORT, 0)
    one_by_one = Emulator("riverraid", Protocol("single", 1, 600, 0), 0)
    emulator.reset()
    one_by_one.reset()
    for _ in range(10):
        emulator.step(FIRE)
    for _ in range(39):
        one_by_one.step(FIRE)
    assert np.array_equal(emulator.earlier_screen, one_by_one.screen)
    assert not np.array_equal(emulator.earlier_screen, emulator.screen)
