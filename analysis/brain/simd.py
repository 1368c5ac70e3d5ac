"""Eight-lane vectors for the compiled kernels, and the matrix tile that is built from them.

numba cannot keep a tile of sums in registers by itself, and BLAS is slow on matrices this small
and rounds their edge rows differently, which would break ties. LLVM maps these vectors onto
whatever the processor has. Positions count elements from the start of a C-contiguous array, and
nothing checks them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
TILE_ROWS = 4

# For functions that Python calls. Division by zero gives NaN or infinity, as in NumPy.
kernel = njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)
# For functions that only kernels call; leaving out their Python entry shortens compilation.
subkernel = njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)

Lanes = Any
_Typed = tuple[Any, Callable[..., Any]]
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, _DOUBLES)


_lanes = _LanesType()


def padded(count: int) -> int:
    """The next whole number of vectors."""
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> np.ndarray:
    """float64 zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + LANES)
    skip = -room.ctypes.data % (8 * LANES) // 8
    return room[skip : skip + size].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Of the element that the first two arguments, an array and a position, name."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


def _vector_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    element = context.get_value_type(signature.args[0].dtype)
    vector = ir.VectorType(element, LANES)
    return builder.bitcast(_address(context, builder, signature, args), vector.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT32, LANES), None))


def _bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(LANES)), _INT64)


@intrinsic
def zeros(typing: Any) -> _Typed:
    return _lanes(), lambda *_: ir.Constant(_DOUBLES, None)


@intrinsic
def load(typing: Any, array: Any, position: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_vector_address(context, builder, signature, args), align=8)

    return _lanes(array, types.int64), generate


@intrinsic
def load_repeated(typing: Any, array: Any, position: Any) -> _Typed:
    """One element in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeated(builder, builder.load(_address(context, builder, signature, args)))

    return _lanes(array, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, position: Any, lanes: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _vector_address(context, builder, signature, args), align=8)

    return types.void(array, types.int64, lanes), generate


@intrinsic
def add(typing: Any, left: Any, right: Any) -> _Typed:
    return _lanes(left, right), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def subtract(typing: Any, left: Any, right: Any) -> _Typed:
    return _lanes(left, right), lambda context, builder, signature, args: builder.fsub(*args)


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, total: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(_DOUBLES, [_DOUBLES] * 3)
        name = f"llvm.fmuladd.v{LANES}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)

    return _lanes(left, right, total), generate


@intrinsic
def bits_above(typing: Any, lanes: Any, limit: Any) -> _Typed:
    """A bit for each lane that exceeds the limit, the first lane lowest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _bits(builder, builder.fcmp_ordered(">", args[0], _repeated(builder, args[1])))

    return types.uint64(lanes, types.float64), generate


@intrinsic
def count_below(typing: Any, keys: Any, position: Any, key: Any) -> _Typed:
    """How many of the eight int32 keys from that position on are less than this one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        others = builder.load(_vector_address(context, builder, signature, args), align=4)
        below = builder.icmp_signed("<", others, _repeated(builder, args[2]))
        return builder.ctpop(_bits(builder, below))

    return types.int64(keys, types.int64, types.int32), generate


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.uint64), generate


@njit(forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True)
def tile(
    left: np.ndarray, right: np.ndarray, row: int, column: int, depth: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Four rows by eight columns of `left[:depth].T @ right[:depth]`, all summed in one order."""
    first = second = third = fourth = zeros()
    for _ in range(depth):
        columns = load(right, column)
        first = multiply_add(load_repeated(left, row), columns, first)
        second = multiply_add(load_repeated(left, row + 1), columns, second)
        third = multiply_add(load_repeated(left, row + 2), columns, third)
        fourth = multiply_add(load_repeated(left, row + 3), columns, fourth)
        row += left.shape[1]
        column += right.shape[1]
    return first, second, third, fourth


@subkernel
def multiply_strip(
    left: np.ndarray, right: np.ndarray, row: int, start: int, depth: int, out: np.ndarray, at: int
) -> None:
    """Four rows of `left[:depth].T @ right[:depth]`, from column `start` on, as tiles.

    They are written row after row, from position `at` of `out`.
    """
    width = right.shape[1] - start
    for column in range(0, width, LANES):
        first, second, third, fourth = tile(left, right, row, start + column, depth)
        store(out, at + column, first)
        store(out, at + column + width, second)
        store(out, at + column + 2 * width, third)
        store(out, at + column + 3 * width, fourth)
