"""Users' own code, named as `module:attr` or `file.py:attr`."""

import importlib
import sys
import sysconfig
import traceback
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from rq_agent.errors import InputError, unknown

_LIBRARIES = (str(Path(__file__).parent), *map(sysconfig.get_path, ("stdlib", "purelib")), "<")


def resolve(what: str, reference: str, built_in: Mapping[str, str]) -> object:
    """The object behind a built-in name or a reference. A reference runs the code that it names."""
    source, colon, attribute = built_in.get(reference, reference).rpartition(":")
    if not colon:
        raise InputError(f"{unknown(what, reference, built_in)} Name your own as file.py:attr.")
    module = _load(source)
    if not hasattr(module, attribute):
        public = [name for name in vars(module) if not name.startswith("_")]
        raise InputError(f"{source}: {unknown('name', attribute, public)}")
    return getattr(module, attribute)


def blame(error: Exception, doing: str) -> InputError:
    """An exception from a user's code as one line that starts with their file and line."""
    message = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    places = [(f.filename, f.lineno) for f in frames if not f.filename.startswith(_LIBRARIES)]
    if isinstance(error, SyntaxError):
        places, message = [(str(error.filename), error.lineno)], f"SyntaxError: {error.msg}"
    elif isinstance(error, InputError):
        message = str(error)
    place = "{}:{}: ".format(*places[-1]) if places else ""
    return InputError(f"{place}{message} (while {doing})")


def _load(source: str) -> ModuleType:
    path = Path(source).expanduser()
    if path.suffix == ".py" and not path.is_file():
        raise InputError(f"There is no file {source}. Check the path.")
    try:
        if path.suffix == ".py":
            return _run_file(path.resolve(), path.read_bytes())
        return importlib.import_module(source)
    except Exception as error:
        raise blame(error, f"loading {source}") from error


@cache
def _run_file(path: Path, code: bytes) -> ModuleType:
    """Cached on the text, so that a long-lived worker or notebook never runs a stale version."""
    module = ModuleType(f"rq_user_{sha256(bytes(path) + code).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # it may import its neighbours, as a script would
    exec(compile(code, path, "exec"), vars(module))
    return module
