"""A layer's units as one value inside a kernel, with + - * / and a few functions.

numba keeps a numpy row in memory, and stores it after every addition. This type is an LLVM vector,
which stays in registers on any processor. The functions work only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

UNITS = 128

type Vector = Any
_IR = ir.VectorType(ir.FloatType(), UNITS)
_ZEROS = ir.Constant(_IR, None)
_FLAGS = ("contract", "reassoc")


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_TYPE = _VectorType("vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IR))


def _operation(result: Any, emit: Callable[..., Any]) -> Any:
    """A function of one or two vectors. A number stands for a vector of copies of itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = []
        for value, kind in zip(arguments, signature.args, strict=True):
            if kind != _TYPE:
                number = context.cast(builder, value, kind, types.float32)
                first = builder.insert_element(_ZEROS, number, ir.IntType(32)(0))
                value = builder.shuffle_vector(
                    first, first, ir.VectorType(ir.IntType(32), UNITS)(None)
                )
            vectors.append(value)
        return emit(builder, *vectors)

    if emit.__code__.co_argcount == 2:
        return intrinsic(lambda _, a: (result(a), generate))
    return intrinsic(lambda _, a, b: (result(a, b), generate))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{UNITS}f32")
    return builder.call(function, arguments, fastmath=_FLAGS)


def _define(python_operator: Any, instruction: str) -> None:
    apply = _operation(_TYPE, lambda ir_, a, b: getattr(ir_, instruction)(a, b, flags=_FLAGS))
    overload(python_operator)(lambda a, b: (lambda a, b: apply(a, b)) if _TYPE in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

filled = _operation(_TYPE, lambda _, number: number)
sqrt = _operation(_TYPE, lambda ir_, a: _call(ir_, "sqrt", _IR, a))
total = _operation(
    types.float32, lambda ir_, a: _call(ir_, "vector.reduce.fadd", _IR.element, _IR.element(0), a)
)
# where_positive(gate, values) is `values` where `gate` is above zero, and zero elsewhere.
where_positive = _operation(
    _TYPE, lambda ir_, gate, a: ir_.select(ir_.fcmp_ordered(">", gate, _ZEROS), a, _ZEROS)
)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of a row in a C-ordered float32 matrix with UNITS columns. Nothing is checked."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _IR.as_pointer()), [index])


def _row(_: Any, matrix: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=4)

    return _TYPE(types.float32[:, ::1], index), generate


def _set_row(_: Any, matrix: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(types.float32[:, ::1], index, vector), generate


row, set_row = intrinsic(_row), intrinsic(_set_row)
