"""A second thread, which simulates the next frame while Blender evaluates and draws this one.

It must never touch Blender's data. Blender's own work runs without Python's lock, so the two
overlap even where the kernels hold it.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

IsLate = Callable[[], bool]
_MOST_SECONDS = 0.25  # of work that may turn out to be for nothing
_pool: list[ThreadPoolExecutor] = []


class Job:
    def __init__(self, work: Callable[[IsLate], Any]) -> None:
        """`work` asks between its slices whether it is late, and then leaves off."""
        if not _pool:
            _pool.append(ThreadPoolExecutor(1, "Springworks"))
        self._deadline = time.monotonic() + _MOST_SECONDS
        self._future = _pool[0].submit(work, lambda: time.monotonic() >= self._deadline)

    def finish(self) -> None:
        """Wait for the end of the slice under way, and raise what the work raised."""
        self._deadline = -math.inf
        if not self._future.cancel():
            self._future.result()


def stop() -> None:
    if _pool:
        _pool.pop().shutdown(cancel_futures=True)
