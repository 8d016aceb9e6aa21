"""The settings of an environment, by name. Runs, policies and experiments all extend them."""

from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

from rq_agent.support.errors import folded, spelled


class Choices(Struct, frozen=True, kw_only=True):
    protocol: str = "paper"
    reward: str | None = None  # None is the agent's default; what is stored holds what that was
    relations: str | None = None
    detector: str = "fast"

    def __post_init__(self) -> None:
        for field in ("protocol", "reward", "relations"):
            if name := getattr(self, field):
                force_setattr(self, field, folded(name))
        force_setattr(self, "detector", spelled(self.detector, ["fast"]))

    def choices(self) -> dict[str, Any]:
        """These fields alone, to hand on."""
        return {field: getattr(self, field) for field in Choices.__struct_fields__}
