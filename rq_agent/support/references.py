"""Users' own code, named as `module:attr` or `file.py:attr`."""

import traceback
from collections.abc import Mapping
from pathlib import Path

from rq_agent.support.errors import InputError, unknown
from rq_agent.support.own_code import is_users, load


def resolve(what: str, reference: str, built_in: Mapping[str, str]) -> object:
    """The object behind a built-in name or a reference. A reference runs the code that it names."""
    source, colon, attribute = built_in.get(reference.lower(), reference).rpartition(":")
    if not colon:
        raise InputError(f"{unknown(what, reference, built_in)} Name your own as file.py:attr.")
    if source.lower().endswith(".py") and not Path(source).expanduser().is_file():
        raise InputError(f"There is no file {source}. Check the path.")
    try:
        module = load(source).module
    except Exception as error:
        raise blame(error, f"loading {source}") from error
    if not hasattr(module, attribute):
        public = [name for name in vars(module) if not name.startswith("_")]
        raise InputError(f"{source}: {unknown('name', attribute, public)}")
    return getattr(module, attribute)


def blame(error: Exception, doing: str) -> InputError:
    """An exception from a user's code as one line that starts with their file and line."""
    message = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    places = [(f.filename, f.lineno) for f in frames if is_users(f.filename)]
    if isinstance(error, SyntaxError):
        places, message = [(str(error.filename), error.lineno)], f"SyntaxError: {error.msg}"
    elif isinstance(error, InputError):
        message = str(error)
    place = "{}:{}: ".format(*places[-1]) if places else ""
    return InputError(f"{place}{message} (while {doing})")
