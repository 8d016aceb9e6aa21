"""The paper's 18 actions (Eq. 4). Its numbering is not ALE's, so files store the names."""

_MOVES = {
    "": (0, 0),
    "UP": (0, -1),
    "DOWN": (0, 1),
    "LEFT": (-1, 0),
    "RIGHT": (1, 0),
    "UPLEFT": (-1, -1),
    "UPRIGHT": (1, -1),
    "DOWNLEFT": (-1, 1),
    "DOWNRIGHT": (1, 1),
}

ACTIONS = tuple(move + fire or "NOOP" for fire in ("", "FIRE") for move in _MOVES)
# Each action as (dx, dy, fire), with y growing downward.
JOYSTICK = tuple((dx, dy, fire) for fire in (0, 1) for dx, dy in _MOVES.values())
MIRRORED_ACTION = tuple(JOYSTICK.index((-dx, dy, fire)) for dx, dy, fire in JOYSTICK)

# ON_SCREEN[heading][action] is the joystick position that an action in the heading frame means,
# where UP is forward. Rows follow `scene.HEADINGS`.
ON_SCREEN = (
    {action: action for action in range(len(ACTIONS))},
    {action: JOYSTICK.index((dy, -dx, fire)) for action, (dx, dy, fire) in enumerate(JOYSTICK)},
    {action: JOYSTICK.index((-dy, dx, fire)) for action, (dx, dy, fire) in enumerate(JOYSTICK)},
)
