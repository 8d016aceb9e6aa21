"""The one error for bad input."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches


class InputError(Exception):
    """A mistake that the user can mend. Its message is one line: the cause, then the cure."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, suggesting the nearest."""
    by_lower = {option.lower(): option for option in known}
    nearest = get_close_matches(name.lower(), by_lower, n=1)
    guess = f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(by_lower.values())}." if by_lower else " There are none."
    return InputError(f"Unknown {what} {name!r}.{guess}{choices}")


def choose[T](what: str, name: str, options: Mapping[str, T]) -> T:
    if name not in options:
        raise unknown(what, name, options)
    return options[name]


def spelled(name: str, known: Iterable[str]) -> str:
    """The one known name that differs from this in letter case at most. Failing that, itself."""
    alike = [option for option in known if option.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else name


def folded(name: str) -> str:
    """A built-in name in lower case. A file.py:attr is left as it is."""
    return name if "." in name or ":" in name else name.lower()


def refuse_idle(why: str, prefix: str = "--", /, **options: object) -> None:
    """Refuse those that were given, which None was not. `why` ends "It has no effect"."""
    names = [name for name, value in options.items() if value is not None]
    if names:
        listed = " and ".join(prefix + (n.replace("_", "-") if prefix else n) for n in names)
        has, it = ("has", "it") if len(names) == 1 else ("have", "them")
        raise InputError(f"{listed} {has} no effect {why}. Leave {it} out.")
