"""Where compiled kernels are kept.

Numba's own check misses edits to a callee in another file, and its files record the package's
name. So each combination of sources, name and versions has a folder of its own.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

_PREFIX = "kernels-"
_READY = "ready"
_UNUSED_SECONDS = 14 * 24 * 3600
_chosen: list[Path] = []


def keep_in(folder: Path) -> None:
    """Use this folder instead of the user's cache folder."""
    _chosen[:] = [folder]


def _root() -> Path:
    if _chosen:
        return _chosen[0]
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local"
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Caches"
    else:
        base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "springworks"


@cache
def _fingerprint() -> str:
    core = Path(__file__).parent.parent
    digest = hashlib.sha256(f"{__package__} {core} {sys.version}".encode())
    for source in sorted(core.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def folder() -> Path:
    return _root() / f"{_PREFIX}{_fingerprint()}"


def is_filled() -> bool:
    return (folder() / _READY).exists()


def compile_in_background() -> subprocess.Popen:
    """Fill the cache from another process, which imports the core under the same name."""
    core = str(__package__).rpartition(".")[0]
    arguments = [core, str(Path(__file__).parent.parent), str(_root()), *sys.path]
    script = Path(__file__).with_name("precompile.py")
    return subprocess.Popen(
        [sys.executable, "-B", "-P", script, *arguments], stdin=subprocess.DEVNULL
    )


def mark_filled() -> None:
    (folder() / _READY).touch()


def claim_folder() -> Path | None:
    """Make the folder and drop those long unused. None where nothing can be written."""
    own = folder()
    try:
        own.mkdir(parents=True, exist_ok=True)
        os.utime(own)
        for other in own.parent.glob(f"{_PREFIX}*"):
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    except OSError:
        return None
    return own
