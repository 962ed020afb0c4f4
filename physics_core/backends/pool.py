"""Shares separate islands, or the attraction of many bodies, among the processor's cores.

It is compiled apart from the steppers, which call it by its address, so that a process with no such
scene starts no thread. One thread steps an island or sums a body's attraction, so the count of
cores changes nothing.
"""

import os
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core import config as _config
from numba.core.ccallback import CFunc
from numba.core.typing.templates import Signature

from ..forces.attraction import Range, attract
from ..kernels.primitives import Array
from .addresses import call_kernel
from .compiled import POOL_ADVANCES, POOL_ATTRACTS, POOL_IS_FREE, cached
from .cores import CROWD

_THREADS = POOL_IS_FREE + 1
_CHUNK = 16  # bodies
_DEALS = 8  # islands stand in the order of their pace, so each thread gets this many runs of them
_REAL, _WHOLE = numba.float64, numba.int64
_TABLE, _RANGE, _ADDRESSES = _REAL[:, ::1], numba.typeof((0, 0)), numba.typeof((0, 0, 0, 0))
_ATTRACTS = _WHOLE(_WHOLE[::1], _REAL[::1], _TABLE, _TABLE, _RANGE, _REAL, _REAL)
_ADVANCES = _WHOLE(_WHOLE[::1], _ADDRESSES, _WHOLE, _WHOLE, _REAL, _WHOLE)


def _attract_on_cores(
    pool: Array,
    mass: Array,
    position: Array,
    force: Array,
    bodies: Range,
    strength: float,
    softening: float,
) -> int:
    """A second caller works alone, as the threads serve one at a time. The GIL guards the flag."""
    first, stop = bodies
    if not pool[POOL_IS_FREE] or stop - first < CROWD:
        attract(mass, position, force, bodies, bodies, strength, softening)
        return 0
    pool[POOL_IS_FREE] = 0
    for k in numba.prange((stop - first + _CHUNK - 1) // _CHUNK):
        start = first + _CHUNK * int(k)
        pulled = (start, min(start + _CHUNK, stop))
        attract(mass, position, force, (first, stop), pulled, strength, softening)
    pool[POOL_IS_FREE] = 1
    return 0


def _advance_on_cores(
    pool: Array, kernel: tuple[int, ...], first: int, stop: int, until: float, most_steps: int
) -> int:
    """Returns how many runs of islands have not passed `until`."""
    function, model, state, work = kernel
    threads, behind = min(pool[_THREADS], stop - first), 0
    width = max((stop - first) // (threads * _DEALS), 1)
    pool[POOL_IS_FREE] = 0
    for thread in numba.prange(threads):
        for start in range(first + width * int(thread), stop, width * threads):
            run = (start, min(start + width, stop), until, most_steps)
            behind += not call_kernel((function, model, state, work), run)  # pyright: ignore[reportCallIssue]
    pool[POOL_IS_FREE] = 1
    return behind


def _start_threads() -> None:
    """Numba's own, unless the user chose others. OpenMP's are far slower on a busy machine."""
    config: Any = _config
    chosen = config.THREADING_LAYER
    config.THREADING_LAYER = "workqueue" if chosen == "default" else chosen
    try:
        numba.get_num_threads()
    finally:
        config.THREADING_LAYER = chosen


@cache
def _compiled(function: Callable, signature: Signature) -> CFunc:
    """The cache keeps the code alive."""
    with cached() as is_kept:
        return numba.cfunc(signature, cache=is_kept, parallel=True, error_model="numpy")(function)


@cache
def shared_pool() -> Array:
    """What `Work.pool` holds. A forked process has none of the threads, and works alone."""
    _start_threads()
    pool = np.ones(_THREADS + 1, dtype=np.int64)
    pool[_THREADS] = numba.get_num_threads()
    pool[POOL_ATTRACTS] = _compiled(_attract_on_cores, _ATTRACTS).address or 0
    pool[POOL_ADVANCES] = _compiled(_advance_on_cores, _ADVANCES).address or 0
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: pool.put(POOL_IS_FREE, 0))
    return pool
