"""The settings of an environment, by name. Runs, policies and experiments all extend them."""

from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

from rq_agent.support.errors import InputError, folded, spelled


class Choices(Struct, frozen=True, kw_only=True):
    mode: int | None = None  # ALE's flavours of a game; None is the game's default
    difficulty: int | None = None
    protocol: str = "paper"
    evaluation_epsilon: float | None = None  # None is the protocol's
    reward: str | None = None  # None is the agent's default; what is stored holds what that was
    relations: str | None = None
    detector: str = "fast"
    reading: dict[str, float] = {}  # the numbers that the relations and the reward leave open

    def __post_init__(self) -> None:
        for field in ("protocol", "reward", "relations"):
            if name := getattr(self, field):
                force_setattr(self, field, folded(name))
        force_setattr(self, "detector", spelled(self.detector, ["fast"]))
        force_setattr(self, "reading", {key.lower(): n for key, n in self.reading.items()})
        if not 0 <= (self.evaluation_epsilon or 0) <= 1:
            raise InputError(
                f"The evaluation's ε is {self.evaluation_epsilon}. Choose from 0 to 1."
            )

    @property
    def flavour(self) -> str:
        """To follow a game's name, as in " (mode 1)". Empty for the game as it comes."""
        named = ((name, getattr(self, name)) for name in ("mode", "difficulty"))
        words = ", ".join(f"{name} {value}" for name, value in named if value is not None)
        return words and f" ({words})"

    def choices(self, **changes: Any) -> dict[str, Any]:
        """These fields alone, to hand on."""
        return {field: getattr(self, field) for field in Choices.__struct_fields__} | changes
