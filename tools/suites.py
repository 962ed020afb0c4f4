"""Runs the test suites side by side, one on each core, the longest first."""

import os
import subprocess
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from environments import BLENDERS, ROOT, USUAL, blender, environment

_MOST_AT_ONCE = 4
_KERNELS = "kernels"
_COMPILING = "tests/core/backends/test_backends.py"  # its first test fills the cache of kernels
# To keep the whole run short, the version before the newest runs only what reads and writes files.
_BETWEEN = "5.2"
_ON_FILES = ("main_job", "saved_data", "samples", "bake", "exports", "one_pose", "nothing_lost")


class Suite(NamedTuple):
    title: str
    python: Path
    options: tuple[str, ...]
    needs_kernels: bool = False


def _in_blender(version: str) -> Suite:
    python = blender(version, "numba", "test")
    return Suite(f"Blender {version}", python, ("tests/blender",), version == USUAL)


def usual_suites(version: str) -> list[Suite]:
    """The kernels are compiled once, and every suite that runs on Numba then loads them."""
    core = environment("core", "numba", "test")
    rest = ("tests/core", "--ignore", _COMPILING, "-k")
    return [
        Suite(_KERNELS, core, (_COMPILING,)),
        Suite("core on NumPy", core, (*rest, "not numba")),
        _in_blender(version),
        Suite("core on Numba", core, (*rest, "numba"), needs_kernels=True),
    ]


def every_suite() -> list[Suite]:
    blender("4.2")  # two suites pack zips with it, and must not race to install it
    *long, short = usual_suites(USUAL)
    packaging, window = (
        Suite(name, short.python, (f"tests/{name}",)) for name in ("packaging", "window")
    )
    others = [_in_blender(version) for version in BLENDERS if version not in (USUAL, _BETWEEN)]
    files = tuple(f"tests/blender/test_{name}.py" for name in _ON_FILES)
    return [*long, *others, window, packaging, short, _in_blender(_BETWEEN)._replace(options=files)]


def _passes(suite: Suite) -> bool:
    began = time.monotonic()
    result = subprocess.run(
        [suite.python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *suite.options],
        cwd=ROOT,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # idle threads spin on the other's core
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    verdict = f"exit {result.returncode}, {time.monotonic() - began:.0f} s"
    print(f"\n== {suite.title}: {verdict}\n{result.stdout.decode(errors='replace')}", flush=True)
    return result.returncode == 0


def run_all(suites: list[Suite]) -> list[str]:
    """A free core takes the first suite that need not wait. Returns the titles that failed."""
    cores = min(os.cpu_count() or 1, _MOST_AT_ONCE)
    waiting, passed = list(suites), dict[str, bool]()
    running: dict[Future[bool], str] = {}
    with ThreadPoolExecutor(cores) as pool:
        while waiting or running:
            ready = [suite for suite in waiting if _KERNELS in passed or not suite.needs_kernels]
            for suite in ready[: cores - len(running)]:
                waiting.remove(suite)
                running[pool.submit(_passes, suite)] = suite.title
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                passed[running.pop(done)] = done.result()
    return [title for title, has_passed in passed.items() if not has_passed]
