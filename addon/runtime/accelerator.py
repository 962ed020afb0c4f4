"""Chooses the backend. In a window, NumPy serves while another process compiles the kernels."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import bpy

from ..engine import embedding, pc
from ..problems import log

_NAMES = {"numba": "Numba", "numpy": "NumPy"}
_REINSTALL = "Install the accelerated zip for this Blender and system, and restart."


@dataclass
class _Status:
    compiler: subprocess.Popen | None = None
    is_compiled: bool = False
    is_loaded: bool = False
    trouble: str = ""  # why Numba is installed but not used


_status = _Status()


@cache
def _choose_folder() -> None:
    package = (__package__ or "").rsplit(".", 2)[0]
    try:
        embedding.keep_kernels_in(Path(bpy.utils.extension_path_user(package, create=True)))
    except (ValueError, OSError) as error:
        log.info("Springworks keeps compiled code in the user's cache folder: %s", error)


def _give_up(cause: str, fix: str = _REINSTALL) -> None:
    _status.trouble = (
        f"Numba does not work here, so the slower NumPy is used: {cause.rstrip('.')}. {fix}"
    )
    log.warning("Springworks: %s", _status.trouble)


def _try(work: Callable[..., object], *arguments: object) -> None:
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
    return False


def _is_quick_to_load() -> bool:
    """If it is not, see to it that it will be."""
    if not (is_compiling() or _status.is_compiled or _status.trouble):
        _status.is_compiled = embedding.kernels_are_cached()
        if not _status.is_compiled:
            try:
                _status.compiler = embedding.compile_in_background(bpy.app.python_args)
            except OSError as error:
                fix = "Use a Blender from blender.org, which has its own Python."
                _give_up(f"the compiler did not start ({error})", fix)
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
    _choose_folder()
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
