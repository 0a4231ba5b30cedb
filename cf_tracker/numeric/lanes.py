"""A vector of eight floats for kernels.

LLVM vectorises long loops well, but a loop over 16 channels spends its time on set-up. This type
says "eight at once" outright; LLVM maps it to AVX, SSE or NEON. Vectors support `+`, `-` and `*`.
Indices count floats from the start of a C-contiguous array. They are checked only when
`NUMBA_BOUNDSCHECK=1`, and then all that is read or written must lie within the array.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import extending, types
from numba.core.extending import models, overload, register_model

from cf_tracker.numeric.jit import CHECKED

LANES = 8
BYTE_LANES = 16

intrinsic: Callable[[Any], Any] = extending.intrinsic
"""Kernels call an intrinsic without its first parameter, which a type checker cannot follow."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(
    context: Any, builder: Any, kind: Any, array: Any, index: Any, to: Any = _VECTOR
) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    if CHECKED:
        items = context.get_abi_sizeof(to) * 8 // kind.dtype.bitwidth
        last_start = builder.sub(fields.nitems, index.type(items))
        before = builder.icmp_signed("<", index, index.type(0))
        beyond = builder.icmp_signed(">", index, last_start)
        with builder.if_then(builder.or_(before, beyond), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("vector is out of bounds",))
    return builder.bitcast(builder.gep(fields.data, [index]), to.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(_INDEX, len(order)), order)
    )


def _repeated(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, ir.Undefined), number, _INDEX(0))
    return _shuffled(builder, first, [0] * kind.count)


@intrinsic
def load(_typing: Any, array: Any, index: Any) -> Any:
    """`array.flat[index : index + LANES]`."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """`array.flat[index : index + LANES] = vector`."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)
        return context.get_dummy_value()

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def splat(_typing: Any, number: Any) -> Any:
    """`number` in every lane."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _repeated(builder, values[0], _VECTOR)

    return _lanes(types.float32), emit


@intrinsic
def total(_typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        sums = values[0]
        for distance in (4, 2, 1):
            partners = [lane ^ distance for lane in range(LANES)]
            sums = builder.fadd(sums, _shuffled(builder, sums, partners))
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_lanes), emit


@intrinsic
def word(_typing: Any, array: Any, index: Any) -> Any:
    """The eight bytes from `array.flat[index]` on as one uint64, at any alignment."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], ir.IntType(64))
        return builder.load(address, align=1)

    return types.uint64(array, types.intp), emit


@intrinsic
def mix_bytes(_typing: Any, out: Any, index: Any, source: Any, starts: Any, weights: Any) -> Any:
    """Fill `BYTE_LANES` uint16s of `out` with a mean of as many bytes from each of `starts` on.

    `index` is added to each start, and the weights sum to 256. Written as a loop, this would be
    done in Numba's 64-bit integers, four times as slowly.
    """

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        narrow, wide = (ir.VectorType(ir.IntType(bits), BYTE_LANES) for bits in (8, 16))
        mean = ir.Constant(wide, [128] * BYTE_LANES)
        for row in range(len(starts)):
            start = builder.add(builder.extract_value(values[3], row), values[1])
            pixels = builder.load(
                _address(context, builder, source, values[2], start, narrow), align=1
            )
            weight = builder.trunc(builder.extract_value(values[4], row), wide.element)
            product = builder.mul(builder.zext(pixels, wide), _repeated(builder, weight, wide))
            mean = builder.add(mean, product)
        mean = builder.lshr(mean, ir.Constant(wide, [8] * BYTE_LANES))
        builder.store(mean, _address(context, builder, out, values[0], values[1], wide), align=2)
        return context.get_dummy_value()

    return types.void(out, types.intp, source, starts, weights), emit


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*values, flags=("contract",))

        return _lanes(_lanes, _lanes), emit

    # Numba compares the two signatures, annotations included, so neither has any.
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)  # noqa: PLW0108


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
