"""The Numba backend: scalar twins of `kernels/primitives.py`, and the compiled entry points."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, get_type_hints

import numba
from numba.core import cgutils
from numba.core import config as _config
from numba.core.dispatcher import Dispatcher
from numba.extending import lower_builtin, overload, type_callable

from ..contact.pair_search import Search, search_in_loops
from ..forces import attraction
from ..kernels import blocks, calls, primitives
from ..kernels.primitives import Array, Quaternion, Vector, unsigned
from ..laws import vectors
from ..model import tiles
from ..model.tables import Model, State, Work
from ..steppers.fixed import step
from ..steppers.precise import drive
from . import block_loops
from .addresses import addresses_of, call_cfunc
from .by_reference import Reference, pass_by_reference, with_field_from
from .cores import CROWD
from .handles import Builder, Context, Value
from .kernel_cache import claim_folder
from .linking import EntryCompiler, define
from .on_demand import OnDemand
from .optional import OF_FIXED_STEPS, OF_PRECISE_STEPS

# Kernels allocate nothing, so reference counting (`_nrt`) would be pure cost.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_INNER: Any = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
POOL_ATTRACTS, POOL_ADVANCES, POOL_IS_FREE = range(3)
"""The entries of `Work.pool`: two addresses in `pool.py`, and a flag."""


def _overload(plain: Callable, loop: Callable, options: dict[str, Any]) -> None:
    define(plain, loop, {**_INNER, **options})


def _twin(function: Callable, module: Any = primitives, **more: Any) -> Callable:
    """Use this function in compiled code for the one of the same name in a module."""
    _overload(getattr(module, function.__name__), function, {"forceinline": True, **more})
    return function


@_twin
def each(first: int, stop: int) -> range:
    return range(max(first, 0), stop)


@_twin
def span(first: int, stop: int) -> range:
    return range(max(first, 0), stop)


@_twin
def batch_size(islands: int) -> int:
    return 1


@_twin
def tile_size() -> int:
    return 1024


type_callable(primitives.room)(lambda _: lambda: numba.float64[:, ::1])


@lower_builtin(primitives.room)
def _room(context: Context, builder: Builder, signature: Context, _: Value) -> Value:
    """On the stack, where LLVM can see that it overlaps no other table."""
    rows, columns, whole = primitives.ROOM_ROWS, primitives.ROOM_COLUMNS, cgutils.intp_t
    table = context.make_array(signature.return_type)(context, builder)
    data = cgutils.alloca_once(builder, context.get_data_type(numba.float64), size=rows * columns)
    data.align = 64
    shape, strides = [whole(rows), whole(columns)], [whole(8 * columns), whole(8)]
    context.populate_array(table, data=data, shape=shape, strides=strides, itemsize=8, meminfo=None)
    return table._getvalue()


type_callable(tiles.in_tiles)(lambda _: lambda model: model)


@lower_builtin(tiles.in_tiles, Reference)
def _in_tiles(_: Context, builder: Builder, signature: Context, values: Value) -> Value:
    return with_field_from(builder, signature.return_type, values[0], "bounds", "tiles")


@_twin
def where(condition: bool, if_true: float, if_false: float) -> float:
    return if_true if condition else if_false


@_twin
def any_of(condition: bool) -> bool:
    return condition


@_twin
def total(value: float) -> float:
    return value


@_twin
def sqrt(value: float) -> float:
    return math.sqrt(value)


@_twin
def sin(angle: float) -> float:
    return math.sin(angle)


@_twin
def cos(angle: float) -> float:
    return math.cos(angle)


@_twin
def number(table: Array, row: int, item: int) -> float:
    return table[row, unsigned(item)]


@_twin
def vector(table: Array, row: int, item: int) -> Vector:
    i = unsigned(item)
    return (table[row, i], table[row + 1, i], table[row + 2, i])


@_twin
def quaternion(table: Array, row: int, item: int) -> Quaternion:
    i = unsigned(item)
    return (table[row, i], table[row + 1, i], table[row + 2, i], table[row + 3, i])


@_twin
def vector_at(flat: Array, start: int) -> Vector:
    return (flat[unsigned(start)], flat[unsigned(start + 1)], flat[unsigned(start + 2)])


@_twin
def quaternion_at(flat: Array, start: int) -> Quaternion:
    return (
        flat[unsigned(start)],
        flat[unsigned(start + 1)],
        flat[unsigned(start + 2)],
        flat[unsigned(start + 3)],
    )


def _storing_twin(function: Callable) -> Callable:
    return _twin(function, vectors)


@_storing_twin
def put_vector(table: Array, row: int, item: int, value: Vector) -> None:
    i = unsigned(item)
    table[row, i], table[row + 1, i], table[row + 2, i] = value


@_storing_twin
def put_quaternion(table: Array, row: int, item: int, value: Quaternion) -> None:
    i = unsigned(item)
    table[row, i], table[row + 1, i], table[row + 2, i], table[row + 3, i] = value


@_storing_twin
def put_vector_at(flat: Array, start: int, value: Vector) -> None:
    flat[unsigned(start)], flat[unsigned(start + 1)], flat[unsigned(start + 2)] = value


@_storing_twin
def put_quaternion_at(flat: Array, start: int, value: Quaternion) -> None:
    (
        flat[unsigned(start)],
        flat[unsigned(start + 1)],
        flat[unsigned(start + 2)],
        flat[unsigned(start + 3)],
    ) = value


@_twin
def add_at(table: Array, row: int, item: int, value: Vector) -> None:
    i = unsigned(item)
    table[row, i] += value[0]
    table[row + 1, i] += value[1]
    table[row + 2, i] += value[2]


@_twin
def raise_at(table: Array, row: int, item: int, value: float) -> None:
    if value > table[row, item]:
        table[row, item] = value


@_twin
def add_into(table: Array, entry: int, value: float) -> None:
    table.flat[entry] += value


def _summing_twin(function: Callable) -> Callable:
    return _twin(function, forceinline=False, fastmath={"reassoc"})


@_summing_twin
def factorise(band: Array, padding: Array, factor: Array, first: int, stop: int) -> None:
    """Kept as a band, with the inverse of the diagonal."""
    for i in range(first, stop):
        given, own, reach = band[i], factor[i], min(band.shape[1] - 1, i - first)
        while reach > 0 and given[reach] == 0.0:
            own[reach] = 0.0
            reach -= 1
        for d in range(reach, -1, -1):
            rest, left, above = given[d], own[d + 1 :], factor[i - d, 1:]
            for k in range(reach - d - 1, -1, -1):  # the entry that was just found comes last
                rest -= left[unsigned(k)] * above[unsigned(k)]
            own[d] = rest * factor[i - d, 0] if d else 1.0 / math.sqrt(rest + padding[i])


@_summing_twin
def substitute(band: Array, factor: Array, values: Array, first: int, stop: int) -> None:
    for i in range(first, stop):
        rest, own = values[i], factor[i]
        for d in range(1, min(band.shape[1], i - first + 1)):
            rest -= own[unsigned(d)] * values[unsigned(i - d)]
        values[i] = rest * own[0]
    for i in range(stop - 1, first - 1, -1):
        own = factor[i]
        values[i] = found = values[i] * own[0]
        for d in range(1, min(band.shape[1], i - first + 1)):
            values[unsigned(i - d)] -= own[unsigned(d)] * found


def attract_in_pool(
    pool: Array,
    mass: Array,
    position: Array,
    force: Array,
    bodies: attraction.Range,
    strength: float,
    softening: float,
) -> None:
    arguments = (pool, mass, position, force, bodies, strength, softening)
    call_cfunc(pool[POOL_ATTRACTS], arguments)  # pyright: ignore[reportCallIssue]


def _call_out(handle: int) -> None:
    with numba.objmode():
        calls.run_plainly(handle)


# Numba makes a library of its own for a block in object mode, so `define` cannot serve here.
overload(calls.call_out, jit_options=_INNER, strict=False)(lambda *_: _call_out)


@contextmanager
def cached() -> Iterator[bool]:
    """What is wrapped meanwhile is kept in the kernels' folder. False if there is none."""
    config: Any = _config
    folder, usual = claim_folder(), config.CACHE_DIR
    config.CACHE_DIR = str(folder or usual)  # read once, as each function is wrapped
    try:
        yield folder is not None
    finally:
        config.CACHE_DIR = usual


