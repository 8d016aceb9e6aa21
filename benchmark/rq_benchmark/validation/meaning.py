"""What each relation does on recorded play."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from rq_agent.perception.scene import KIND, VX, VY, WALL, X0, X1, Y0, Y1, Scene
from rq_agent.relations import RelationSet
from rq_agent.relations.grounding import Grounder
from rq_agent.relations.relation import Relation
from rq_benchmark.validation.findings import Finding, InPlay, about
from rq_benchmark.validation.scenes import recording

FLICKERS = 0.5

type Column = tuple[frozenset[int], ...]  # a relation's true atoms in each scene


def measure(relations: RelationSet) -> list[InPlay]:
    kinds, by_game = recording()
    ground, rng = Grounder(relations, kinds=kinds), np.random.default_rng(0)
    scenes = [scene for game in by_game.values() for scene in game]
    clean = _columns(relations, ground, scenes)
    noisy = _columns(relations, ground, [_jittered(scene, rng) for scene in scenes])
    ends = list(accumulate(map(len, by_game.values())))
    first_with: dict[Column, str] = {}
    rows = []
    for relation, column, shaken in zip(relations.relations, clean, noisy, strict=True):
        true = np.split(np.array([bool(atoms) for atoms in column]), ends[:-1])
        either = sum(len(a | b) for a, b in zip(column, shaken, strict=True))
        changed = sum(len(a ^ b) for a, b in zip(column, shaken, strict=True))
        first = first_with.setdefault(column, relation.name)
        row = InPlay(
            relation=relation.name,
            true={game: float(each.mean()) for game, each in zip(by_game, true, strict=True)},
            flicker=changed / either if either else 0.0,
            constant=len(set(column)) == 1,
            same_as=None if first == relation.name else first,
        )
        rows.append(row)
    return rows


def doubts(relation: Relation, row: InPlay, source: str, target: str) -> Iterator[Finding]:
    def warning(check: str, message: str) -> Finding:
        return about(relation, "warning", check, message)

    if not any(row.true.values()):
        yield warning("never", "it is true in no recorded scene, so an agent may never learn it.")
        return
    if row.constant:
        yield warning("always", "its answer is the same in every recorded scene.")
    elif row.same_as:
        yield warning("duplicate", f"it agrees with {row.same_as} in every recorded scene.")
    if row.flicker > FLICKERS:
        yield warning("flicker", f"one pixel of noise changes {row.flicker:.0%} of its true atoms.")
    for fires, silent in (source, target), (target, source):
        if row.true[fires] and not row.true[silent]:
            yield warning("transfer", f"it fires in {fires} but never in {silent}.")


def _columns(relations: RelationSet, ground: Grounder, scenes: list[Scene]) -> list[Column]:
    owners = [(n, i) for n, r in enumerate(relations.relations) for i in range(len(r.atoms))]
    rows = []
    for scene in scenes:
        row: list[list[int]] = [[] for _ in relations.relations]
        for atom in ground(scene).tolist():
            number, own = owners[atom]
            row[number].append(own)
        rows.append(map(frozenset, row))
    return list(zip(*rows, strict=True))


def _jittered(scene: Scene, rng: np.random.Generator) -> Scene:
    """Each box but a wall's is off by up to a pixel on each axis, and so is its motion."""
    objects = scene.objects.copy()
    moves = objects[:, [KIND]] != WALL
    for axis in [X0, X1, VX], [Y0, Y1, VY]:
        objects[:, axis] += rng.integers(-1, 2, moves.shape, np.int32) * moves
    return scene._replace(objects=objects)
