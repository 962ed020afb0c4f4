"""The present core beside that of the first release, at default settings."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import release_scenes
from checkout import ROOT
from measuring import show

RELEASE = "9502750"
_ROUNDS, _PATIENCE = 2, 20.0  # at least, and s for which a quick scene goes on taking turns
_COMPILED = "a joint and a contact"


def _seconds(core: Path, scene: str, backend: str) -> float:
    """Of processor time for a frame, in a new process with no compiled kernels."""
    with tempfile.TemporaryDirectory() as empty:
        caches = dict.fromkeys(("XDG_CACHE_HOME", "LOCALAPPDATA", "HOME"), empty)
        settings = os.environ | caches | {"SPRINGWORKS_BACKEND": backend, "OMP_NUM_THREADS": "1"}
        command = [sys.executable, release_scenes.__file__, core, scene]
        return float(subprocess.check_output(command, env=settings))


@contextmanager
def release_tree() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def show_heading() -> None:
    show("", RELEASE, "now", "times as fast")


def show_turns(name: str, turns: list[list[float]], unit: str, per_second: float) -> None:
    """Each turn has the seconds of the release, and then those of the present code."""
    then, now = (per_second * min(times) for times in zip(*turns, strict=True))
    show(name, f"{then:.1f} {unit}", f"{now:.1f} {unit}", f"{then / now:.1f}")


def _compare(scenes: list[str], backend: str, unit: str, per_second: float) -> None:
    with release_tree() as old:
        show_heading()
        for scene in scenes:
            turns, deadline = [], time.monotonic() + _PATIENCE
            while len(turns) < _ROUNDS or time.monotonic() < deadline:
                turns.append([_seconds(core, scene, backend) for core in (old, ROOT)])
            show_turns(scene, turns, unit, per_second)


def on_numpy() -> None:
    """Jointed rigs and heaps on NumPy, in turns with the first release: the time for a frame."""
    _compare([name for name in release_scenes.SCENES if name != _COMPILED], "numpy", "ms", 1000)


def first_compile() -> None:
    """Numba's first compile, in turns with the first release."""
    _compare([_COMPILED], "numba", "s", 1)
