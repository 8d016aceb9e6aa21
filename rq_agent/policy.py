"""A policy file: what an agent learned, and the relations and actions that give it meaning."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec import Struct

from rq_agent.actions import ACTIONS
from rq_agent.agent import Arrays
from rq_agent.env.choices import Choices
from rq_agent.env.environment import Environment
from rq_agent.env.readings import of_relations
from rq_agent.env.spec import Spec
from rq_agent.relations.fingerprint import alike, fingerprints
from rq_agent.relations.relation_set import RelationSet
from rq_agent.support.errors import InputError
from rq_agent.support.stored import read_archive, write_archive

# Beside the agent's own arrays: how often it chose each action late in its training.
ACTION_SHARES = "action_shares"


class Vocabulary(Struct, frozen=True, kw_only=True):
    actions: tuple[str, ...]
    frame: str
    atoms: tuple[str, ...]
    fingerprints: dict[str, str]  # by relation

    @classmethod
    def of(cls, relations: RelationSet) -> Self:
        return cls(
            actions=ACTIONS,
            frame=relations.frame,
            atoms=relations.atoms,
            fingerprints=fingerprints(relations),
        )

    def difference(self, now: Self) -> str | None:
        if self.actions != now.actions:
            return "its actions are not this version's"
        for name, fingerprint in self.fingerprints.items():
            if name not in now.fingerprints:
                return f"it needs the relation {name}, which this set lacks"
            if not alike(fingerprint, now.fingerprints[name]):
                return f"the definition of the relation {name} has changed"
        for name in now.fingerprints:
            if name not in self.fingerprints:
                return f"it does not know the relation {name}"
        if self.frame != now.frame:
            return f"its relations were in the {self.frame} frame"
        for then, atom in zip(self.atoms, now.atoms, strict=False):
            if then != atom:
                return f"it has {then} where this set has {atom}"
        return None if self.atoms == now.atoms else "its relations had other values"


class Origin(Choices, frozen=True, kw_only=True):
    format: int = 2  # 2 added the flavour and the reading; without them, the defaults hold
    agent: str
    game: str
    parameters: dict[str, float]
    seed: int
    frames: int  # learned from in all, its own source's included
    vocabulary: Vocabulary

    def for_play(self, **changes: Any) -> Choices:
        """Its choices without the reward, which frozen play has no use for."""
        same_set = changes.get("relations", self.relations) == self.relations
        reading = of_relations(self.reading) if same_set else {}
        return Choices(**self.choices(reward="score", reading=reading) | changes)


@dataclass(frozen=True)
class Policy:
    origin: Origin
    arrays: Arrays
    name: str = "The policy"

    @classmethod
    def load(cls, path: str | Path) -> Self:
        if Path(path).is_dir() or Path(path).suffix.lower() in (".json", ".csv"):
            raise InputError(f"{path} is no policy file. Give the policy.npz in a run's folder.")
        policy = cls(*read_archive(Path(path), Origin, "policy"), str(path))
        for name in policy.not_finite():
            raise InputError(f"{path} has values in {name!r} that are not finite. Train again.")
        return policy

    def not_finite(self) -> list[str]:
        return [name for name, array in self.arrays.items() if not np.isfinite(array).all()]

    def save(self, path: Path) -> None:
        write_archive(path, self.origin, self.arrays, compress=True)

    def digest(self) -> str:
        content = sha256(repr((self.origin.frames, self.origin.vocabulary)).encode())
        for name in sorted(self.arrays):
            content.update(self.arrays[name].tobytes())
        return content.hexdigest()[:16]

    def check(self, relations: RelationSet) -> None:
        if difference := self.origin.vocabulary.difference(Vocabulary.of(relations)):
            raise InputError(
                f"{self.name} does not fit these relations: {difference}. "
                f"Use {self.origin.relations} as it was, or train again."
            )


def perceived(spec: Spec, environment: Environment) -> Arrays:
    """What a perception has learned, under the names that policies and checkpoints give it."""
    arrays = environment.perception.arrays
    return {f"perception/{spec.game.rom}/{name}": array for name, array in arrays.items()}


def copy_into(live: Arrays, saved: Arrays, source: str) -> None:
    for name, array in live.items():
        if name not in saved or (saved[name].shape, saved[name].dtype) != (
            array.shape,
            array.dtype,
        ):
            raise InputError(
                f"{source} has no {array.dtype} array {name!r} of shape {array.shape}, "
                "which this agent needs. Use the agent that made it."
            )
        array[...] = saved[name]
