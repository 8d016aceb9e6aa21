"""Which source files a module rests on, by its import statements. Nothing is run to find them."""

import ast
from collections.abc import Callable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path

type Find = Callable[[str], ModuleSpec | None]  # a top-level module, or None to leave it out


def imported_files(path: Path, package: str, find: Find) -> dict[Path, bytes]:
    """The text of `path`, a module in `package`, and then of all that it imports, at any depth."""
    texts: dict[Path, bytes] = {}
    seen: set[str] = set()
    waiting = [(path, package)]
    while waiting:
        path, package = waiting.pop()
        texts[path] = path.read_bytes()
        names = {package, *_imports(texts[path], package)} - seen - {""}
        seen |= names
        for spec in (spec for name in sorted(names) for spec in specs(name, find)):
            if spec.origin and spec.origin.endswith(".py") and Path(spec.origin) not in texts:
                waiting.append((Path(spec.origin), spec.parent or ""))
    return texts


def specs(name: str, find: Find) -> Iterator[ModuleSpec]:
    """Of a, a.b and a.b.c, as far as they are modules."""
    top, *parts = name.split(".")
    spec = find(top)
    while spec:
        yield spec
        if not parts or not spec.submodule_search_locations:
            return
        folders = list(spec.submodule_search_locations)
        # Under its full name, a namespace package would look for its parent in sys.modules.
        parent, spec = spec.name, PathFinder.find_spec(parts.pop(0), folders)
        if spec:
            spec.name = f"{parent}.{spec.name}"


@cache
def _imports(text: bytes, package: str) -> list[str]:
    """`from a import b` gives a.b, since b may be a module."""
    try:
        statements = _statements(ast.parse(text))
    except SyntaxError:  # importing it will say so, if it is ever imported
        return []
    names = []
    for node in statements:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= package.count(".") + bool(package):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)
