"""A definition's constants and operators in order, with those of the helpers that it calls.

Layout, comments, docstrings and local names are left out. It reads the source and not the bytecode,
which differs between versions of Python.
"""

import ast
import inspect
from collections.abc import Iterator
from textwrap import dedent
from types import FunctionType

from rq_agent.references import is_users

_OPERATORS = (ast.boolop, ast.cmpop, ast.operator, ast.unaryop)


def outline(value: object, within: tuple[object, ...] = ()) -> Iterator[str]:
    if isinstance(value, bool | int | float | str):
        yield repr(value)
    elif isinstance(value, dict):
        yield from outline(list(value.items()), within)
    elif isinstance(value, tuple | list | set | frozenset):
        parts = [" ".join(outline(part, within)) for part in value]
        yield from parts if isinstance(value, tuple | list) else sorted(parts)
    elif callable(value) and isinstance(function := inspect.unwrap(value), FunctionType):
        is_new = function not in within and is_users(function.__code__.co_filename)
        yield from _function(function, (*within, function)) if is_new else ()


def _function(function: FunctionType, within: tuple[object, ...]) -> Iterator[str]:
    try:
        tree = ast.parse(dedent(inspect.getsource(function)))
    except OSError, SyntaxError:  # typed at a prompt, or a lambda in the middle of a statement
        return
    names = {name: name for name in ("abs", "all", "any", "len", "max", "min", "sum")}
    names |= function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    ignored = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, _OPERATORS):
            yield type(node).__name__
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Constant) and id(node) not in ignored:
            yield repr(node.value)
        elif isinstance(node, ast.Name) and node.id not in function.__code__.co_varnames:
            yield from outline(names.get(node.id), within)
