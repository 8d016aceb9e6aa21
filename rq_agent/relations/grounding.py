"""Finds the atoms that hold in a scene, calling each relation as seldom as possible.

A relation is pure, so its answer depends only on the fields that it read. Each call is watched and
filed as a path in a decision tree: this field had that value, so it read the next, and so on to the
answer. The trees of all relations share one hash table of fixed size. The hot loop walks them, and
Python runs only where a path is missing.
"""

from collections.abc import Sequence
from itertools import accumulate, cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rq_agent.perception.scene import KINDS, MAX_BOXES, Scene
from rq_agent.relations.geometry import FIRST_THING_ROW, STATUS_ROW, WALLS_ROW, Geometry, Rows
from rq_agent.relations.purity import impure
from rq_agent.relations.relation import NO_ATOM
from rq_agent.relations.relation_set import RelationSet
from rq_agent.relations.views import FIELDS, Status, Thing, View, Walls, World
from rq_agent.support.compiled import inlined, kernel

type Atoms = NDArray[np.int32]  # ascending indices into `RelationSet.atoms`
type Trees = NDArray[np.uint64]

# A slot holds the top 48 bits of its node's key and a 16-bit entry: the field to read next if it
# is below _ANSWER, and otherwise the answer.
_SLOTS = 1 << 21
_ANSWER = 32
_ENTRY = np.uint64(0xFFFF)
_AUDIT_PERIOD = 101  # scenes
_UNKNOWN = NO_ATOM - 1
_ROW_OF: dict[type, int] = {Status: STATUS_ROW, Walls: WALLS_ROW, Thing: FIRST_THING_ROW}


class Grounder:
    """Grounds sets in the first one's frame. Each set's atoms are numbered on from the last's."""

    def __init__(self, *sets: RelationSet, kinds: Sequence[str] = KINDS) -> None:
        self.geometry = Geometry(sets[0].frame, kinds)
        relations = [relation for each in sets for relation in each.relations]
        first_atoms = accumulate((len(relation.atoms) for relation in relations), initial=0)
        numbered = list(zip(relations, first_atoms, strict=False))
        self._whole_scene = [(r, first) for r, first in numbered if r.view is World]
        self._cached = [r for r, _ in numbered if r.view is not World]
        self._plan = np.array(
            [(_ROW_OF[r.view], first) for r, first in numbered if r.view is not World], np.int32
        ).reshape(-1, 2)
        self._trees = np.zeros(_SLOTS, np.uint64)
        # Answers about this scene, which no later path can push out of the table.
        self._answers = np.zeros((FIRST_THING_ROW + MAX_BOXES, len(self._cached)), np.int32)
        self._audited = [(n, r) for n, r in enumerate(self._cached) if not r.is_built_in]
        self._audit_due = cycle([False] * (_AUDIT_PERIOD - 1) + [True])
        self._calls: list[int] = []
        self._watched = {view: _watched(view, self._calls) for view in FIELDS}

    def __call__(self, scene: Scene) -> Atoms:
        count = self.geometry.measure(scene)
        rows = self.geometry.rows
        atoms = _look_up(self._trees, self._plan, rows, count, self._answers)
        if len(atoms) and atoms[0] < 0:
            calls = self._ask(atoms.tolist())
            atoms = _file(self._trees, self._plan, rows, count, self._answers, calls)
        if next(self._audit_due):
            self._audit(count)
        if self._whole_scene and count:
            world = self.geometry.world(count)
            answers = [(relation(world), first) for relation, first in self._whole_scene]
            more = [first + answer for answer, first in answers if answer != NO_ATOM]
            atoms = np.array(sorted(atoms.tolist() + more), np.int32)
        return atoms

    def _audit(self, count: int) -> None:
        """Ask again: state may show only in play, or only after many calls."""
        for number, relation in self._audited:
            first = _ROW_OF[relation.view]
            for row in range(first, count if relation.view is Thing else min(first + 1, count)):
                view = relation.view(*self.geometry.values(relation.view, row))
                if relation(view) != self._answers[row, number]:
                    raise impure(relation, view)

    def _ask(self, missing: list[int]) -> NDArray[np.int32]:
        """Call the relations. For each call, list its place, the columns read, and ~answer."""
        calls, last_row = self._calls, -1
        calls.clear()
        for place in missing:
            row, number = divmod(~place, len(self._cached))
            relation = self._cached[number]
            if row != last_row:
                view: View = object.__new__(self._watched[relation.view])
                object.__setattr__(view, "_values", self.geometry.values(relation.view, row))
                last_row = row
            calls.append(~place)
            calls.append(~(relation(view) - NO_ATOM))
        return np.array(calls, np.int32)


