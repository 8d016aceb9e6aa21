"""Loads a user's code as it is on disk now, and knows its source."""

import ast
import importlib
import sys
import sysconfig
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex
from types import ModuleType
from typing import NamedTuple

from rq_agent.support.imports import imported_files, specs

_LIBRARIES = (str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib")), "<")
_OURS = ("rq_agent", "rq_baselines", "rq_benchmark")
_STARTED = time.time()


class _Loaded(NamedTuple):
    module: ModuleType
    texts: dict[Path, bytes]  # its own file first


_LOADED: dict[Path | str, _Loaded] = {}


def load(source: str) -> _Loaded:
    """A module by its name, or a .py file."""
    path = Path(source).expanduser()
    key = path.resolve() if path.suffix.lower() == ".py" else source
    if isinstance(key, str) and key.partition(".")[0] in _OURS:
        return _Loaded(importlib.import_module(key), {})
    # A long-lived worker or notebook must never run a stale version.
    if not (loaded := _LOADED.get(key)) or _is_stale(loaded):
        importlib.invalidate_caches()
        then = loaded.texts if loaded else {}
        loaded = _run_file(key, then) if isinstance(key, Path) else _import(key, then)
        _LOADED[key] = loaded
    return loaded


def is_users(filename: str) -> bool:
    return not filename.startswith(_LIBRARIES)


def source_digest(reference: str) -> str:
    """Of a user's module and the user's modules that it imports, comments and layout aside."""
    texts = list(map(_essence, load(reference.rpartition(":")[0]).texts.values()))
    if not texts:  # typed at a prompt, so nothing can show that it is the same as before
        return token_hex(8)
    return sha256(repr((texts[0], sorted(texts[1:]))).encode()).hexdigest()[:16]


@cache
def _essence(text: bytes) -> str:
    try:
        tree = ast.parse(text)
    except SyntaxError:  # in a module that is imported only on some condition
        return repr(text)
    for node in ast.walk(tree):
        documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
        if isinstance(node, documented) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree)


def _is_stale(loaded: _Loaded) -> bool:
    module, texts = loaded
    return sys.modules.get(module.__name__) is not module or texts != _read(texts)


def _import(name: str, then: Mapping[Path, bytes]) -> _Loaded:
    find = partial(_find_users, package=name.partition(".")[0])
    texts: dict[Path, bytes] = {}
    for spec in specs(name, find):
        if spec.name == name and str(spec.origin).endswith(".py"):
            texts = imported_files(Path(str(spec.origin)), spec.parent or "", find)
    if name == "__main__" and (script := getattr(sys.modules[name], "__file__", None)):
        texts = imported_files(Path(script), "", find) if Path(script).is_file() else {}
    _forget_if_edited(texts, then)
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return _Loaded(importlib.import_module(name), texts)
    finally:
        sys.dont_write_bytecode = setting


def _find_users(top: str, package: str = "", folder: Path | None = None) -> ModuleSpec | None:
    """A module of the user's: in their `package` or `folder`, or not among the libraries."""
    if top in _OURS:
        return None
    if folder and (beside := PathFinder.find_spec(top, [str(folder)])) and beside.origin:
        return beside
    with suppress(ValueError):  # it was made in memory
        spec = find_spec(top) or (PathFinder.find_spec(top, [str(folder)]) if folder else None)
        if spec and (spec.has_location or spec.submodule_search_locations):
            place = spec.origin or next(iter(spec.submodule_search_locations or ()))
            return spec if top == package or is_users(place) else None
    return None


def _forget_if_edited(texts: Mapping[Path, bytes], then: Mapping[Path, bytes]) -> None:
    """Python imports a module once, so an edit since then would be digested but not run."""
    known = {path: text for each in _LOADED.values() for path, text in each.texts.items()}
    known |= then
    if any(
        known[path] != text if path in known else path.stat().st_mtime >= _STARTED
        for path, text in texts.items()
    ):
        places = {str(place) for path in texts for place in (path, *path.parents)}
        stale = [name for name, each in sys.modules.copy().items() if places & {*_places(each)}]
        for name in set(stale) - {"__main__"}:
            del sys.modules[name]


def _run_file(path: Path, then: Mapping[Path, bytes]) -> _Loaded:
    """As a script would, it can import its neighbours. No other folder's file ever sees those."""
    texts = imported_files(path, "", partial(_find_users, folder=path.parent))
    _forget_if_edited({file: text for file, text in texts.items() if file != path}, then)
    module = ModuleType(f"rq_user_{sha256(bytes(path) + texts[path]).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    before, settings = set(sys.modules), (sys.path, sys.dont_write_bytecode)
    sys.path, sys.dont_write_bytecode = [str(path.parent), *sys.path], True
    try:
        exec(compile(texts[path], path, "exec"), vars(module))
    finally:
        sys.path, sys.dont_write_bytecode = settings
        new = set(sys.modules) - before
        beside = {name for name in new if _is_in(path.parent, sys.modules[name])}
        neighbours = [sys.modules.pop(n) for n in sorted(new) if n.partition(".")[0] in beside]
    # No statement names a neighbour that importlib loaded.
    files = (getattr(neighbour, "__file__", None) for neighbour in neighbours)
    return _Loaded(module, texts | _read(Path(file) for file in files if file))


def _is_in(folder: Path, module: ModuleType) -> bool:
    return any(Path(place).parent == folder for place in _places(module))


def _places(module: object) -> list[str]:
    """A package's folders, or a module's file."""
    spec = getattr(module, "__dict__", {}).get("__spec__")
    return list(spec.submodule_search_locations or [spec.origin or ""]) if spec else []


def _read(paths: Iterable[Path]) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in paths if path.exists()}
