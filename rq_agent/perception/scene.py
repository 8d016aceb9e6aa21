"""What perception hands on: boxes from a detector, and a scene from the tracker.

Coordinates are screen pixels, y growing downward. A box covers x0 <= x < x1 and y0 <= y < y1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 160, 210

type Screen = NDArray[np.uint8]  # HEIGHT × WIDTH palette indices
type Boxes = NDArray[np.int32]  # a row an object, in the columns below
KIND, X0, Y0, X1, Y1, VX, VY = range(7)  # a detector gives the first five

MAX_BOXES = 256

# The kinds that games share. A detector may add its own. The tracker turns each "shot" into an
# "own_shot" or an "enemy_shot".
KINDS = ("agent", "wall", "obstacle", "trophy", "own_shot", "enemy_shot", "shot")
AGENT, WALL, OBSTACLE, TROPHY, OWN_SHOT, ENEMY_SHOT, SHOT = range(7)

HEADINGS = ("up", "left", "right")
UP, LEFT, RIGHT = range(3)


class Scene(NamedTuple):
    """One moment of play."""

    objects: Boxes  # the agent first; empty while the agent is off screen
    heading: int = UP
    fuel: int = 100  # percent
    cargo: int = 0  # percent
    last_action: int = 0  # the joystick on screen
