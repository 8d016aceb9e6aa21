"""A relation set: the whole vocabulary of an agent."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from rq_agent.relations.laws import Law, bind
from rq_agent.relations.relation import MAX_ATOMS, Definition, relations_of
from rq_agent.relations.views import Thing
from rq_agent.support.errors import InputError, unknown

type Frame = Literal["screen", "heading"]
type Pairs = Iterable[tuple[str, str]]

NO_MIRROR = "declare no mirror, as in PAPER.extend(f, mirror=None)"


class RelationSet:
    """Relations, and what their author declares about them.

    `frame`: with "heading", views and actions turn with the agent, so that up is always forward.
    `mirror`: pairs of words in the atoms' names that trade places when the screen is flipped left
    to right. Without pairs, nothing is mirrored.
    `needs`: kinds of object without which the set makes no sense.
    `laws`: what `rqbench validate` should try to disprove.
    """

    def __init__(
        self,
        *definitions: Definition,
        frame: Frame = "screen",
        mirror: Pairs | None = (),
        needs: Iterable[str] = (),
        laws: Iterable[Law] = (),
    ) -> None:
        if frame not in ("screen", "heading"):
            raise unknown("frame", frame, ("screen", "heading"))
        self.definitions, self.frame = definitions, frame
        self.mirror, self.needs = tuple(mirror or ()), tuple(needs)
        self.base: RelationSet | None = None  # the set that this one extends
        relations = [relation for d in definitions for relation in relations_of(d)]
        # Atoms about things come first: an r-state pairs one of them with one of the rest.
        self.relations = tuple(sorted(relations, key=lambda relation: relation.view is not Thing))
        self.atoms = tuple(atom for relation in self.relations for atom in relation.atoms)
        self.thing_atoms = sum(len(r.atoms) for r in self.relations if r.view is Thing)
        if len(self.atoms) > MAX_ATOMS:
            raise InputError(f"The set has {len(self.atoms):,} atoms. Keep it to {MAX_ATOMS:,}.")
        for atom, count in Counter(self.atoms).items():
            if count > 1:
                raise InputError(f"Two relations are named {atom}. Rename or remove one.")
        self.mirrored = self._mirrored_atoms() if self.mirror else None
        self.laws = tuple(bind(law, self.relations) for law in laws)

    def extend(
        self,
        *definitions: Definition,
        mirror: Pairs | None = (),
        needs: Iterable[str] = (),
        laws: Iterable[Law] = (),
    ) -> RelationSet:
        """A new set, with these relations added. `mirror=None` drops this set's mirror."""
        extended = RelationSet(
            *self.definitions,
            *definitions,
            frame=self.frame,
            mirror=None if mirror is None else (*self.mirror, *mirror),
            needs=(*self.needs, *needs),
            laws=(*(bound.law for bound in self.laws), *laws),
        )
        extended.base = self
        return extended

    def _mirrored_atoms(self) -> tuple[int, ...]:
        if not all(not isinstance(pair, str) and len(pair) == 2 for pair in self.mirror):
            raise InputError('mirror takes pairs of words, as in mirror=[("left", "right")].')
        swaps = dict(self.mirror) | {other: one for one, other in self.mirror}
        words = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
        whole_word = re.compile(f"(?<![A-Za-z])({words})(?![A-Za-z])")
        number = {atom: index for index, atom in enumerate(self.atoms)}
        images = [whole_word.sub(lambda word: swaps[word[0]], atom) for atom in self.atoms]
        for atom, image in zip(self.atoms, images, strict=True):
            if image not in number:
                raise InputError(
                    f"The mirror image of {atom} is {image}. Add it to the set, or {NO_MIRROR}."
                )
        return tuple(number[image] for image in images)
