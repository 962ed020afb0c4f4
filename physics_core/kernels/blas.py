"""Keeps NumPy's linear algebra on one thread while a run steps.

OpenBLAS shares out even a small solve. That is slower than one thread, far slower on a busy
machine, and rounds differently for each number of cores.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product
from typing import NamedTuple

from numpy.linalg import _umath_linalg  # pyright: ignore[reportAttributeAccessIssue]


class Threads(NamedTuple):
    get: Callable[[], int]
    set: Callable[[int], object]


@cache
def library_threads() -> Threads:
    """Those of the OpenBLAS that NumPy is linked to. Any other library is left as it is."""
    linked = ctypes.CDLL(_umath_linalg.__file__)
    for prefix, suffix in product(("scipy_", ""), ("64_", "")):
        names = [f"{prefix}openblas_{verb}_num_threads{suffix}" for verb in Threads._fields]
        if all(hasattr(linked, name) for name in names):
            return Threads(*(linked[name] for name in names))
    return Threads(lambda: 1, lambda _: None)


@contextmanager
def on_one_thread() -> Iterator[None]:
    threads = library_threads()
    if (usual := threads.get()) > 1:
        threads.set(1)
    try:
        yield
    finally:
        if usual > 1:
            threads.set(usual)
