"""Processor instructions that numba does not offer: bit counts, and arithmetic on a whole row of weights at once.

LLVM lowers them to whatever the processor has. Weights are integers, so sums come out alike on all of them.
"""

from collections.abc import Callable
from typing import Any, NewType, TypeAlias

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numpy.typing import NDArray

WIDTH = 64
UNIT = 256  # the weight that stands for 1.0

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Weights: TypeAlias = NDArray[np.int16]  # contiguous rows of WIDTH
Vector = NewType("Vector", object)  # one such row, held in registers

_numba: Any = extending
_VECTOR = ir.VectorType(ir.IntType(16), WIDTH)


class _VectorType(types.Type):
    pass


_vector: Any = _VectorType("Vector")


@_numba.register_model(_VectorType)
class _VectorModel(_numba.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, kind: Any) -> None:
        super().__init__(models, kind, _VECTOR)


def _count(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _lowest(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.cttz(arguments[0], ir.IntType(1)(0))


def _highest(_: Any, bits: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), emit


def _either(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), emit


def _summed(_: Any, weights: Any, rows: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = builder.bitcast(context.make_array(weights)(context, builder, arguments[0]).data, _VECTOR.as_pointer())
        places = [builder.gep(data, [builder.extract_value(arguments[1], i)]) for i in range(len(rows))]
        terms = [builder.load(place, align=2) for place in places]
        while len(terms) > 1:
            terms = [*terms[2:], builder.add(terms[0], terms[1])]
        return terms[0]

    return _vector(weights, rows), emit


def _keep(_: Any, weights: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = builder.bitcast(context.make_array(weights)(context, builder, arguments[0]).data, _VECTOR.as_pointer())
        builder.store(arguments[2], builder.gep(data, [arguments[1]]), align=2)
        return context.get_dummy_value()

    return types.none(weights, types.int64, _vector), emit


def _rectified(_: Any, vector: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        zero = _VECTOR([0] * WIDTH)
        return builder.select(builder.icmp_signed(">", arguments[0], zero), arguments[0], zero)

    return _vector(_vector), emit


def _dot(_: Any, left: Any, right: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        terms, size = builder.mul(*(builder.sext(v, ir.VectorType(ir.IntType(32), WIDTH)) for v in arguments)), WIDTH
        while size := size // 2:
            # Neighbours are added first, since processors can do that as they multiply.
            halves = (
                (range(0, WIDTH, 2), range(1, WIDTH, 2)) if 2 * size == WIDTH else (range(size), range(size, 2 * size))
            )
            lanes = ir.VectorType(ir.IntType(32), size)
            terms = builder.add(*(builder.shuffle_vector(terms, terms, lanes(list(half))) for half in halves))
        return builder.sext(builder.extract_element(terms, ir.IntType(32)(0)), ir.IntType(64))

    return types.int64(_vector, _vector), emit


count: Callable[[int], int] = _numba.intrinsic(_count)
lowest: Callable[[int], int] = _numba.intrinsic(_lowest)  # the index of a bit; 64 if there is none
highest: Callable[[int], int] = _numba.intrinsic(_highest)  # -1 if there is none
# `yes if condition else no` with no jump. Cards are unpredictable, and a jump guessed wrong costs as much as a move.
either: Callable[[bool, int, int], int] = _numba.intrinsic(_either)
summed: Callable[[Weights, tuple[int, ...]], Vector] = _numba.intrinsic(_summed)
keep: Callable[[Weights, int, Vector], None] = _numba.intrinsic(_keep)
rectified: Callable[[Vector], Vector] = _numba.intrinsic(_rectified)
dot: Callable[[Vector, Vector], int] = _numba.intrinsic(_dot)


def aligned(values: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a cache line, which halves the loads that a row takes."""
    space = np.empty(values.nbytes + 64, np.uint8)
    start = -space.ctypes.data % 64
    copy = space[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy
