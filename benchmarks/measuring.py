"""Timing, and printing results."""

import os
import time
from collections.abc import Callable, Iterator
from typing import Any


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The shortest time in seconds, and the result."""
    best, result = float("inf"), None
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - began)
    return best, result


def each_backend() -> Iterator[str]:
    for name in ("numba", "numpy"):
        os.environ["SPRINGWORKS_BACKEND"] = name
        yield name


def show(engine: str, *figures: str) -> None:
    print(f"  {engine:44}", *(f"{figure:>22}" for figure in figures), flush=True)
