"""A definition's constants and operators in order, with those of the helpers that it calls.

Layout, comments, docstrings and local names are left out. It reads the source and not the bytecode,
which differs between versions of Python.
"""

import ast
import inspect
from collections.abc import Iterator
from textwrap import dedent
from types import CodeType, FunctionType
from typing import Any

from rq_agent.support.own_code import is_users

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
        text = dedent(inspect.getsource(function))
        tree = ast.parse(text)
    except OSError, SyntaxError:  # typed at a prompt, or a lambda in the middle of a statement
        return
    names = {name: name for name in ("abs", "all", "any", "len", "max", "min", "sum")}
    names |= function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    ignored = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    variables = _variables(function.__code__, text)
    for node in ast.walk(tree):
        if isinstance(node, _OPERATORS):
            yield type(node).__name__
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Constant) and id(node) not in ignored:
            yield repr(node.value)
        elif isinstance(node, ast.Name) and node.id not in variables:
            yield from outline(names.get(node.id), within)


def _variables(code: CodeType, text: str) -> tuple[str, ...]:
    """Its locals with each comprehension as a scope of its own, as in the stored fingerprints.

    Python has inlined comprehensions since 3.12, but never a generator expression.
    """
    wrapped = ast.parse(f"def _({', '.join(code.co_freevars)}): pass")
    vars(wrapped.body[0])["body"] = _AsGenerators().visit(ast.parse(text)).body
    waiting = [compile(ast.fix_missing_locations(wrapped), "", "exec")]
    for found in waiting:
        arguments = slice(code.co_argcount)
        if (found.co_name, found.co_varnames[arguments]) == (
            code.co_name,
            code.co_varnames[arguments],
        ):
            return found.co_varnames
        waiting += (each for each in found.co_consts if isinstance(each, CodeType))
    return code.co_varnames


class _AsGenerators(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.DictComp):
            return ast.GeneratorExp(ast.Tuple([node.key, node.value]), node.generators)
        if isinstance(node, ast.ListComp | ast.SetComp):
            return ast.GeneratorExp(node.elt, node.generators)
        return node
