"""The few operations that differ between the backends, in their NumPy form.

A kernel is written once, as `for i in each(first, stop): ...`. Under Numba `i` is one index and
every value is a scalar. Here `i` is a slice and every value is an array, unless there are so few
items that scalars are quicker. Kernels therefore branch only on what holds for the whole model,
and choose per item with `where`. `backends/compiled.py` has the scalar twin of each function.
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from inspect import unwrap
from typing import Any, TypeVar, cast

import numpy as np

Array = Any
Real = Any  # a float, or an array of one float per item
Index = Any  # an int, a slice or an array of ints
Vector = tuple[Real, Real, Real]
Quaternion = tuple[Real, Real, Real, Real]
Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: dict[Callable[..., Any], dict[str, Any]] = {}
"""Every function that the compiled backend may call, with its compiler options."""

TWINS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""For a function that works on whole arrays, the loop that compiled code calls in its place."""

einsum = unwrap(np.einsum).__globals__.get("c_einsum", np.einsum)
"""`np.einsum` without its wrappers, which take as long as a small sum."""

ROOM_ROWS, ROOM_COLUMNS = 16, 64
_BLOCK = 32  # rows of a band matrix that LAPACK takes at once
_MOST_BORDERED = 63  # rows: beyond this, bordering a block costs more than inverting its factor
_ARRAY = np.ndarray
_MANY = (slice, _ARRAY)
_FEW, _FEWER = 8, 2  # up to here a Python loop beats the overhead of NumPy's calls


def law(function: Function) -> Function:
    """Mark a small function of values, which the compiler inlines."""
    KERNELS[function] = {"forceinline": True}
    return function


def kernel(function: Function) -> Function:
    """Mark a function that loops over tables."""
    KERNELS[function] = {}
    return function


def summing_kernel(function: Function) -> Function:
    """Mark a kernel whose sums the compiler may reorder, and fuse with their products."""
    KERNELS[function] = {"fastmath": {"reassoc", "contract"}}
    return function


