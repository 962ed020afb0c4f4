"""Python environments under .dev/, made on demand from the groups in pyproject.toml."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".dev"
BLENDERS = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13", "5.3": "3.13"}  # and the Python of each
USUAL = "4.5"  # its tests run on Numba, and include those marked `once`
_UV = "uv==0.13.15"
# What the bpy wheel loads from the system, by its name on Debian and Ubuntu.
_LIBRARIES = {
    "libX11.so.6": "libx11-6",
    "libXi.so.6": "libxi6",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libXfixes.so.3": "libxfixes3",
    "libXrender.so.1": "libxrender1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
}


def run(*command: str | Path, **variables: str) -> None:
    subprocess.run(command, check=True, cwd=ROOT, env={**os.environ, **variables})


def program(environment: Path, name: str = "python") -> Path:
    return environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def installer() -> Path:
    """The environment that holds pip and uv."""
    folder = HOME / "installer"
    if not program(folder, "uv").exists():
        run(sys.executable, "-m", "venv", folder)
        run(program(folder), "-m", "pip", "install", "--quiet", _UV)
    return folder


def requirements(*groups: str) -> list[str]:
    known = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]
    return [requirement for group in groups for requirement in known[group]]


def _interpreters(version: str) -> Iterator[str]:
    """Ways to get a Python, nearest first. uv takes a bare version as leave to download it."""
    if "{}.{}".format(*sys.version_info) == version:
        yield sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    yield from map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True))
    yield version
    if micromamba := shutil.which("micromamba"):
        folder = HOME / f"python-{version}"
        run(micromamba, "create", "-qy", "-p", folder, "-c", "conda-forge", f"python={version}")
        yield str(folder / ("python.exe" if os.name == "nt" else "bin/python"))


def environment(*groups: str, python: str = "3.11") -> Path:
    """The interpreter of an environment that holds just these groups."""
    folder, wanted = HOME / "+".join(groups), "\n".join([python, *requirements(*groups)])
    stamp = folder / "installed.txt"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {folder.name} ...", flush=True)
        uv = program(installer(), "uv")
        for interpreter in _interpreters(python):
            make = [uv, "venv", "--quiet", "--clear", "--no-project", "-p", interpreter, folder]
            if subprocess.run(make, check=False).returncode == 0:
                break
        else:
            sys.exit(f"Python {python} is needed and could not be found. Install it and retry.")
        run(
            uv, "pip", "install", "--quiet", "--compile-bytecode", "-p", folder, *wanted.split()[1:]
        )
        stamp.write_text(wanted)
    return program(folder)


def _install_system_libraries() -> None:
    if sys.platform != "linux":
        return
    listing = shutil.which("ldconfig") or "/sbin/ldconfig"
    present = subprocess.run([listing, "-p"], capture_output=True, text=True, check=False).stdout
    missing = [package for library, package in _LIBRARIES.items() if library not in present]
    if missing and os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-q"], check=False)
        run("apt-get", "install", "-qy", *missing, DEBIAN_FRONTEND="noninteractive")
    elif missing:
        print(f"If bpy does not load, run: sudo apt-get install {' '.join(missing)}")


def blender(version: str, *groups: str) -> Path:
    """The interpreter of an environment with the real bpy."""
    _install_system_libraries()
    return environment(f"blender-{version}", *groups, python=BLENDERS[version])
