"""Chooses the backend. In a window, NumPy serves while another process compiles the kernels."""

import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import bpy

from ...physics_core import embedding
from ...physics_core.embedding import forced_backend
from ..problems import log

_compiler: list[subprocess.Popen] = []


@cache
def _choose_folder() -> None:
    package: Any = (__package__ or "").rsplit(".", 2)[0]
    try:
        embedding.keep_kernels_in(Path(bpy.utils.extension_path_user(package, create=True)))
    except (ValueError, OSError) as error:
        log.info("Springworks keeps compiled code in the user's cache folder: %s", error)


def is_compiling() -> bool:
    return bool(_compiler) and _compiler[0].poll() is None


def backend() -> str:
    _choose_folder()
    can_wait = bpy.app.background or forced_backend() or find_spec("numba") is None
    if can_wait or embedding.kernels_are_cached():
        return embedding.backend()
    if not _compiler:
        _compiler.append(embedding.compile_in_background())
    return "numpy"


def stop() -> None:
    if is_compiling():
        _compiler.pop().kill()
