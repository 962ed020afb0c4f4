"""Chooses the backend. In a window, NumPy serves while another process compiles the kernels."""

import os
import platform
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import bpy

from ..engine import embedding, pc
from ..problems import log

_NAMES = {"numba": "Numba", "numpy": "NumPy"}


@dataclass
class _Status:
    compiler: subprocess.Popen | None = None
    is_compiled: bool = False
    is_loaded: bool = False
    trouble: str = ""  # why Numba is installed but not used


_status = _Status()


@cache
def _folder() -> Path | None:
    package: Any = (__package__ or "").rsplit(".", 2)[0]
    try:
        folder = Path(bpy.utils.extension_path_user(package, create=True))
    except (ValueError, OSError) as error:
        log.info("Springworks keeps compiled code in the user's cache folder: %s", error)
        return None
    embedding.keep_kernels_in(folder)
    return folder


def _circumstances() -> str:
    """What Numba checks before it trusts its cache. If any changed, loading would compile."""
    specs = filter(None, map(find_spec, ("numba", "llvmlite", "numpy")))
    files = [spec.origin for spec in specs if spec.origin]
    files += sorted(map(str, Path(pc.__file__).parent.rglob("*.py")))
    return repr((sys.version, platform.node(), [(f, os.path.getmtime(f)) for f in files]))


def _receipt() -> Path | None:
    return folder / "compiled-for.txt" if (folder := _folder()) else None


def _was_compiled() -> bool:
    with suppress(OSError, ValueError):
        if (receipt := _receipt()) and embedding.kernels_are_cached():
            return receipt.read_text("utf-8") == _circumstances()
    return False


def _give_up(cause: str) -> None:
    _status.trouble = (
        f"Numba does not work here, so the slower NumPy is used: {cause.rstrip('.')}. Install the "
        "accelerated zip for this Blender and system, and restart."
    )
    log.warning("Springworks: %s", _status.trouble)


def _try(work: Callable[..., Any], *arguments: Any) -> None:
    try:
        work(*arguments)
    except Exception as error:  # a broken install can raise anything
        _give_up(str(error).strip().partition("\n")[0][:200] or repr(error))


def is_compiling() -> bool:
    """Also takes note of how the compiler ended."""
    if _status.compiler is None:
        return False
    if (code := _status.compiler.poll()) is None:
        return True
    _status.compiler, _status.is_compiled = None, code == 0
    if code == 1:  # an exception and no crash, so it is safe to ask Numba itself
        _try(import_module, "numba")
    if code and not _status.trouble:
        _give_up(f"compiling ended with code {code}, and the system console has the reason")
    if not code and (receipt := _receipt()):
        with suppress(OSError):
            receipt.write_text(_circumstances(), "utf-8")
    return False


def _is_quick_to_load() -> bool:
    """If it is not, see to it that it will be."""
    if not (is_compiling() or _status.is_compiled or _status.trouble):
        _status.is_compiled = _was_compiled()
        if not _status.is_compiled:
            try:
                _status.compiler = embedding.compile_in_background()
            except OSError as error:
                _give_up(f"the compiler did not start ({error})")
    return _status.is_compiled


def _load() -> None:
    import_module("numba")
    scene = pc.Scene()
    scene.add(pc.Body())
    simulation = embedding.Simulation(scene, backend="numba")
    simulation.observe(simulation.first_state(), 0.0)
    _status.is_loaded = True


def backend(can_wait: bool | None = None) -> str:
    """Only a Blender with no window can wait for the compiler, unless the caller says otherwise."""
    _folder()
    if forced := embedding.forced_backend():
        return forced
    can_wait = bpy.app.background if can_wait is None else can_wait
    is_untried = not (_status.is_loaded or _status.trouble) and find_spec("numba") is not None
    if is_untried and (can_wait or _is_quick_to_load()):
        _try(_load)
    return "numba" if _status.is_loaded else "numpy"


def summary(in_use: str) -> tuple[str, str]:
    """For the panel: a line about a scene's backend, and what is wrong with Numba, if anything."""
    line = f"Runs on {_NAMES[in_use]}"
    if is_compiling():
        line += ", compiling Numba"
    elif (
        in_use == "numpy"
        and _status.is_compiled
        and not (_status.trouble or embedding.forced_backend())
    ):
        line += " until the next edit"
    return line, _status.trouble


def stop() -> None:
    if is_compiling() and _status.compiler:
        _status.compiler.kill()
        _status.compiler.wait()
        _status.compiler = None
