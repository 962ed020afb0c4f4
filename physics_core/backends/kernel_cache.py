"""Where compiled kernels are kept.

Numba's own check misses edits to a callee in another file, and its files record the package's
name. So each combination of sources, name and versions has a folder of its own.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PREFIX = "kernels-"
_UNUSED_SECONDS = 14 * 24 * 3600
_PROCESSOR_FIELDS = ("vendor_id", "cpu family", "model", "flags", "CPU ", "Features")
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


@cache
def _processor() -> str:
    """Its model and its instruction sets. Asking Numba would load LLVM, which may be broken."""
    described = [platform.machine()]
    with suppress(OSError):
        if sys.platform == "linux":
            first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0].splitlines()
            described += [line for line in first if line.startswith(_PROCESSOR_FIELDS)]
        elif sys.platform == "darwin":
            ask = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
            described.append(subprocess.run(ask, capture_output=True, text=True).stdout)
        else:
            described.append(platform.processor())
    return repr(described)


def receipt() -> Path:
    """The file that says that this Numba has compiled every kernel for this kind of processor.

    Without it, loading the kernels may compile them. Machines that share a folder share receipts.
    """
    specs = filter(None, map(find_spec, ("numba", "llvmlite")))
    installs = [(spec.origin, os.path.getmtime(spec.origin)) for spec in specs if spec.origin]
    digest = hashlib.sha256(repr((_processor(), installs)).encode())
    return folder() / f"compiled-for-{digest.hexdigest()[:16]}"


def is_filled() -> bool:
    try:
        return receipt().exists()
    except OSError:
        return False


def _python() -> str:
    """A program that embeds Python may not know the interpreter, which then lies in its prefix."""
    folders = os.pathsep.join([os.path.join(sys.prefix, "bin"), sys.prefix])
    names = ("python{}.{}".format(*sys.version_info), "python")
    for program in (sys.executable, *(shutil.which(name, path=folders) for name in names)):
        if program:
            return program
    raise FileNotFoundError(f"there is no Python program in {sys.prefix}")


def compile_in_background(python_options: Sequence[str] = ()) -> subprocess.Popen:
    """Fill the cache from another process, which imports the core under the same name."""
    core = str(__package__).rpartition(".")[0]
    arguments = [core, str(Path(__file__).parent.parent), str(_root()), *map(str, sys.path)]
    script = Path(__file__).with_name("precompile.py")
    return subprocess.Popen(
        [_python(), *python_options, "-B", "-P", script, *arguments], stdin=subprocess.DEVNULL
    )


def mark_filled() -> None:
    receipt().touch()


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
