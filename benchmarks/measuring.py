"""Measuring time and memory, and printing results."""

import ctypes
import gc
import math
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple


class Cost(NamedTuple):
    """Seconds. Processor time counts every thread, and not the waiting for a busy machine."""

    processor: float
    wall: float


def cost_of(work: Callable[[], Any]) -> tuple[Cost, Any]:
    """The cost of doing it once, and the result."""
    gc.collect()  # or it pays for the garbage of earlier work
    processor, wall = time.process_time(), time.perf_counter()
    result = work()
    return Cost(time.process_time() - processor, time.perf_counter() - wall), result


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def watch_memory() -> Callable[[], float]:
    """A function that gives the peak of resident megabytes added since now. NaN off Linux."""
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # or freed memory is used again unseen
        ctypes.CDLL(None).malloc_trim(0)
    try:
        Path("/proc/self/clear_refs").write_text("5")  # forgets this process's peak
    except OSError:
        return lambda: math.nan
    before = _megabytes("VmRSS")
    return lambda: _megabytes("VmHWM") - before


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def show(engine: str, *figures: str) -> None:
    print(f"  {engine:44}", *(f"{figure:>22}" for figure in figures), flush=True)
