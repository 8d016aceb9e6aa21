"""Users' own code, named as `module:attr` or `file.py:attr`."""

import importlib
import inspect
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from rq_agent.errors import InputError, unknown

_LIBRARIES = (str(Path(__file__).parent), *map(sysconfig.get_path, ("stdlib", "purelib")), "<")


class _Loaded(NamedTuple):
    module: ModuleType
    texts: dict[Path, bytes]


_LOADED: dict[Path, _Loaded] = {}


def resolve(what: str, reference: str, built_in: Mapping[str, str]) -> object:
    """The object behind a built-in name or a reference. A reference runs the code that it names."""
    source, colon, attribute = built_in.get(reference.lower(), reference).rpartition(":")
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
    places = [(f.filename, f.lineno) for f in frames if is_users(f.filename)]
    if isinstance(error, SyntaxError):
        places, message = [(str(error.filename), error.lineno)], f"SyntaxError: {error.msg}"
    elif isinstance(error, InputError):
        message = str(error)
    place = "{}:{}: ".format(*places[-1]) if places else ""
    return InputError(f"{place}{message} (while {doing})")


def is_users(filename: str) -> bool:
    return not filename.startswith(_LIBRARIES)


def sources(of: type) -> list[bytes]:
    """The text of the file that defines a class, and of the neighbours that it imported."""
    path = Path(inspect.getfile(of))
    return list((_LOADED[path].texts if path in _LOADED else {path: path.read_bytes()}).values())


def loaded_files(source: str) -> dict[Path, bytes]:
    """A user's .py file, and then the neighbours that it imported."""
    return _LOADED[Path(str(_load(source).__file__))].texts


def _load(source: str) -> ModuleType:
    path = Path(source).expanduser()
    if path.suffix.lower() == ".py" and not path.is_file():
        raise InputError(f"There is no file {source}. Check the path.")
    try:
        if path.suffix.lower() != ".py":
            return importlib.import_module(source)
        path = path.resolve()
        # A long-lived worker or notebook must never run a stale version.
        if path not in _LOADED or _LOADED[path].texts != _read(_LOADED[path].texts):
            _LOADED[path] = _run_file(path)
        return _LOADED[path].module
    except Exception as error:
        raise blame(error, f"loading {source}") from error


def _run_file(path: Path) -> _Loaded:
    """As a script would, it can import its neighbours. No other folder's file ever sees those."""
    text = path.read_bytes()
    module = ModuleType(f"rq_user_{sha256(bytes(path) + text).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    before, settings = set(sys.modules), (sys.path, sys.dont_write_bytecode)
    sys.path, sys.dont_write_bytecode = [str(path.parent), *sys.path], True
    try:
        exec(compile(text, path, "exec"), vars(module))
    finally:
        sys.path, sys.dont_write_bytecode = settings
        new = set(sys.modules) - before
        beside = {name for name in new if _is_in(path.parent, sys.modules[name])}
        neighbours = [sys.modules.pop(n) for n in sorted(new) if n.partition(".")[0] in beside]
    files = (getattr(neighbour, "__file__", None) for neighbour in neighbours)
    return _Loaded(module, {path: text} | _read(Path(file) for file in files if file))


def _is_in(folder: Path, module: ModuleType) -> bool:
    places = vars(module).get("__path__") or [vars(module).get("__file__") or ""]
    return any(Path(place).parent == folder for place in places)


def _read(paths: Iterable[Path]) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in paths if path.exists()}
