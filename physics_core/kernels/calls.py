"""Lets a kernel run plain Python. `backends/compiled.py` has the twin that leaves machine code."""

from collections.abc import Callable
from weakref import WeakValueDictionary

_CALLS: WeakValueDictionary[int, Callable[[], None]] = WeakValueDictionary()


def handle_of(call: Callable[[], None]) -> int:
    """It serves for as long as the caller keeps `call`."""
    _CALLS[id(call)] = call
    return id(call)


def run_plainly(handle: int) -> None:
    _CALLS[handle]()


def call_out(handle: int) -> None:
    run_plainly(handle)
