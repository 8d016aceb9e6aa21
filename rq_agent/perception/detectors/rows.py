"""Whole-row comparisons of a screen, as single vector operations. They work only inside kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rq_agent.perception.scene import WIDTH

_ROW = ir.VectorType(ir.IntType(8), WIDTH)
_BITS = ir.IntType(WIDTH)
_SCREEN = types.Array(types.uint8, 2, "C", readonly=True)


def _load_row(context: Any, builder: Any, screen: Any, y: Any) -> Any:
    pixels = context.make_array(_SCREEN)(context, builder, screen).data
    start = builder.gep(pixels, [builder.mul(y, y.type(WIDTH))])
    return builder.load(builder.bitcast(start, _ROW.as_pointer()), align=1)


def _differences(builder: Any, one: Any, other: Any) -> Any:
    return builder.bitcast(builder.icmp_unsigned("!=", one, other), _BITS)


def _same_rows(typing: Any, screen: Any, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = [_load_row(context, builder, arguments[0], y) for y in arguments[1:]]
        return builder.icmp_unsigned("==", _differences(builder, *rows), _BITS(0))

    return types.boolean(_SCREEN, types.int64, types.int64), generate


def _colour_changes(typing: Any, screen: Any, y: Any) -> Any:
    """Three 64-bit words, in which bit x says that pixel x differs from the one on its left."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = _load_row(context, builder, *arguments)
        shift = ir.VectorType(ir.IntType(32), WIDTH)([0, *range(WIDTH - 1)])
        bits = _differences(builder, row, builder.shuffle_vector(row, row, shift))
        words = [builder.trunc(builder.lshr(bits, _BITS(x)), ir.IntType(64)) for x in (0, 64, 128)]
        return cgutils.pack_array(builder, words)

    return types.UniTuple(types.uint64, 3)(_SCREEN, types.int64), generate


same_rows = intrinsic(_same_rows)
colour_changes = intrinsic(_colour_changes)
