"""What a run is asked to do."""

from typing import Any

import msgspec
from msgspec.structs import force_setattr

from rq_agent.env.choices import Choices
from rq_agent.perception.games import game_id, split_games
from rq_agent.support.errors import InputError, folded, refuse_idle

EVALUATION_EPISODES = 100
MAX_FRAMES = 10**9
MAX_EPISODES = 10**6
MAX_EVALUATION_EPISODES = 10_000
MAX_EVALUATIONS = 1_000
MAX_SEED = 2**63 - 1


def check_range(what: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise InputError(f"{what} is {value:,}. Choose from {lowest:,} to {highest:,}.")


class Settings(Choices, frozen=True, kw_only=True):
    """One run. Its budget is in `frames` or in `episodes`."""

    game: str  # several, joined by +, take turns
    agent: str = "rq"
    seed: int = 0
    frames: int | None = None
    episodes: int | None = None
    parameters: dict[str, float] = {}
    init: str | None = None  # a policy file to start from; a record holds its digest
    only: str | None = None  # the part of that policy to take, if not all
    shuffle: bool = False  # the control: that policy with its relations shuffled
    evaluate_at: tuple[int, ...] = ()  # in the budget's unit
    evaluation_episodes: int = EVALUATION_EPISODES

    def __post_init__(self) -> None:
        super().__post_init__()
        force_setattr(self, "agent", folded(self.agent))
        force_setattr(self, "game", game_id(self.game))
        if (self.frames is None) == (self.episodes is None):
            raise InputError("A run needs one budget. Give either frames or episodes.")
        least = 0 if self.evaluate_at else 1  # a run may only evaluate
        unit, most = ("episodes", MAX_EPISODES) if self.frames is None else ("frames", MAX_FRAMES)
        check_range(f"The number of {unit}", self.budget, least, most)
        check_range("The seed", self.seed, 0, MAX_SEED)
        check_range("The number of evaluations", len(self.evaluate_at), 0, MAX_EVALUATIONS)
        check_range("evaluation_episodes", self.evaluation_episodes, 1, MAX_EVALUATION_EPISODES)
        for point in self.evaluate_at:
            check_range(f"An evaluation point, in {unit},", point, 0, self.budget)
        if self.evaluate_at and len(self.games) > 1:
            raise InputError(
                "A run on several games has no one score. Use `evaluate --game` after."
            )

    def check_effects(self) -> None:
        """Of what a user asks for. A stored run opens whatever its settings are."""
        if self.shuffle and not self.init:
            refuse_idle("without init, a policy to shuffle", "", shuffle=True)
        if not self.evaluate_at:
            refuse_idle("without evaluate_at", "", evaluation_epsilon=self.evaluation_epsilon)
        if self.only and not self.init:
            raise InputError(f"There is no policy to take a {self.only} from. Give --init.")
        if self.agent == "random":
            refuse_idle(
                "on random play, which learns nothing",
                "",
                reward=None if self.reward == "score" else self.reward,
                init=self.init,
            )

    @property
    def budget(self) -> int:
        return self.frames or self.episodes or 0

    @property
    def task(self) -> str:
        """The game in its flavour. Only scores of one task can be compared."""
        return self.game + self.flavour

    @property
    def games(self) -> list[str]:
        return split_games(self.game)

    @property
    def episode_frames(self) -> int:
        """Rough, and only for estimates."""
        return 7_000 if self.agent == "rq-net" else 3_500


def first_difference(earlier: object, now: object, name: str = "it") -> str | None:
    one, other = msgspec.to_builtins(earlier), msgspec.to_builtins(now)
    if isinstance(one, dict) and isinstance(other, dict):
        parts: Any = (first_difference(one.get(key), other.get(key), key) for key in one | other)
        return next(filter(None, parts), None)
    if None in (one, other) and isinstance(one or other, dict):
        return f"{name} is {'new' if other else 'gone'}"
    return None if one == other else f"{name} was {one}, and is now {other}"
