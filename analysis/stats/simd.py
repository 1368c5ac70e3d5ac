"""Vectors for the compiled kernels, and the matrix tile that is built from them.

numba cannot keep a tile of sums in registers by itself, and BLAS is slow on matrices this small
and rounds their edge rows differently, which would break ties. LLVM maps these vectors onto
whatever the processor has. Positions count elements from the start of a C-contiguous array, and
nothing checks them.

numba renews a cached kernel only when that kernel's own file changes. After editing a function
that kernels in other files call, delete this package's `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8  # of float64
SHORT_LANES = 16  # of int16 or int32
TILE_ROWS = 4

# For functions that Python calls. Division by zero gives NaN or infinity, as in NumPy.
kernel = njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)
# For functions that only kernels call; leaving out their Python entry shortens compilation.
subkernel = njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)

Vector = Any
_Typed = tuple[Any, Callable[..., Any]]
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = LANES if dtype == types.float64 else SHORT_LANES
        super().__init__(name=f"Vector({dtype})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def padded(count: int, multiple: int = LANES) -> int:
    return -(-count // multiple) * multiple


def aligned_zeros(*shape: int, dtype: type = np.float64) -> np.ndarray:
    """Zeros that start on a cache line, with a line to spare for a vector that overruns them."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + 128, np.uint8)
    skip = -room.ctypes.data % 64
    return room[skip : skip + size].view(dtype).reshape(shape)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Of the element that the first two arguments, an array and a position, name."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


def _vector_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = context.get_value_type(_VectorType(signature.args[0].dtype))
    return builder.bitcast(_address(context, builder, signature, args), vector.as_pointer())


def _repeated(builder: Any, value: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), None)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT32, count), None))


@intrinsic
def repeat(typing: Any, value: Any) -> _Typed:
    vector = _VectorType(value)
    return vector(value), lambda _, builder, __, args: _repeated(builder, args[0], vector.count)


@intrinsic
def load(typing: Any, array: Any, position: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_vector_address(context, builder, signature, args), align=1)

    return _VectorType(array.dtype)(array, types.int64), generate


@intrinsic
def load_one(typing: Any, array: Any, position: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args))

    return array.dtype(array, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, position: Any, vector: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _vector_address(context, builder, signature, args), align=1)

    return types.void(array, types.int64, vector), generate


@intrinsic
def add(typing: Any, left: Any, right: Any) -> _Typed:
    name = "fadd" if left.dtype == types.float64 else "add"
    return left(left, right), lambda _, builder, __, args: getattr(builder, name)(*args)


@intrinsic
def subtract(typing: Any, left: Any, right: Any) -> _Typed:
    name = "fsub" if left.dtype == types.float64 else "sub"
    return left(left, right), lambda _, builder, __, args: getattr(builder, name)(*args)


@intrinsic
def multiply(typing: Any, left: Any, right: Any) -> _Typed:
    return left(left, right), lambda _, builder, __, args: builder.fmul(*args)


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, total: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(args[0].type, [args[0].type] * 3)
        name = f"llvm.fmuladd.v{LANES}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)

    return total(left, right, total), generate


@intrinsic
def lesser(typing: Any, new: Any, old: Any) -> _Typed:
    """Lane by lane; a new NaN is passed over."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return old(new, old), generate


@intrinsic
def greater(typing: Any, new: Any, old: Any) -> _Typed:
    """Lane by lane; a new NaN is passed over."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return old(new, old), generate


@intrinsic
def lane(typing: Any, vector: Any, index: Any) -> _Typed:
    signature = vector.dtype(vector, types.int64)
    return signature, lambda _, builder, __, args: builder.extract_element(*args)


@intrinsic
def lane_sum(typing: Any, vector: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [builder.extract_element(args[0], _INT32(index)) for index in range(LANES)]
        while len(parts) > 1:
            parts.append(builder.fadd(parts.pop(0), parts.pop(0)))
        return parts[0]

    return types.float64(vector), generate


@intrinsic
def bits_below(typing: Any, left: Any, right: Any) -> _Typed:
    """A bit for each integer lane in which left is less than right, the first lane lowest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        truths = builder.icmp_signed("<", *args)
        return builder.zext(builder.bitcast(truths, ir.IntType(SHORT_LANES)), _INT64)

    return types.int64(left, right), generate


@intrinsic
def tally_below(typing: Any, left: Any, right: Any, total: Any) -> _Typed:
    """The total, plus one in each integer lane in which left is less than right."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        truths = builder.icmp_signed("<", *args[:2])
        return builder.add(args[2], builder.zext(truths, args[2].type))

    return total(left, right, total), generate


@intrinsic
def masked(typing: Any, vector: Any, mask: Any) -> _Typed:
    return vector(vector, mask), lambda _, builder, __, args: builder.and_(*args)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> _Typed:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


@njit(forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True)
def tile(
    left: np.ndarray, right: np.ndarray, row: int, column: int, depth: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """Four rows by eight columns of `left[:depth].T @ right[:depth]`, all summed in one order."""
    first = second = third = fourth = repeat(0.0)
    for _ in range(depth):
        columns = load(right, column)
        first = multiply_add(repeat(load_one(left, row)), columns, first)
        second = multiply_add(repeat(load_one(left, row + 1)), columns, second)
        third = multiply_add(repeat(load_one(left, row + 2)), columns, third)
        fourth = multiply_add(repeat(load_one(left, row + 3)), columns, fourth)
        row += left.shape[1]
        column += right.shape[1]
    return first, second, third, fourth


@subkernel
def multiply_strip(
    left: np.ndarray, right: np.ndarray, row: int, start: int, depth: int, out: np.ndarray, at: int
) -> None:
    """Four rows of `left[:depth].T @ right[:depth]`, from column `start` on.

    They are written one after another, from position `at` of `out`.
    """
    width = right.shape[1] - start
    for column in range(0, width, LANES):
        first, second, third, fourth = tile(left, right, row, start + column, depth)
        store(out, at + column, first)
        store(out, at + column + width, second)
        store(out, at + column + 2 * width, third)
        store(out, at + column + 3 * width, fourth)