def _advance_or_observe(
    model: Model, state: State, work: Work, first: int, stop: int, time: float, most_steps: int
) -> bool:
    """One entry point, so that the equations of motion become machine code only once."""
    if most_steps < 0:
        drive.observe(model, state, work, first, stop, time)
        return True
    pool, run = work.pool, (first, stop, time, most_steps)
    if len(pool) and pool[POOL_IS_FREE] and stop - first > 1 and model.attracting_count < CROWD:
        kernel = addresses_of(drive.advance, (model, state, work, *run))  # pyright: ignore[reportCallIssue]
        return call_cfunc(pool[POOL_ADVANCES], (pool, kernel, *run)) == 0  # pyright: ignore[reportCallIssue]
    return drive.advance(model, state, work, first, stop, time, most_steps)


def _wrapped(function: Callable, **more: object) -> Dispatcher:
    """It becomes machine code in one piece with the kernels that it calls."""
    options: Any = {**_OPTIONS, "pipeline_class": EntryCompiler, "no_cfunc_wrapper": True, **more}
    with cached() as is_kept:
        return numba.njit(cache=is_kept, **options)(function)


@cache
def optional_kernels() -> OnDemand:
    return OnDemand(
        (*OF_PRECISE_STEPS, *OF_FIXED_STEPS),
        lambda kernel: _wrapped(kernel, no_cpython_wrapper=True, **primitives.KERNELS[kernel]),
    )