def _watched(view: type, reads: list[int]) -> type:
    """A class of views that note each column as it is read."""

    def field(column: int) -> property:
        def read(self: Any) -> Any:
            reads.append(column)
            return self._values[column]

        return property(read)

    def whole(self: View) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FIELDS[view]}

    fields = {name: field(column) for column, name in enumerate(FIELDS[view])}
    # So that ==, vars and dataclasses.replace treat it as a plain view.
    disguise = {"__class__": view, "__dict__": property(whole)}
    return type(view.__name__, (view,), fields | disguise)


@kernel
def _look_up(trees: Trees, plan: Rows, rows: Rows, count: int, answers: Rows) -> Atoms:
    """The true atoms or, if some paths are missing, their places in `answers`, complemented."""
    missing = np.empty(len(plan) * count, np.int32)
    misses = 0
    for row in range(count):
        for number in range(len(plan)):
            answers[row, number] = NO_ATOM
            if plan[number, 0] == min(row, FIRST_THING_ROW):
                answers[row, number] = _walk(trees, number, rows, row)
            if answers[row, number] == _UNKNOWN:
                missing[misses] = ~(row * len(plan) + number)
                misses += 1
    return missing[:misses] if misses else _collect(plan, count, answers)


@kernel
def _file(
    trees: Trees, plan: Rows, rows: Rows, count: int, answers: Rows, calls: NDArray[np.int32]
) -> Atoms:
    i = 0
    while i < len(calls):
        row, number = divmod(calls[i], len(plan))
        key, read = _child(np.uint64(0), number), 0
        while calls[i := i + 1] >= 0:
            if not read >> calls[i] & 1:
                trees[key % np.uint64(_SLOTS)] = key & ~_ENTRY | np.uint64(calls[i])
                key, read = _child(key, rows[row, calls[i]]), read | 1 << calls[i]
        trees[key % np.uint64(_SLOTS)] = key & ~_ENTRY | np.uint64(_ANSWER + ~calls[i])
        answers[row, number] = ~calls[i] + NO_ATOM
        i += 1
    return _collect(plan, count, answers)


@inlined
def _walk(trees: Trees, number: int, rows: Rows, row: int) -> int:
    key = _child(np.uint64(0), number)
    slot = trees[key % np.uint64(_SLOTS)]
    while (slot ^ key) <= _ENTRY and (slot & _ENTRY) < _ANSWER:
        key = _child(key, rows[row, slot & _ENTRY])
        slot = trees[key % np.uint64(_SLOTS)]
    return int(np.int64(slot & _ENTRY)) - _ANSWER + NO_ATOM if (slot ^ key) <= _ENTRY else _UNKNOWN


@inlined
def _child(key: np.uint64, value: int) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    key = key + np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31)


@kernel
def _collect(plan: Rows, count: int, answers: Rows) -> Atoms:
    """Each true atom once, in order. Relations come in order, so an insertion moves little."""
    atoms = np.empty(len(plan) * count, np.int32)
    found = 0
    for number in range(len(plan)):
        for row in range(count):
            if answers[row, number] == NO_ATOM:
                continue
            atom = plan[number, 1] + answers[row, number]
            place = found
            while place and atoms[place - 1] > atom:
                place -= 1
            if not place or atoms[place - 1] != atom:
                for later in range(found, place, -1):
                    atoms[later] = atoms[later - 1]
                atoms[place] = atom
                found += 1
    return atoms[:found]
