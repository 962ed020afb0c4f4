"""Arrays of records, for loops that are to become vector code."""

from collections.abc import Sequence

import numpy as np

from ..kernels.primitives import Array

_CACHE_LINE = 64  # bytes


def aligned(count: int, fields: Sequence[tuple[object, ...]]) -> Array:
    """Each starts on a line of the cache, as vector loads are slow across two."""
    padding = -np.dtype(list(fields)).itemsize % _CACHE_LINE or _CACHE_LINE
    kind = np.dtype([*fields, ("padding", np.uint8, (padding,))], align=True)
    memory = np.zeros(count * kind.itemsize + _CACHE_LINE, dtype=np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][: count * kind.itemsize].view(kind)
