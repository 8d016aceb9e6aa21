"""A user's reward: a function of the same views as relations."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from rq_agent.env.rewards import Reward
from rq_agent.relations.geometry import Geometry
from rq_agent.relations.relation import annotated_view
from rq_agent.relations.views import Thing, World, views_in
from rq_agent.support.errors import InputError
from rq_agent.support.references import blame


class OwnReward(Reward):
    """It takes one view of the scene that a decision led to, or the Worlds before and after it.
    A last parameter named `points` gets the game's own."""

    def __init__(self, name: str, function: object) -> None:
        parameters = []
        if inspect.isfunction(function):
            signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
            parameters = list(signature.parameters.values())
        self._takes_points = bool(parameters) and parameters[-1].name == "points"
        self._views = [*map(annotated_view, parameters[: len(parameters) - self._takes_points])]
        is_pair = len(self._views) == 2 and self._views[0] is World
        is_single = len(self._views) == 1 and self._views[0] is not None
        if self._views == [Thing] and self._takes_points:
            raise InputError(f"{name} would be paid the points once a thing. Take a World instead.")
        if not callable(function) or not (is_pair or is_single):
            raise InputError(
                f"{name} is no reward. Write def pay(world: World) -> float, or another of the "
                "forms in docs/readings.md."
            )
        self._name = name
        self._before: World | None = None
        self._function: Callable[..., Any] = function

    def reset(self) -> None:
        self._before = None

    def __call__(self, action: int, points: int, cases: list[int], seen: Geometry) -> float:
        before, after = self._before, seen.world(seen.count) if seen.count else None
        self._before = after
        calls: list[tuple[object, ...]]
        if len(self._views) == 2:
            calls = [(before, after)] if before else []
        else:
            calls = [(view,) for view in views_in(after, self._views[0])] if after else []
        return sum((self._pay(*views, *[points] * self._takes_points) for views in calls), 0.0)

    def _pay(self, *arguments: object) -> float:
        try:
            paid = self._function(*arguments)
        except Exception as error:
            raise blame(error, f"evaluating the reward {self._name}") from error
        if not isinstance(paid, Real | np.bool_) or not isfinite(paid):
            raise InputError(f"The reward {self._name} returned {paid!r}. Return a finite number.")
        return float(paid)
