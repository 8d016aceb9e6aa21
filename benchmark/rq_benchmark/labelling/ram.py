"""What the console's RAM says of the built-in games: truth that owes nothing to a detector.

It checks perception, and never reaches an agent.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct

type Readings = dict[str, Callable[[Sequence[int]], int]]  # by ROM

DYING: Readings = {
    "riverraid": lambda ram: ram[58] == 223,
    "chopper_command": lambda ram: ram[73] == 173,
    "seaquest": lambda ram: ram[105] != 0,
    "demon_attack": lambda ram: ram[63] == 3,
    "phoenix": lambda ram: ram[15] != 0,
    "space_invaders": lambda ram: ram[42] & 4 != 0,
}
AGENT_X: Readings = {  # the middle of its sprite
    "riverraid": lambda ram: ram[51] + 4,
    "chopper_command": lambda ram: ram[71] + 9,
    "seaquest": lambda ram: ram[70] + 8,
    "demon_attack": lambda ram: 15 * (ram[16] % 16 + 1) - (ram[16] // 16 ^ 8) + 8,
    "phoenix": lambda ram: ram[94] - 67,
    "space_invaders": lambda ram: ram[28] + 2,
}
AGENT_BOTTOM: Readings = {
    "chopper_command": lambda ram: 168 - ram[72],
    "seaquest": lambda ram: ram[97] + 44,
}


class Truth(Struct, frozen=True):
    dying: bool
    x: int  # the middle of the agent's sprite
    bottom: int | None  # where the agent moves up and down


def read_truth(rom: str, ram: Sequence[int]) -> Truth | None:
    if rom not in AGENT_X:
        return None
    bottom = AGENT_BOTTOM[rom](ram) if rom in AGENT_BOTTOM else None
    return Truth(bool(DYING[rom](ram)), AGENT_X[rom](ram), bottom)