def compiled_as(loop: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark the array form of a function. Its loop form takes the same arguments."""

    def mark(function: Function) -> Function:
        TWINS[function] = loop
        return function

    return mark


unsigned = cast(Callable[[int], int], np.uintp)
"""An index that compiled code need not test for counting from the end.

That test takes a third of some loops' time.
"""


def each(first: int, stop: int) -> Iterable[Index]:
    """The items from `first` up to `stop`, one by one or all at once."""
    return range(first, stop) if stop - first <= _FEW else (slice(first, stop),)


def span(first: int, stop: int) -> Iterable[Index]:
    """Like `each`, for loops so light that arrays win sooner."""
    return range(first, stop) if stop - first <= _FEWER else (slice(first, stop),)


def batch_size(islands: int) -> int:
    """How many islands are stepped side by side, each with its own step size."""
    return max(islands, 1)


def tile_size() -> int:
    """How many numbers are worked through several times over while they are in the cache."""
    return 32_768


def room() -> Array:
    """A small table for what one loop hands on to the next. It lasts until the kernel returns."""
    return np.empty((ROOM_ROWS, ROOM_COLUMNS))


def where(condition: Any, if_true: Real, if_false: Real) -> Real:
    if type(condition) is _ARRAY:
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def any_of(condition: Any) -> bool:
    return bool(np.count_nonzero(condition) if type(condition) is _ARRAY else condition)


def total(value: Real) -> float:
    return value.sum() if type(value) is _ARRAY else value


def sqrt(value: Real) -> Real:
    return np.sqrt(value) if type(value) is _ARRAY else math.sqrt(value)


def sin(angle: Real) -> Real:
    return math.sin(angle) if type(angle) is float and abs(angle) < math.inf else np.sin(angle)


def cos(angle: Real) -> Real:
    return math.cos(angle) if type(angle) is float and abs(angle) < math.inf else np.cos(angle)


@law
def _arctan2(y: float, x: float) -> float:
    return math.atan2(y, x)


@compiled_as(_arctan2)
def arctan2(y: Real, x: Real) -> Real:
    """NumPy's own scalars would slow all arithmetic that follows."""
    return math.atan2(y, x) if type(y) is type(x) is float else np.arctan2(y, x)


def number(table: Array, row: int, item: Index) -> Real:
    if type(item) is slice:
        return table[row, item]
    return table[row][item] if type(item) is _ARRAY else table.item(row, item)


def _rows(table: Array, row: int, count: int, items: Index) -> Any:
    """Taken one by one, as to iterate over an array is slower."""
    if type(items) is slice:
        block = table[row : row + count, items]
    else:
        block = table[row : row + count].take(items, 1)
    return (
        (block[0], block[1], block[2]) if count == 3 else (block[0], block[1], block[2], block[3])
    )


def vector(table: Array, row: int, item: Index) -> Vector:
    if type(item) is not int and type(item) in _MANY:
        return _rows(table, row, 3, item)
    return table[row : row + 3, item].tolist()


def quaternion(table: Array, row: int, item: Index) -> Quaternion:
    if type(item) is not int and type(item) in _MANY:
        return _rows(table, row, 4, item)
    return table[row : row + 4, item].tolist()


def vector_at(flat: Array, start: Index) -> Vector:
    if type(start) is _ARRAY:
        return (flat[start], flat[1:][start], flat[2:][start])
    return flat[start : start + 3].tolist()


def quaternion_at(flat: Array, start: Index) -> Quaternion:
    if type(start) is _ARRAY:
        return (flat[start], flat[1:][start], flat[2:][start], flat[3:][start])
    return flat[start : start + 4].tolist()


def blend(weights: Array, table: Array, offset: int, out: Array) -> None:
    """out = Σ weight·row, from a column on. BLAS would round a column by where it stands."""
    einsum("i,ij->j", weights, table[: len(weights), offset : offset + len(out)], out=out)


def add_at(table: Array, row: int, item: Index, value: Vector) -> None:
    """Add a vector to three rows; `item` may name a column many times."""
    if type(item) is _ARRAY:
        for offset, component in enumerate(value):
            table[row + offset] += np.bincount(item, component, table.shape[1])
    else:
        table[row, item] += value[0]
        table[row + 1, item] += value[1]
        table[row + 2, item] += value[2]


def raise_at(table: Array, row: int, item: Index, value: Real) -> None:
    """Raise entries to at least `value`; `item` is sorted and may name a column many times."""
    if type(item) is not _ARRAY:
        if value > table[row, item]:
            table[row, item] = value
        return
    firsts = np.concatenate(([0], np.flatnonzero(item[1:] != item[:-1]) + 1))
    columns = item[firsts]
    table[row, columns] = np.fmax(table[row, columns], np.fmax.reduceat(value, firsts))


def add_into(table: Array, entry: Index, value: Real) -> None:
    """Add to a table's entries, counted row by row; `entry` may name one many times."""
    flat = table.reshape(-1)
    if type(entry) is _ARRAY:
        flat += np.bincount(entry, value, len(flat))
    else:
        flat[entry] += value


def factor_width(band_width: int) -> int:
    return 2 * max(band_width, _BLOCK)


def bordered(count: int) -> Array:
    """Room for a matrix, with a border of 1 below it and a vast diagonal in the corner.

    Cholesky's factor of the whole then has the inverse of the matrix's own factor in its border.
    """
    return np.kron([[0.0, 0.0], [1.0, 1e120]], np.eye(count))


@lru_cache(maxsize=64)
def _block_layout(count: int, width: int, before: int) -> tuple[Array, Array]:
    """Where a band's rows go in a bordered block that has `before` columns on its left."""
    dense, line = np.pad(bordered(count), ((0, 0), (before, 0))), np.arange(count)
    column = before + line[:, None] - np.arange(width)
    return dense, np.where(column < 0, dense.shape[1] - 1, line[:, None] * dense.shape[1] + column)


def factorise(band: Array, padding: Array, factor: Array, first: int, stop: int) -> None:
    """Cholesky's factor of a run of rows of a band matrix, with `padding` on its diagonal.

    Here it is kept as blocks: beside the inverse of each diagonal block, the block to its left.
    """
    size, first, stop = factor.shape[1] // 2, int(first), int(stop)
    for top in range(first, stop, size):
        count, before = min(size, stop - top), size if top > first else 0
        (dense, places), rows = _block_layout(count, band.shape[1], before), slice(top, top + count)
        dense = dense.copy()
        flat, block = dense.ravel(), dense[:count, before : before + count]
        flat[places] = band[rows]
        flat[places[:, 0]] = band[rows, 0] + padding[rows]
        if before:
            factor[rows, size:] = left = dense[:count, :size] @ factor[top - size : top, :size].T
            block -= left @ left.T
        try:
            if count <= _MOST_BORDERED:
                factor[rows, :count] = np.linalg.cholesky(dense[:, before:])[count:, :count].T
            else:
                factor[rows, :count] = np.linalg.inv(np.linalg.cholesky(block))
        except np.linalg.LinAlgError:  # only in a step so wild that it will be refused
            factor[rows] = np.nan


def substitute(band: Array, factor: Array, values: Array, first: int, stop: int) -> None:
    """Solve in place with what `factorise` left."""
    size, solved = factor.shape[1] // 2, []
    if stop - first <= size:
        inverse = factor[first:stop, : stop - first]
        values[first:stop] = inverse.T @ (inverse @ values[first:stop])
        return
    for top in range(first, stop, size):
        own = factor[top : min(top + size, stop)]
        inverse, rest = own[:, : len(own)], values[top : top + len(own)]
        rest = rest - own[:, size:] @ solved[-1][2] if solved else rest
        solved.append((inverse, own[:, size:], inverse @ rest))
    after = 0.0
    for inverse, left, rest in reversed(solved):
        values[stop - len(rest) : stop] = found = inverse.T @ (rest - after)
        stop -= len(rest)
        after = left.T @ found if stop > first else 0.0
