"""Looks for a scene that fails a check: among all views where they are few enough."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from math import prod
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from rq_agent.relations import RelationSet, Status, Thing, Walls, World
from rq_agent.relations.probes import (
    Question,
    Values,
    ask,
    domains,
    explore,
    far_views,
    fixed_views,
)
from rq_agent.relations.views import FIELDS, views_in
from rq_benchmark.validation.checks import THREE_KINDS, Check
from rq_benchmark.validation.scenes import recording
from rq_benchmark.validation.staging import Stage, sketch_of

NOT_THINGS = ("agent", "wall", "shot")

_STARTS = 1_000  # fixed views, and as many recorded ones
_EXPLORED = 4  # a check that cannot try every view explores its limit divided by this
_BEYOND = 25_000  # views explored in the whole ranges, once every usual view has been tried
_REPEATS = 12

type Ranges = dict[str, Sequence[Any]]
type Tried = Iterator[tuple[Any, Any]]  # a view or its fields, and the judgement of it


class Outcome(NamedTuple):
    failure: World | None  # a sketch
    answers: set[Hashable]
    exhaustive: bool


class Search:
    def __init__(self, relations: RelationSet) -> None:
        kinds = tuple(
            dict.fromkeys([*recording().kinds, *domains(Thing)["kind"], *relations.needs])
        )
        self.stage = Stage(relations.frame, kinds)
        self.ranges: dict[type, Ranges] = {view: domains(view) for view in FIELDS}
        self.ranges[Thing] = domains(Thing) | {"kind": [k for k in kinds if k not in NOT_THINGS]}
        scenes = [scene for game in recording().scenes.values() for scene in game[::8]]
        self._played = [self.stage.seen(scene) for scene in scenes]

    def starts(self, view: type) -> list[Any]:
        """The plainest views first, then arbitrary ones, then some from play."""
        if view is World:
            return self._worlds
        plain = [Thing(kind) for kind in self.ranges[Thing]["kind"]] if view is Thing else [view()]
        played = [part for world in self._played for part in views_in(world, view)]
        arbitrary = fixed_views(view)[:_STARTS] + far_views(view)[:_STARTS]
        return plain + arbitrary + played[:: len(played) // _STARTS + 1]

    def fault(self, check: Check, sketch: World) -> tuple[Any, str] | None:
        """The view in the staged scene that fails, and how."""
        for view in views_in(self.stage.seen(self.stage.scene(sketch)), check.view):
            if fault := check(view)[0]:
                return view, fault
        return None

    def run(self, check: Check) -> Outcome:
        answers: set[Hashable] = set()

        def first_failure(tried: Tried) -> World | None:
            for view, (fault, answer) in tried:
                answers.add(answer)
                if fault:
                    sketch = sketch_of(view if check.view is World else check.view(**view))
                    if self.fault(check, sketch):  # or else no scene gives that view
                        return sketch
            return None

        if check.view is World:
            return Outcome(first_failure(self._scenes(check)), answers, False)
        ranges, starts = self.ranges[check.view], [vars(each) for each in self.starts(check.view)]
        usual = _usual(check.view, ranges)
        for tried in ranges, usual:
            if _size(check, check.view, tried) <= check.limit:
                every = _every(check, check.view, tried)
                failure = first_failure((v, check(check.view(**v))) for v in starts)
                failure = failure or first_failure(islice(every, check.limit))
                if failure or next(every, None) is None:
                    if not failure and tried is usual:
                        beyond = explore(check, check.view, starts, ranges, 4)
                        failure = first_failure(islice(beyond, _BEYOND))
                    return Outcome(failure, answers, not failure)
        return Outcome(first_failure(_some(check, starts, ranges)), answers, False)

    @cached_property
    def _worlds(self) -> list[World]:
        """With things that are equally far away, since ties are where order starts to matter."""
        sketches = [World(), *fixed_views(World)[:400], *far_views(World)[:200]]
        for one, other in pairwise(fixed_views(Thing)[:200]):
            for kind in one.kind, other.kind:
                for dx, dy in (-one.dx, one.dy), (one.dx, -one.dy), (one.dx, one.dy):
                    sketches.append(World(things=(one, replace(other, kind=kind, dx=dx, dy=dy))))
        return [self.stage.seen(self.stage.scene(sketch)) for sketch in sketches] + self._played

    def _scenes(self, check: Check) -> Tried:
        """Whole scenes, then scenes of at most one thing in which one part varies."""
        yield from ((world, check(world)) for world in self._worlds)
        for view in Thing, Walls, Status:

            def judge(part: Any) -> Hashable:
                return check(_alone(part))

            starts = (vars(each) for each in self.starts(view))
            for values, judged in islice(
                explore(judge, view, starts, self.ranges[view], 4), 10_000
            ):
                yield sketch_of(view(**values)), judged


def _usual(view: type, ranges: Ranges) -> Ranges:
    return {f: ranges[f] if f == "kind" else usual for f, usual in domains(view, True).items()}


def _alone(part: Any) -> World:
    return World(things=(part,)) if isinstance(part, Thing) else sketch_of(part)


def _some(check: Check, starts: list[Values], ranges: Ranges) -> Tried:
    examples: dict[Hashable, Values] = {}
    explored = explore(check, check.view, starts, ranges, _REPEATS)
    judged: Any
    for values, judged in islice(explored, check.limit // _EXPLORED):
        if judged[1]:  # for a law, some term holds
            examples[judged] = values
        yield values, judged
    if examples and check.view is Thing and check.limit == THREE_KINDS:
        # Lines can slip between the few pixels of a circle, so a law also gets every offset once.
        deepest = max(examples.values(), key=lambda values: len(ask(check, Thing, values)[1]))
        held: Ranges = {field: [value] for field, value in deepest.items()}
        offsets = {axis: domains(Thing, usual=True)[axis] for axis in ("dx", "dy")}
        yield from _every(check, Thing, held | offsets)


def _size(question: Question, view: type, ranges: Ranges) -> float:
    """How many views `_every` would try, by Knuth's estimate of a search tree (1975)."""
    choice = Random(0).choice
    samples = ({field: choice(values) for field, values in ranges.items()} for _ in range(400))
    paths = (ask(question, view, values)[1] for values in samples)
    return 0.8 * fmean(prod(len(ranges[field]) for field in path) for path in paths)


def _every(question: Question, view: type, ranges: Ranges) -> Tried:
    """Every combination of the fields that are read, counted off like an odometer."""
    after = {field: dict(pairwise(values)) for field, values in ranges.items()}
    values: Values = {field: each[0] for field, each in ranges.items()}
    while True:
        answer, read = ask(question, view, values)
        yield values, answer
        for field in reversed(read):
            if values[field] in after[field]:
                values[field] = after[field][values[field]]
                break
            values[field] = ranges[field][0]
        else:
            return
