"""Loads the extension into the bpy module, in a profile that is thrown away."""

import os
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent.parent
MODULE = "bl_ext.user_default.springworks"
_profiles: list[str] = []


def clean_profile() -> Path:
    """Call before bpy is imported."""
    _profiles.append(tempfile.mkdtemp(prefix="springworks-"))
    os.environ["BLENDER_USER_RESOURCES"] = _profiles[-1]
    return Path(_profiles[-1])


def link_checkout(profile: Path) -> None:
    repository = profile / "extensions" / "user_default"
    repository.mkdir(parents=True, exist_ok=True)
    (repository / "springworks").symlink_to(ROOT, target_is_directory=True)


def _check_enabled() -> None:
    import addon_utils

    if addon_utils.check(MODULE) != (True, True):
        raise RuntimeError("Blender did not enable Springworks")


def _share_kernels(profile: Path) -> None:
    """Let the add-on load the kernels that the core's tests compiled, and not compile its own.

    Kernels hold the name of their package, so the extension is given `physics_core` itself.
    """
    for name in ("physics_core", "physics_core.embedding"):
        sys.modules[f"{MODULE}.{name}"] = import_module(name)
    kernels = import_module("physics_core.backends.kernel_cache").folder().parent
    kernels.mkdir(parents=True, exist_ok=True)
    own = profile / "extensions" / ".user" / "user_default" / "springworks"
    own.parent.mkdir(parents=True)
    own.symlink_to(kernels, target_is_directory=True)


def enable_checkout(shares_kernels: bool = False) -> None:
    profile = clean_profile()
    link_checkout(profile)
    if shares_kernels:
        _share_kernels(profile)
    import bpy

    bpy.ops.preferences.addon_enable(module=MODULE)
    _check_enabled()


def install_zip(archive: Path) -> None:
    clean_profile()
    import bpy

    operators: Any = bpy.ops
    operators.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    _check_enabled()


def leave(status: int) -> NoReturn:
    """Exit with this status at once: the bpy module can hang or crash as Python shuts down."""
    for profile in _profiles:
        shutil.rmtree(profile, ignore_errors=True)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