@cache
def pair_search() -> Search:
    """Its types are given, so that it can be loaded before any scene needs it."""
    real, whole = numba.float64, numba.int64
    shapes = (real[:, ::1], whole[:, ::1], real[::1], whole[::1])
    search = _wrapped(search_in_loops)
    search.compile((*shapes, real[:, ::1], whole[:, ::1], whole[::1], whole[:, ::1]))
    search.disable_compile()
    return search


def entry_points() -> tuple[Callable, Callable, Callable, Search]:
    """Those of a `Backend`. Each compiles, or loads from the cache, at its first call."""
    optional = optional_kernels()
    for name in (
        "farthest",
        "rates_of",
        "respond",
        "add_coupling",
        "factor_columns",
    ):
        _twin(getattr(block_loops, name), blocks)
    _twin(attract_in_pool, attraction)
    for plain, loop in primitives.TWINS.items():
        _overload(plain, loop, primitives.KERNELS.get(loop, {}))
    for function, options in primitives.KERNELS.items():
        if function not in optional.kernels:
            _overload(function, function, options)
    for kind in get_type_hints(step.advance).values():
        if hasattr(kind, "_fields"):
            pass_by_reference(kind)
    precise, fixed = _wrapped(_advance_or_observe), _wrapped(step.advance)

    def observe(model: Model, state: State, work: Work, first: int, stop: int, time: float) -> None:
        precise(model, state, work, first, stop, time, -1)

    def advance(model: Model, state: State, work: Work, *run: float) -> bool:
        if len(work.pool):  # its threads cannot go back to Python for a kernel
            observe(model, state, work, 0, 0, 0.0)
            optional.load(OF_PRECISE_STEPS)
        return precise(model, state, work, *run)

    return advance, observe, fixed, lambda *tables: pair_search()(*tables)


@cache
def alone(function: Callable) -> Callable:
    """Compile a loop that calls no kernel. It may allocate."""
    with cached() as is_kept:
        return numba.njit(cache=is_kept, error_model="numpy")(function)
