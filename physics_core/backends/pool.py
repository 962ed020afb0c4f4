"""Shares the attraction of many bodies among the processor's cores.

It is compiled apart from the steppers, which call it by its address, so that a process with no such
scene starts no thread. One thread does all of a body's sum, so the count of cores changes nothing.
"""

import os
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core import config as _config

from ..forces.attraction import Range, attract
from ..kernels.primitives import Array
from .compiled import POOL_ADDRESS, POOL_IS_FREE, POOL_SIGNATURE, cached

_CHUNK = 16  # bodies


def _attract_on_cores(
    pool: Array,
    mass: Array,
    position: Array,
    force: Array,
    bodies: Range,
    strength: float,
    softening: float,
) -> None:
    """A second caller works alone, as the threads serve one at a time. The GIL guards the flag."""
    first, stop = bodies
    if not pool[POOL_IS_FREE]:
        attract(mass, position, force, bodies, bodies, strength, softening)
        return
    pool[POOL_IS_FREE] = 0
    for k in numba.prange((stop - first + _CHUNK - 1) // _CHUNK):
        start = first + _CHUNK * int(k)
        pulled = (start, min(start + _CHUNK, stop))
        attract(mass, position, force, (first, stop), pulled, strength, softening)
    pool[POOL_IS_FREE] = 1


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
def _kernel() -> Any:
    _start_threads()
    with cached() as is_kept:
        compile_now = numba.cfunc(POOL_SIGNATURE, cache=is_kept, parallel=True, error_model="numpy")
        return compile_now(_attract_on_cores)


@cache
def shared_pool() -> Array:
    """What `Work.pool` holds. A forked process has none of the threads, and works alone."""
    pool = np.zeros(2, dtype=np.int64)
    pool[POOL_ADDRESS], pool[POOL_IS_FREE] = _kernel().address, 1
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: pool.put(POOL_IS_FREE, 0))
    return pool
