"""The kind that each class in the labels stands for."""

import re
import shlex
from collections.abc import Iterable

from rq_agent.perception.scene import KINDS
from rq_agent.support.errors import InputError, unknown

CLASSES = (*KINDS, "shield", "wreck")


class ClassNames:
    """`classes` adds to CLASSES and `kinds`. One like "jet=agent" reads the class jet as agent."""

    def __init__(self, classes: Iterable[str], kinds: Iterable[str]) -> None:
        listed = re.split(r"[;\r\n]", "\n".join(classes))  # as pasted from a file of classes
        entries = [entry.split("=") for entry in listed if _plain(entry)]
        targets: dict[str, str] = {}
        for entry in entries:
            if len(entry) > 2 or not all(map(_plain, entry)):
                raise InputError(
                    f"--classes has {'='.join(entry)!r}. Write it like jet=agent,ship=obstacle."
                )
            if targets.setdefault(_plain(entry[0]), _plain(entry[-1])) != _plain(entry[-1]):
                raise InputError(f"--classes gives {entry[0].strip()!r} two kinds. Keep one.")
        names = (*(entry[-1] for entry in entries), *kinds, *CLASSES)
        spelt = {_plain(name): name.strip() for name in names}
        self._kinds = spelt | {name: spelt[target] for name, target in targets.items()}
        self._own = {*targets, *targets.values()} - {
            name for name in map(_plain, CLASSES) if targets.get(name, name) == name
        }
        self.unused = bool(entries)  # so far, every label reads the same without `classes`

    def kind(self, name: str) -> str:
        if _plain(name) not in self._kinds:
            raise InputError(
                f"{unknown('class', name, self._kinds.values())} Or give its kind, with --classes "
                f"{shlex.quote(f'{name}=KIND')}."
            )
        self.unused &= _plain(name) not in self._own
        return self._kinds[_plain(name)]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()
